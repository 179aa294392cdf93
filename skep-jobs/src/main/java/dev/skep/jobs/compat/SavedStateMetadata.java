package dev.skep.jobs.compat;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/**
 * What the {@code _metadata} file of a checkpoint or savepoint says.
 *
 * @param stoppedItsJob whether the job was stopped with this savepoint
 */
public record SavedStateMetadata(long checkpointId, boolean stoppedItsJob, List<Operator> operators) {
    /**
     * An operator of the job that saved the state.
     *
     * @param id in hexadecimal
     * @param hasState also true for an operator that has finished, since a restored job must not run it again
     */
    public record Operator(String id, Optional<String> uid, Optional<String> name, boolean hasState) {}

    /** Reads the file of the checkpoint or savepoint in this directory, from which the file's relative paths start. */
    public static SavedStateMetadata read(DataInputStream in, String directory) throws IOException {
        CheckpointMetadata metadata =
                Checkpoints.loadCheckpointMetadata(in, SavedStateMetadata.class.getClassLoader(), directory);
        CheckpointProperties properties = metadata.getCheckpointProperties();
        return new SavedStateMetadata(
                metadata.getCheckpointId(),
                properties != null && properties.isSynchronous(),
                metadata.getOperatorStates().stream()
                        .map(SavedStateMetadata::operatorOf)
                        .toList());
    }

    private static Operator operatorOf(OperatorState state) {
        return new Operator(
                state.getOperatorID().toHexString(),
                state.getOperatorUid(),
                state.getOperatorName(),
                state.isFullyFinished()
                        || state.getCoordinatorState() != null
                        || state.getStates().stream().anyMatch(OperatorSubtaskState::hasState));
    }
}
