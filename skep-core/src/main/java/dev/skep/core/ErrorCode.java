package dev.skep.core;

/** The stable name of each expected failure. Users' scripts may match on these: add, never rename. */
public enum ErrorCode {
    // Configuration
    INVALID_CONFIGURATION(Fault.USER),
    INVALID_OPTION(Fault.USER),
    LOGIN_FAILED(Fault.EXTERNAL),

    // The home and its embedded services
    INVALID_HOME(Fault.USER),
    SERVICE_FAILED(Fault.EXTERNAL),

    // The server
    ACCESS_DENIED(Fault.USER),
    INVALID_REQUEST(Fault.USER),
    LIMIT_EXCEEDED(Fault.USER),
    SESSION_NOT_FOUND(Fault.USER),

    // Scripts and their jobs
    INVALID_SQL(Fault.USER),
    UNSET_VARIABLE(Fault.USER),
    STATEMENT_FAILED(Fault.USER),
    JOB_FAILED(Fault.EXTERNAL),
    INTERRUPTED(Fault.USER),
    FLINK_UNREACHABLE(Fault.EXTERNAL),
    OUT_OF_MEMORY(Fault.RESOURCES),
    KAFKA_UNREACHABLE(Fault.EXTERNAL),
    RUN_NOT_FOUND(Fault.USER),
    RUN_ACTIVE(Fault.USER),
    RUN_FINISHED(Fault.USER),
    CANNOT_RESUME(Fault.USER),
    RUN_NAME_TAKEN(Fault.USER),
    LOCK_LOST(Fault.EXTERNAL),
    UNEXPECTED(Fault.SKEP),

    // The metastore
    METASTORE_UNREACHABLE(Fault.EXTERNAL),
    METASTORE_REFUSED(Fault.EXTERNAL),
    LOCK_TIMEOUT(Fault.EXTERNAL),
    TRANSACTION_LOST(Fault.EXTERNAL),

    // Tables
    TABLE_NOT_FOUND(Fault.USER),
    INVALID_TABLE(Fault.USER),
    UNSUPPORTED_TABLE(Fault.USER),
    UNSUPPORTED_TYPE(Fault.USER),
    UNSUPPORTED_OPERATION(Fault.USER),
    UNSUPPORTED_BUCKET_TYPE(Fault.USER),
    UNSUPPORTED_COMPRESSION(Fault.USER),

    // Materialized tables and comparisons
    NOT_MATERIALIZED(Fault.USER),
    NOT_RECOMPUTABLE(Fault.USER),
    DIFFERENCES_FOUND(Fault.EXTERNAL),
    CHECK_FAILED(Fault.EXTERNAL),

    // Reading
    SNAPSHOT_GONE(Fault.EXTERNAL),
    UNREADABLE_FILE(Fault.EXTERNAL),
    DIRTY_RECORD(Fault.EXTERNAL),
    SOURCE_CHANGED(Fault.EXTERNAL),
    HISTORY_GONE(Fault.EXTERNAL),
    RECORDS_LOST(Fault.EXTERNAL),
    SOURCE_REPLACED(Fault.EXTERNAL),
    SOURCE_MISMATCH(Fault.USER),
    UNSUPPORTED_SOURCE(Fault.USER),
    SOURCE_UNREACHABLE(Fault.EXTERNAL),

    // Writing
    VALUE_DOES_NOT_FIT(Fault.USER),
    CHECKPOINTING_REQUIRED(Fault.USER),
    TABLE_REPLACED(Fault.EXTERNAL),
    SCHEMA_CHANGED(Fault.EXTERNAL),
    BUCKET_COUNT_CHANGED(Fault.EXTERNAL),
    STAGED_FILE_MISSING(Fault.EXTERNAL),
    STATE_DIVERGED(Fault.EXTERNAL),
    OVERWRITE_CONFLICT(Fault.EXTERNAL),
    WRITE_CONFLICT(Fault.EXTERNAL),
    AMBIGUOUS_MERGE(Fault.USER),
    KEY_REQUIRED(Fault.USER),
    DUPLICATE_KEY(Fault.USER),
    PARTITION_COMMIT_FAILED(Fault.EXTERNAL),
    TOO_MANY_PARTITIONS(Fault.USER),
    UNFIT_STORAGE(Fault.USER),
    STORAGE_FAILED(Fault.EXTERNAL),
    COMPACTION_FAILED(Fault.EXTERNAL),
    FORMAT_TOO_NEW(Fault.USER);

    /** Whose fault a failure is. */
    public enum Fault {
        /** The statement, an option or the request has to change. */
        USER,
        /** Another system, another writer or the data is the cause. */
        EXTERNAL,
        /** The work needs more memory than it was given. */
        RESOURCES,
        /** Skep did not foresee the failure. */
        SKEP
    }

    private final Fault fault;

    ErrorCode(Fault fault) {
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }
}
