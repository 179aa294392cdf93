package dev.skep.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/**
 * How each job of the embedded Flink has ended, on disk. An outcome is written before Flink
 * discards the job's checkpoints, so after any crash a job has its checkpoints, its outcome, or both.
 *
 * <p>Flink's own file store does not fit: it neither syncs nor renames, and a half-written entry keeps
 * the cluster from starting.
 */
final class JobOutcomes {
    private final Path directory;

    JobOutcomes(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
    }

    static Optional<JobStatus> read(Path directory, JobID job) throws IOException {
        Path file = directory.resolve(job.toHexString());
        return Files.exists(file)
                ? Optional.of(JobStatus.valueOf(Files.readString(file).strip()))
                : Optional.empty();
    }

    void write(JobID job, JobStatus status) throws IOException {
        DurableFiles.write(directory.resolve(job.toHexString()), status.name() + "\n");
    }
}
