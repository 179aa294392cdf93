package dev.skep.ingest.dirty;

import dev.skep.flink.runtime.JobCounters;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Counts dead records across restores. A metric ends with its job, so an accumulator has the count too. */
public final class DeadLetterCounter extends RichMapFunction<RowData, RowData> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final LongCounter count = new LongCounter();
    private transient @Nullable ListState<Long> state;

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("count", Types.LONG));
        for (long earlier : state.get()) {
            count.add(earlier);
        }
    }

    @Override
    public void open(OpenContext context) {
        getRuntimeContext().addAccumulator(JobCounters.DEAD_RECORDS, count);
        getRuntimeContext().getMetricGroup().gauge(JobCounters.DEAD_RECORDS, count::getLocalValue);
    }

    @Override
    public RowData map(RowData record) {
        count.add(1L);
        return record;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        Objects.requireNonNull(state).update(List.of(count.getLocalValue()));
    }
}
