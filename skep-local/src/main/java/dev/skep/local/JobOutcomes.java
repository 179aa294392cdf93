package dev.skep.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.highavailability.JobResultEntry;
import org.apache.flink.runtime.highavailability.nonha.embedded.EmbeddedJobResultStore;

/**
 * Flink's job result store, with each job's end also written to disk. Flink fills this store before it
 * discards the job's checkpoints, so after any crash a job has its checkpoints, its outcome, or both.
 *
 * <p>Flink's own file store does not fit: it neither syncs nor renames, and a half-written entry keeps
 * the cluster from starting.
 */
final class JobOutcomes extends EmbeddedJobResultStore {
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

    @Override
    public void createDirtyResultInternal(JobResultEntry entry) {
        JobStatus status = entry.getJobResult().getApplicationStatus().deriveJobStatus();
        try {
            DurableFiles.write(directory.resolve(entry.getJobId().toHexString()), status.name() + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        super.createDirtyResultInternal(entry);
    }
}
