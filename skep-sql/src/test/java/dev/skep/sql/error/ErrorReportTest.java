package dev.skep.sql.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;

class ErrorReportTest {
    private final SkepException own = new SkepException(ErrorCode.TABLE_REPLACED, "ods.t was replaced", "Start again.");

    @Test
    void ownMessageIsFoundHoweverItTravelled() {
        Throwable onCluster = new RuntimeException("Task failed", own);
        String restReply = "[Internal server error., <Exception on server side:\n"
                + ExceptionUtils.stringifyException(onCluster) + "\nEnd of exception on server side>]";

        assertThat(ErrorReport.of(onCluster, false)).isEqualTo(own.getMessage());
        assertThat(ErrorReport.of(new SerializedThrowable(onCluster), false)).isEqualTo(own.getMessage());
        assertThat(ErrorReport.of(new RuntimeException(restReply), false)).isEqualTo(own.getMessage());
    }

    @Test
    void runningOutOfMemoryIsNamedWhateverItInterrupted() {
        Throwable commit = new SkepException(
                ErrorCode.STORAGE_FAILED, new IOException(new OutOfMemoryError("Java heap space")), "cannot commit");

        assertThat(ErrorReport.of(
                        new JobExecutionException(new JobID(), "Job failed", new SerializedThrowable(commit)), false))
                .startsWith("error[OUT_OF_MEMORY]: the job ran out of memory (Java heap space)")
                .contains("taskmanager.memory.process.size");
        assertThat(ErrorReport.of(commit, false))
                .startsWith("error[OUT_OF_MEMORY]: this command ran out of memory")
                .contains("SKEP_JAVA_OPTS");
    }

    @Test
    void onlyVerboseAddsTheTrace() {
        Throwable bug = new IllegalStateException("odd");

        assertThat(ErrorReport.of(bug, false))
                .startsWith("error[UNEXPECTED]: IllegalStateException: odd")
                .doesNotContain("\tat ");
        assertThat(ErrorReport.of(bug, true)).contains("\tat ");
    }
}
