package dev.skep.flink.runtime;

/** The names under which a job reports its progress and its losses, and under which its client looks for them. */
public final class JobCounters {
    /** How the name of the Hive sink's writer begins. The table's name follows. Savepoints depend on it. */
    public static final String WRITER_OPERATOR = "Write ";

    /** How the name of the Hive sink's committer begins. The table's name follows. Savepoints depend on it. */
    public static final String COMMITTER_OPERATOR = "Commit ";

    /** The metric and the accumulator of the dirty records that were set aside. */
    public static final String DEAD_RECORDS = "deadRecords";

    /** How the names of the operators that count dirty records begin. */
    public static final String DEAD_RECORDS_OPERATOR = "Count dead records";

    /** The metric and the accumulator of a job that may go on past records that Kafka has lost. */
    public static final String SKIPPED_OFFSETS = "skippedOffsets";

    private JobCounters() {}
}
