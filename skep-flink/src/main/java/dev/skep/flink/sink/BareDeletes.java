package dev.skep.flink.sink;

import dev.skep.flink.compat.plan.PlanStep;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.read.TableBatches;
import dev.skep.core.table.HiveTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Lets the deletes of an upsert source reach the table. Flink's ChangelogNormalize drops the delete of any key that the
 * job has not seen, and so of every row that is older than the job. Where the table's key is made of the source's
 * alone, this wraps its function in a {@link DeletesPassed}, and reads that one's side output. The step stays the only
 * one with its state, so a savepoint fits as before. The steps after it have no state, and are copied, since other sinks
 * may share them.
 */
final class BareDeletes {
    private final boolean versioned;
    private final ProviderContext ids;
    private boolean dropped;
    private int copies;

    BareDeletes(boolean versioned, ProviderContext ids) {
        this.versioned = versioned;
        this.ids = ids;
    }

    /** Whether {@link #letThrough} has met deletes that it could not help. */
    boolean areDropped() {
        return dropped;
    }

    /** @param key the fields of the step's rows that make the table's key; none if a bare delete cannot get there */
    Transformation<RowData> letThrough(Transformation<RowData> last, Set<Integer> key) {
        if (!normalizesRowsOf(last)) {
            return last;
        }
        PlanStep step = new PlanStep(last);
        if (last instanceof PartitionTransformation<RowData> exchange) {
            Transformation<RowData> input = inputsOf(last).get(0);
            Transformation<RowData> changed = letThrough(input, key);
            return changed.equals(input)
                    ? last
                    : like(
                            last,
                            new PartitionTransformation<>(
                                    changed, exchange.getPartitioner(), exchange.getExchangeMode()));
        }
        if (last instanceof UnionTransformation) {
            List<Transformation<RowData>> changed =
                    inputsOf(last).stream().map(input -> letThrough(input, key)).toList();
            return changed.equals(inputsOf(last)) ? last : new UnionTransformation<>(changed);
        }
        if (last instanceof OneInputTransformation) {
            OneInputTransformation<RowData, RowData> one = oneInput(last);
            Transformation<RowData> input = inputsOf(last).get(0);
            switch (step.kind()) {
                case "ChangelogNormalize" -> {
                    return normalizing(one, key);
                }
                case "Calc", "ConstraintEnforcer" -> {
                    Transformation<RowData> changed =
                            letThrough(input, step.kind().equals("Calc") ? readBy(step, key) : key);
                    return changed.equals(input) ? last : copy(one, changed, one.getOperatorFactory());
                }
                case "StreamRecordTimestampInserter" -> {
                    // A bare delete has no time, and the writers need none.
                    Transformation<RowData> changed = letThrough(input, key);
                    return changed.equals(input)
                            ? last
                            : copy(one, changed, SimpleOperatorFactory.of(new StreamMap<RowData, RowData>(row -> row)));
                }
                default -> {}
            }
        }
        dropped = true;
        return last;
    }

    private static boolean normalizesRowsOf(Transformation<?> last) {
        PlanStep step = new PlanStep(last);
        boolean passesRowsOn =
                !step.isKeyed() || Set.of("LookupJoin", "TemporalJoin").contains(step.kind());
        return step.kind().equals("ChangelogNormalize")
                || (passesRowsOn && step.rowInputs().stream().anyMatch(BareDeletes::normalizesRowsOf));
    }

    private Transformation<RowData> normalizing(OneInputTransformation<RowData, RowData> step, Set<Integer> key) {
        RowType type = typeOf(step);
        Set<Integer> sourceKey = new PlanStep(step)
                .term("key").orElse(List.of()).stream().map(type::getFieldIndex).collect(Collectors.toSet());
        // A record's time is NOT NULL, and a bare delete has one too.
        Set<Integer> times = IntStream.range(0, type.getFieldCount())
                .filter(i ->
                        !type.getTypeAt(i).isNullable() && type.getTypeAt(i).is(LogicalTypeFamily.TIMESTAMP))
                .boxed()
                .collect(Collectors.toSet());
        Set<Integer> given = Stream.concat(key.stream(), times.stream()).collect(Collectors.toSet());
        if (!key.isEmpty()
                && key.equals(sourceKey)
                && othersMayBeNull(type, given)
                && step.getOperatorFactory() instanceof SimpleOperatorFactory<RowData> factory
                && factory.getOperator() instanceof KeyedProcessOperator<?, ?, ?> operator) {
            DeletesPassed passed = DeletesPassed.installIn(operator, step.getOutputType(), times);
            return new SideOutputTransformation<>(step, passed.output(versioned));
        }
        dropped = true;
        return step;
    }

    /** Otherwise Flink's own code fails on a bare delete. */
    static boolean othersMayBeNull(RowType type, Set<Integer> key) {
        return IntStream.range(0, type.getFieldCount())
                .allMatch(i -> key.contains(i) || type.getTypeAt(i).isNullable());
    }

    /** The fields of a Calc's input that these fields, or its filter, may be computed from. */
    private static Set<Integer> readBy(PlanStep calc, Set<Integer> fields) {
        Optional<List<String>> where = calc.term("where");
        if (fields.isEmpty()
                || calc.term("select").orElse(List.of()).size()
                        != calc.fieldNames().size()
                || (where.isEmpty() && calc.step().getDescription().contains(", where=["))) {
            return Set.of();
        }
        return Stream.concat(calc.fieldsBehind(fields).stream(), calc.fieldsIn(where.orElse(List.of())).stream())
                .collect(Collectors.toSet());
    }

    private static RowType typeOf(Transformation<?> step) {
        return ((InternalTypeInfo<?>) step.getOutputType()).toRowType();
    }

    private Transformation<RowData> copy(
            OneInputTransformation<RowData, RowData> step,
            Transformation<RowData> input,
            StreamOperatorFactory<RowData> operator) {
        OneInputTransformation<RowData, RowData> copy = new OneInputTransformation<>(
                input, step.getName(), operator, step.getOutputType(), step.getParallelism(), false);
        ids.generateUid("deletes").ifPresent(uid -> copy.setUid(uid + "-" + ++copies));
        return like(step, copy);
    }

    private static Transformation<RowData> like(Transformation<RowData> model, Transformation<RowData> copy) {
        copy.setParallelism(model.getParallelism(), model.isParallelismConfigured());
        if (model.getMaxParallelism() > 0) {
            copy.setMaxParallelism(model.getMaxParallelism());
        }
        Optional.ofNullable(model.getDescription()).ifPresent(copy::setDescription);
        return copy;
    }

    @SuppressWarnings("unchecked") // The planner's steps all take and give rows.
    private static OneInputTransformation<RowData, RowData> oneInput(Transformation<RowData> step) {
        return (OneInputTransformation<RowData, RowData>) step;
    }

    @SuppressWarnings("unchecked") // Likewise.
    private static List<Transformation<RowData>> inputsOf(Transformation<RowData> step) {
        List<Transformation<RowData>> inputs = new ArrayList<>();
        step.getInputs().forEach(input -> inputs.add((Transformation<RowData>) input));
        return inputs;
    }

    /** For a job that drops such deletes, when it starts without state. It will have seen every row that it writes. */
    static void requireNoRows(HiveSettings hive, HiveTable table) {
        if (new TableBatches(hive, table).hasRows()) {
            throw refusal(table);
        }
    }

    private static SkepException refusal(HiveTable table) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_OPERATION,
                "this job could not delete the rows that %s already holds".formatted(table.name()),
                "Its source sends deletes as bare keys. In this query, Flink drops them for rows that the job has not seen.",
                "They get through if the table's key is made of the source's, no other column is NOT NULL, and the query"
                        + " has no join and no mini-batches.",
                "Change the query, or empty the table. If the source has every row before its delete, set '%s' = 'true'."
                        .formatted(SinkOptions.ACCEPT_DROPPED_DELETES.key()));
    }
}
