package dev.skep.flink.compat.deploy;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Fails a job that reaches its cluster after another process has given it up for lost. The process that recorded the job
 * may have been paused just before it submitted it, and no check of its own can rule that out.
 *
 * <p>The JobManager makes the check once it lists the job, and before it schedules any task. Whoever revokes a job asks the
 * cluster again afterwards. So either the job sees the revocation, or the revoker sees the job.
 */
public final class RevocationCheck implements JobStatusHook {
    /** The file whose presence revokes the job. */
    public static final ConfigOption<String> FILE =
            ConfigOptions.key("skep.revocation-file").stringType().noDefaultValue();

    private static final long serialVersionUID = 1L;

    private final String file;

    private RevocationCheck(String file) {
        this.file = file;
    }

    /** Does nothing unless the job's options name the file. */
    public static void addTo(StreamGraph graph, ReadableConfig options) {
        options.getOptional(FILE).ifPresent(file -> graph.registerJobStatusHook(new RevocationCheck(file)));
    }

    @Override
    public void onCreated(JobID job) {
        Path revocation = new Path(file);
        try {
            if (revocation.getFileSystem().exists(revocation)) {
                throw new SkepException(
                        ErrorCode.LOCK_LOST,
                        "the job " + job + " was not started, since another process has taken over its run");
            }
        } catch (IOException e) {
            throw new SkepException(
                            ErrorCode.STORAGE_FAILED,
                            e,
                            "the cluster cannot look into " + revocation.getParent(),
                            e.toString())
                    .withAdvice("Give 'runs' in skep.yaml a directory that the cluster can reach too.");
        }
    }

    @Override
    public void onFinished(JobID job) {}

    @Override
    public void onFailed(JobID job, Throwable cause) {}

    @Override
    public void onCanceled(JobID job) {}
}
