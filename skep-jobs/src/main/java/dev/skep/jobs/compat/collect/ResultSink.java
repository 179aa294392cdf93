package dev.skep.jobs.compat.collect;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.common.accumulators.SerializedListAccumulator;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.CollectionUtil;

/** Keeps a query's rows for its client. It runs as one subtask. */
@SuppressWarnings("serial") // Its factory is what travels.
final class ResultSink<T> extends AbstractStreamOperator<Object> implements OneInputStreamOperator<T, Object> {
    private final TypeSerializer<T> serializer;
    private final long pageBytes;
    private final String accumulator;
    private final OperatorEventGateway coordinator;
    private final WaitingRows rows;
    private final DataOutputSerializer scratch = new DataOutputSerializer(256);
    private final NavigableMap<Long, Long> firstRowByCheckpoint = new TreeMap<>();

    ResultSink(
            StreamOperatorParameters<Object> parameters,
            TypeSerializer<T> serializer,
            long pageBytes,
            String accumulator) {
        super(parameters);
        this.serializer = serializer;
        this.pageBytes = pageBytes;
        this.accumulator = accumulator;
        this.rows = new WaitingRows(pageBytes);
        OperatorEventDispatcher events = parameters.getOperatorEventDispatcher();
        events.registerEventHandler(parameters.getStreamConfig().getOperatorID(), event -> {});
        this.coordinator =
                events.getOperatorEventGateway(parameters.getStreamConfig().getOperatorID());
    }

    private static ListState<Long> savedFirst(OperatorStateStore store) throws Exception {
        return store.getListState(new ListStateDescriptor<>("first", LongSerializer.INSTANCE));
    }

    private static ListState<byte[]> savedRows(OperatorStateStore store) throws Exception {
        return store.getListState(new ListStateDescriptor<>("rows", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        OperatorStateStore store = context.getOperatorStateStore();
        for (long first : savedFirst(store).get()) {
            rows.restore(new WaitingRows.Unconfirmed(
                    first, CollectionUtil.iterableToList(savedRows(store).get())));
        }
    }

    @Override
    public void open() {
        ResultCoordinator.OPEN.put(rows.version(), rows);
        coordinator.sendEventToCoordinator(new ResultCoordinator.SinkOpened(rows.version()));
    }

    @Override
    public void processElement(StreamRecord<T> record) throws IOException, InterruptedException {
        scratch.clear();
        serializer.serialize(record.getValue(), scratch);
        if (scratch.length() > pageBytes) {
            throw new SkepException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "a row of the result has %d bytes, and may have %d".formatted(scratch.length(), pageBytes))
                    .withAdvice("Raise " + CollectSinkOperatorFactory.MAX_BATCH_SIZE.key() + ".");
        }
        rows.add(scratch.getCopyOfBuffer());
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        WaitingRows.Unconfirmed now = rows.unconfirmed();
        savedFirst(getOperatorStateBackend()).update(List.of(now.first()));
        savedRows(getOperatorStateBackend()).update(now.rows());
        firstRowByCheckpoint.put(context.getCheckpointId(), now.first());
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        Optional.ofNullable(firstRowByCheckpoint.get(checkpoint)).ifPresent(rows::checkpointed);
        firstRowByCheckpoint.headMap(checkpoint, true).clear();
    }

    @Override
    public void close() throws Exception {
        ResultCoordinator.OPEN.remove(rows.version());
        SerializedListAccumulator<byte[]> rest = new SerializedListAccumulator<>();
        rest.add(rows.rest(), BytePrimitiveArraySerializer.INSTANCE);
        getRuntimeContext().addAccumulator(accumulator, rest);
        super.close();
    }
}
