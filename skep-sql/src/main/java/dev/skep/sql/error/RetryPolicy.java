package dev.skep.sql.error;

import dev.skep.core.ErrorCode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Whether a failure can pass by itself. A code that is not named here needs a person. */
public enum RetryPolicy {
    /** A service does not answer. To ask it again costs little, and the stream should be back as soon as the service is. */
    SOON(Duration.ofSeconds(10)),
    /** Another try may succeed, but costs a job. */
    WITH_BACKOFF(Duration.ofMinutes(5)),
    /** Another try would meet the same statement, data or table. */
    NEVER(Duration.ofMinutes(5));

    private static final Set<ErrorCode> OUTAGES = Set.of(ErrorCode.FLINK_UNREACHABLE, ErrorCode.METASTORE_UNREACHABLE);

    /** STATEMENT_FAILED is any failure of Flink's that has no code, in a script that has run before. */
    private static final Set<ErrorCode> PASSING = Set.of(
            ErrorCode.LOGIN_FAILED,
            ErrorCode.SERVICE_FAILED,
            ErrorCode.STATEMENT_FAILED,
            ErrorCode.JOB_FAILED,
            ErrorCode.OUT_OF_MEMORY,
            ErrorCode.KAFKA_UNREACHABLE,
            ErrorCode.UNEXPECTED,
            ErrorCode.METASTORE_REFUSED,
            ErrorCode.LOCK_TIMEOUT,
            ErrorCode.TRANSACTION_LOST,
            ErrorCode.SOURCE_UNREACHABLE,
            ErrorCode.WRITE_CONFLICT,
            ErrorCode.PARTITION_COMMIT_FAILED,
            ErrorCode.STORAGE_FAILED,
            ErrorCode.COMPACTION_FAILED);

    @SuppressWarnings("ImmutableEnumChecker")
    private final Duration longestPause;

    RetryPolicy(Duration longestPause) {
        this.longestPause = longestPause;
    }

    public static RetryPolicy of(Throwable failure) {
        ErrorCode code = Diagnosis.of(failure).code();
        if (OUTAGES.contains(code)) {
            return SOON;
        }
        // A checkpoint or a file is also unreadable while its file system is down.
        boolean network = ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof SocketException
                        || cause instanceof InterruptedIOException
                        || cause instanceof UnknownHostException);
        // HDFS and S3 report their passing faults as plain IOExceptions.
        boolean storage = code == ErrorCode.CANNOT_RESUME
                && ExceptionUtils.indexOfType(failure, IOException.class) >= 0
                && ExceptionUtils.indexOfType(failure, FileNotFoundException.class) < 0;
        return network || storage || PASSING.contains(code) ? WITH_BACKOFF : NEVER;
    }

    public Duration longestPause() {
        return longestPause;
    }
}
