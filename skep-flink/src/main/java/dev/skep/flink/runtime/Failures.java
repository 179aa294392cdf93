package dev.skep.flink.runtime;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.JobFailures;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells Flink which failures a restart cannot mend, so that the job stops instead of looping. */
public final class Failures {
    private static final Set<ErrorCode> MAY_PASS = EnumSet.of(
            ErrorCode.METASTORE_UNREACHABLE,
            ErrorCode.METASTORE_REFUSED,
            ErrorCode.SOURCE_UNREACHABLE,
            ErrorCode.LOCK_TIMEOUT,
            ErrorCode.TRANSACTION_LOST,
            ErrorCode.STORAGE_FAILED,
            ErrorCode.PARTITION_COMMIT_FAILED,
            ErrorCode.UNREADABLE_FILE);

    private Failures() {}

    public static RuntimeException forFlink(SkepException failure) {
        return MAY_PASS.contains(failure.code()) ? failure : JobFailures.withoutRestart(failure);
    }

    /** For the outcome of work on another thread. */
    public static void rethrow(@Nullable Throwable failure) {
        if (failure instanceof SkepException expected) {
            throw forFlink(expected);
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw failure instanceof RuntimeException unchecked ? unchecked : new RuntimeException(failure);
        }
    }

    public static void run(Runnable work) {
        try {
            work.run();
        } catch (SkepException e) {
            throw forFlink(e);
        }
    }
}
