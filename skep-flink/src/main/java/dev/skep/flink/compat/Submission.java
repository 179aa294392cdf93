package dev.skep.flink.compat;

import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.ReadableConfig;

/** What a catalog or a connector can learn of the statement that Flink is submitting. */
public final class Submission {
    /** The method of Flink's table environment that creates the table of a CREATE TABLE AS. */
    private static final String CREATES_FROM_QUERY = "getModifyOperation";

    private static final int CALLERS_SEEN = 25;

    private Submission() {}

    /** In a catalog's {@code createTable}: whether the table is that of a CREATE TABLE AS. Only the stack tells. */
    public static boolean createsTableFromQuery() {
        return StackWalker.getInstance()
                .walk(callers -> callers.limit(CALLERS_SEEN)
                        .anyMatch(caller -> caller.getMethodName().equals(CREATES_FROM_QUERY)));
    }

    /** Whether the job's id is settled before it is submitted, as it is in an application cluster. */
    public static boolean hasFixedJobId(ReadableConfig job) {
        return job.getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID).isPresent();
    }
}
