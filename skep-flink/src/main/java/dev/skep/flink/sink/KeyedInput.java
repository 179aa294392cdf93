package dev.skep.flink.sink;

import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.runtime.Roles;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Brings the changes for a table with a key into the order in which the last is the one that counts. */
record KeyedInput(HiveTable table, RowType rowType, TableKey key) {
    /**
     * The writers' input.
     *
     * @param retractions if given, each writer has to put its rows through it
     * @param dropsDeletes some deletes of rows that are older than the job will not arrive
     * @param ignoresVersions the rows are a query's result, which the table follows even to a lower version
     */
    record Ordered(
            DataStream<RowData> rows,
            @Nullable Retractions retractions,
            boolean dropsDeletes,
            boolean ignoresVersions) {}

    /**
     * @param unchecked the rows are a stream's, and the planner has not been told of the key
     * @param updates they may include retractions
     */
    Ordered ordered(
            DataStream<RowData> input, boolean unchecked, boolean updates, ReadableConfig job, ProviderContext ids) {
        KeyShuffle.Selector selector = new KeyShuffle.Selector(table, rowType, key);
        InternalTypeInfo<RowData> keyType = InternalTypeInfo.of(selector.keys().type());
        boolean auto = job.get(ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE)
                == ExecutionConfigOptions.UpsertMaterialize.AUTO;
        Optional<DataStream<RowData>> bypass = auto ? beforeMaterializer(input) : Optional.empty();
        boolean result = key.rules().kind() == KeyRules.Kind.RESULT;
        Set<Integer> fields = key.columns().stream().map(table::indexOf).collect(Collectors.toSet());
        BareDeletes deletes = new BareDeletes(!result && key.version() != null, ids);
        DataStream<RowData> rows = new DataStream<>(
                input.getExecutionEnvironment(),
                deletes.letThrough(
                        bypass.orElse(input).getTransformation(),
                        BareDeletes.othersMayBeNull(rowType, fields) ? fields : Set.of()));
        if (updates) {
            keepUpdatesWhole(rows.getTransformation());
        }
        Duration retention = job.get(ExecutionConfigOptions.IDLE_STATE_RETENTION);
        boolean shuffled = mayOvertake(rows.getTransformation());
        // The only result without a shuffle is a change stream's own rows, and their versions are a source's.
        boolean ignoresVersions = result && shuffled;
        if ((unchecked || bypass.isPresent()) && shuffled) {
            // Inserts need no order, but the step is in the savepoints of such jobs.
            SingleOutputStreamOperator<RowData> checked = rows.keyBy(selector, keyType)
                    .process(
                            updates ? new Retractions(selector, rowType, key, retention) : new PassOn(), rows.getType())
                    .name("Order changes for " + table.name());
            ids.generateUid("order").ifPresent(checked::uid);
            rows = checked;
        } else if (result && (bypass.isPresent() || (unchecked && auto)) && Roles.of(job).stream() != null) {
            // A materialized table must equal its query again after a key has been there twice, as it may be in another
            // materialized table. The changes are in order, so that takes no step of its own.
            KeyedStream<RowData, RowData> keyed = rows.keyBy(selector, keyType);
            ((PartitionTransformation<?>) keyed.getTransformation())
                    .getPartitioner()
                    .disableUnalignedCheckpoints();
            return new Ordered(keyed, new Retractions(selector, rowType, key, retention), deletes.areDropped(), true);
        }
        return new Ordered(
                HiveTableSink.shuffle(rows, new KeyShuffle(selector)), null, deletes.areDropped(), ignoresVersions);
    }

    private static final class PassOn extends KeyedProcessFunction<RowData, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(RowData row, Context context, Collector<RowData> out) {
            out.collect(row);
        }
    }

    /** A barrier that overtakes the second half of an update makes a delete of the first, and other columns would go. */
    private static void keepUpdatesWhole(Transformation<?> last) {
        for (Transformation<?> step : last.getTransitivePredecessors()) {
            if (step instanceof PartitionTransformation<?> exchange) {
                exchange.getPartitioner().disableUnalignedCheckpoints();
            }
        }
    }

    /**
     * The planner's materializer drops the delete of any row that it has not seen, value for value, and so of every
     * row that Hive wrote. {@link Retractions} takes its place.
     */
    @SuppressWarnings("unchecked") // It leaves the type of its input alone.
    private static Optional<DataStream<RowData>> beforeMaterializer(DataStream<RowData> input) {
        Transformation<?> step = input.getTransformation();
        if (step.getName().startsWith("StreamRecordTimestampInserter")) {
            step = step.getInputs().get(0);
        }
        if (!step.getName().startsWith("SinkMaterializer")) {
            return Optional.empty();
        }
        Transformation<?> keyed = step.getInputs().get(0);
        Transformation<?> before =
                keyed instanceof PartitionTransformation ? keyed.getInputs().get(0) : keyed;
        return Optional.of(new DataStream<>(input.getExecutionEnvironment(), (Transformation<RowData>) before));
    }

    /** Whether two changes to one key can take different ways. Flink shuffles unasked where the parallelism changes. */
    private static boolean mayOvertake(Transformation<?> last) {
        return last.getTransitivePredecessors().stream()
                .anyMatch(step -> step.getInputs().size() > 1
                        || step.getInputs().stream().anyMatch(input -> input.getParallelism() != step.getParallelism())
                        || (step instanceof PartitionTransformation<?> exchange
                                && !(exchange.getPartitioner() instanceof ForwardPartitioner)));
    }
}
