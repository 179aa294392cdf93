package dev.skep.jobs.run;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.CheckpointRetentionPolicy;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/** Writes checkpoints and savepoints under a job's directory as Flink does. Each method returns the new path. */
final class SavedStateFiles {
    private SavedStateFiles() {}

    static String checkpoint(Path job, long id, OperatorState... operators) {
        return write(
                job.resolve("chk-" + id),
                id,
                CheckpointProperties.forCheckpoint(CheckpointRetentionPolicy.RETAIN_ON_CANCELLATION),
                operators);
    }

    /** A savepoint after which the job went on. */
    static String savepoint(Path job, long id) {
        return write(
                job.resolve("savepoint-" + id),
                id,
                CheckpointProperties.forSavepoint(true, SavepointFormatType.CANONICAL));
    }

    static String stoppingSavepoint(Path job, long id) {
        return write(
                job.resolve("savepoint-" + id),
                id,
                CheckpointProperties.forSyncSavepoint(true, false, SavepointFormatType.CANONICAL));
    }

    private static String write(Path directory, long id, CheckpointProperties properties, OperatorState... operators) {
        try (OutputStream out =
                Files.newOutputStream(Files.createDirectories(directory).resolve("_metadata"))) {
            Checkpoints.storeCheckpointMetadata(
                    new CheckpointMetadata(id, List.of(operators), List.of(), properties), out);
            return directory.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
