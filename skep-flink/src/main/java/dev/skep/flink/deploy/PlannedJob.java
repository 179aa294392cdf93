package dev.skep.flink.deploy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.flink.compat.JobFailures;
import dev.skep.flink.compat.deploy.JobGraphs;
import dev.skep.flink.compat.deploy.OwnerOnlyFiles;
import dev.skep.flink.runtime.FlinkRelease;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job that a command has planned, and that an application cluster runs. The plan and the outcome are files, since
 * such a cluster does not exist before its job, or for long after.
 */
public record PlannedJob(String directory, String jobId) {
    private static final StoredForm<Outcome> FORM = new StoredForm<>("the outcome of a job", Outcome.class, 1);

    /** For a command that watches to fetch the job's last rows and counts. */
    private static final Duration AFTERMATH = Duration.ofSeconds(20);

    /** The failure is a trace, or empty. */
    public record Outcome(
            @JsonProperty("status") JobStatus status,
            @JsonProperty("failure") String failure) {}

    private Path file(String kind) {
        return new Path(directory, jobId + "." + kind);
    }

    /** Takes what {@link JobGraphs#serialize} gives. */
    public void write(byte[] graph) throws IOException {
        write(file("plan"), graph);
    }

    public void delete() throws IOException {
        deletePlan();
        delete(file("outcome"));
    }

    /** A plan holds the connectors' passwords. */
    private void deletePlan() throws IOException {
        delete(file("plan"));
        delete(file("started"));
    }

    private static void delete(Path file) throws IOException {
        file.getFileSystem().delete(file, false);
    }

    public Optional<Outcome> outcome() throws IOException {
        Path file = file("outcome");
        return file.getFileSystem().exists(file) ? Optional.of(FORM.read(read(file))) : Optional.empty();
    }

    private static byte[] read(Path file) throws IOException {
        try (InputStream in = file.getFileSystem().open(file)) {
            return in.readAllBytes();
        }
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        Path draft = file.suffix(".draft");
        // A plan holds passwords, and a failure can quote them.
        try (OutputStream out = OwnerOnlyFiles.create(draft)) {
            out.write(bytes);
        }
        if (!draft.getFileSystem().rename(draft, file)) {
            throw new IOException("Cannot rename " + draft + " to " + file);
        }
    }

    /** Arguments: the directory, and the job's id. */
    public static void main(String[] arguments) throws Exception {
        new PlannedJob(arguments[0], arguments[1]).run();
    }

    private void run() throws Exception {
        if (outcome().isPresent()) {
            // The cluster has been restarted after its job.
            return;
        }
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        boolean recovers = JobGraphs.areRecoveredBy(environment);
        boolean submitted = file("started").getFileSystem().exists(file("started"));
        try {
            FlinkRelease.requireSupported();
            if (submitted && !recovers) {
                // Kubernetes restarts a JobManager even if that has no way to find its checkpoints.
                throw new SkepException(
                                ErrorCode.CANNOT_RESUME,
                                "the JobManager was restarted without high availability, and the job would write its rows again")
                        .withAdvice("Give the same command again to resume from its last checkpoint.");
            }
            Callable<JobClient> submission = JobGraphs.read(read(file("plan")), environment);
            if (!submitted) {
                write(file("started"), new byte[0]);
                submitted = true;
            }
            submission.call().getJobExecutionResult().get();
        } catch (InterruptedException leadershipLost) {
            throw leadershipLost;
        } catch (Exception e) {
            // After any other failure, the next JobManager may go on with the job.
            if (!(submitted && recovers) || JobFailures.isEndOfJob(e)) {
                boolean cancelled = JobFailures.isCancellation(e);
                end(new Outcome(cancelled ? JobStatus.CANCELED : JobStatus.FAILED, JobFailures.stackTrace(e)));
            }
            throw e;
        }
        end(new Outcome(JobStatus.FINISHED, ""));
    }

    private void end(Outcome outcome) throws IOException, InterruptedException {
        write(file("outcome"), FORM.write(outcome));
        deletePlan();
        Thread.sleep(AFTERMATH.toMillis());
    }
}
