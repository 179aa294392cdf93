package dev.skep.jobs.compat.collect;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestHandler;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationRequest;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.jspecify.annotations.Nullable;

/** Answers a client's requests for rows from the memory of the {@link ResultSink}, which runs in the same process. */
final class ResultCoordinator implements OperatorCoordinator, CoordinationRequestHandler {
    /** The rows of this process's open sinks, by their versions. Flink serializes events, so none can carry them. */
    static final Map<String, WaitingRows> OPEN = new ConcurrentHashMap<>();

    record SinkOpened(String version) implements OperatorEvent {}

    record Factory(OperatorID operator) implements OperatorCoordinator.Provider {
        @Override
        public OperatorID getOperatorId() {
            return operator;
        }

        @Override
        public OperatorCoordinator create(Context context) {
            return new ResultCoordinator();
        }
    }

    private volatile String version = "";

    @Override
    public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {
        version = ((SinkOpened) event).version();
    }

    @Override
    public CompletableFuture<CoordinationResponse> handleCoordinationRequest(CoordinationRequest request) {
        CollectCoordinationRequest wanted = (CollectCoordinationRequest) request;
        WaitingRows rows = OPEN.get(version);
        return CompletableFuture.completedFuture(
                rows == null
                        ? new CollectCoordinationResponse(wanted.getVersion(), NO_CHECKPOINT, List.of())
                        : rows.page(wanted.getVersion(), wanted.getOffset()));
    }

    @Override
    public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {
        version = "";
    }

    @Override
    public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
        state.complete(new byte[0]);
    }

    // The sink has all the state, and says when it has opened.

    @Override
    public void start() {}

    @Override
    public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

    @Override
    public void notifyCheckpointComplete(long checkpoint) {}

    @Override
    public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) {}

    @Override
    public void subtaskReset(int subtask, long checkpoint) {}

    @Override
    public void close() {}
}
