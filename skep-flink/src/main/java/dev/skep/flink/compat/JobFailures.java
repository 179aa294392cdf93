package dev.skep.flink.compat;

import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** How a failure is put to Flink's scheduler, and how the scheduler reports one. */
public final class JobFailures {
    private JobFailures() {}

    /** Thrown in a task, it ends the job whatever the restart strategy. */
    public static RuntimeException withoutRestart(Throwable failure) {
        return new SuppressRestartsException(failure);
    }

    /** Whether the job itself has ended, and not just the connection to it. */
    public static boolean isEndOfJob(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, JobExecutionException.class)
                .isPresent();
    }

    public static boolean isCancellation(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, JobCancellationException.class)
                .isPresent();
    }

    public static String stackTrace(Throwable failure) {
        return ExceptionUtils.stringifyException(failure);
    }

    /** What Flink's own client throws for a job that has failed. */
    public static Exception ofJob(JobID job, String message, @Nullable Throwable cause) {
        return new JobExecutionException(job, message, cause);
    }
}
