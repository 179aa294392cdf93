package dev.skep.flink.sink;

import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RowTypes;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.StepEdits;
import dev.skep.flink.compat.plan.StepKind;
import dev.skep.flink.runtime.Roles;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;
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
        RowKeySelector selector = new RowKeySelector(table, rowType, key);
        TypeInformation<RowData> keyType = RowTypes.information(selector.keys().type());
        boolean auto = job.get(ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE)
                == ExecutionConfigOptions.UpsertMaterialize.AUTO;
        PlanStep planned = PlanStep.of(input);
        Optional<PlanStep> bypass = auto ? beforeMaterializer(planned) : Optional.empty();
        boolean result = key.rules().kind() == KeyRules.Kind.RESULT;
        Set<Integer> fields = key.columns().stream().map(table::indexOf).collect(Collectors.toSet());
        BareDeletes deletes = new BareDeletes(!result && key.version() != null, ids);
        PlanStep last = deletes.letThrough(
                bypass.orElse(planned), BareDeletes.othersMayBeNull(rowType, fields) ? fields : Set.of());
        DataStream<RowData> rows = last.rowsIn(input.getExecutionEnvironment());
        if (updates) {
            keepUpdatesWhole(last);
        }
        Duration retention = job.get(ExecutionConfigOptions.IDLE_STATE_RETENTION);
        boolean shuffled = mayOvertake(last);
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
            StepEdits.alignCheckpoints(PlanStep.of(keyed));
            return new Ordered(keyed, new Retractions(selector, rowType, key, retention), deletes.areDropped(), true);
        }
        return new Ordered(KeyShuffle.of(rows, selector), null, deletes.areDropped(), ignoresVersions);
    }

    private static final class PassOn extends KeyedProcessFunction<RowData, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(RowData row, Context context, Collector<RowData> out) {
            out.collect(row);
        }
    }

    /** A barrier that overtakes the second half of an update makes a delete of the first, and other columns would go. */
    private static void keepUpdatesWhole(PlanStep last) {
        last.withPredecessors().stream().filter(PlanStep::isExchange).forEach(StepEdits::alignCheckpoints);
    }

    /**
     * The planner's materializer drops the delete of any row that it has not seen, value for value, and so of every
     * row that Hive wrote. {@link Retractions} takes its place.
     */
    private static Optional<PlanStep> beforeMaterializer(PlanStep last) {
        PlanStep step = last.is(StepKind.TIMESTAMP_INSERTER) ? last.inputs().get(0) : last;
        if (!step.is(StepKind.SINK_MATERIALIZER)) {
            return Optional.empty();
        }
        PlanStep keyed = step.inputs().get(0);
        return Optional.of(keyed.isExchange() ? keyed.inputs().get(0) : keyed);
    }

    /** Whether two changes to one key can take different ways. Flink shuffles unasked where the parallelism changes. */
    private static boolean mayOvertake(PlanStep last) {
        return last.withPredecessors().stream()
                .anyMatch(step -> step.inputs().size() > 1
                        || step.inputs().stream().anyMatch(input -> input.parallelism() != step.parallelism())
                        || step.isShuffle());
    }
}
