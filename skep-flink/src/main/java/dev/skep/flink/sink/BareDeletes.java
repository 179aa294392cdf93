package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.read.TableBatches;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.StepEdits;
import dev.skep.flink.compat.plan.StepKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.connector.ProviderContext;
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
    PlanStep letThrough(PlanStep step, Set<Integer> key) {
        if (!normalizesRowsOf(step)) {
            return step;
        }
        if (step.isExchange()) {
            return onChangedInput(step, key, input -> StepEdits.copyExchange(step, input));
        }
        if (step.isUnion()) {
            List<PlanStep> changed =
                    step.inputs().stream().map(input -> letThrough(input, key)).toList();
            return changed.equals(step.inputs()) ? step : StepEdits.union(changed);
        }
        if (!step.isOneInputOperator()) {
            return dropping(step);
        }
        return switch (step.kind()) {
            case CHANGELOG_NORMALIZE -> normalizing(step, key);
            case CALC ->
                onChangedInput(
                        step, step.facts().fieldsReadFor(key), input -> StepEdits.copyOperator(step, input, nextUid()));
            case CONSTRAINT_ENFORCER ->
                onChangedInput(step, key, input -> StepEdits.copyOperator(step, input, nextUid()));
            // A bare delete has no time, and the writers need none.
            case TIMESTAMP_INSERTER ->
                onChangedInput(step, key, input -> StepEdits.passOnInPlaceOf(step, input, nextUid()));
            default -> dropping(step);
        };
    }

    /** The step itself if its input needs no change, and otherwise its copy. */
    private PlanStep onChangedInput(PlanStep step, Set<Integer> keyInInput, UnaryOperator<PlanStep> copy) {
        PlanStep input = step.inputs().get(0);
        PlanStep changed = letThrough(input, keyInInput);
        return changed.equals(input) ? step : copy.apply(changed);
    }

    private Optional<String> nextUid() {
        return ids.generateUid("deletes").map(uid -> uid + "-" + ++copies);
    }

    private PlanStep dropping(PlanStep step) {
        dropped = true;
        return step;
    }

    private static boolean normalizesRowsOf(PlanStep step) {
        boolean passesRowsOn = !step.isKeyed() || step.is(StepKind.LOOKUP_JOIN, StepKind.TEMPORAL_JOIN);
        return step.is(StepKind.CHANGELOG_NORMALIZE)
                || (passesRowsOn && step.rowInputs().stream().anyMatch(BareDeletes::normalizesRowsOf));
    }

    private PlanStep normalizing(PlanStep step, Set<Integer> key) {
        RowType type = step.rowType();
        // A record's time is NOT NULL, and a bare delete has one too.
        Set<Integer> times = IntStream.range(0, type.getFieldCount())
                .filter(i ->
                        !type.getTypeAt(i).isNullable() && type.getTypeAt(i).is(LogicalTypeFamily.TIMESTAMP))
                .boxed()
                .collect(Collectors.toSet());
        Set<Integer> given = Stream.concat(key.stream(), times.stream()).collect(Collectors.toSet());
        if (key.isEmpty() || !key.equals(step.facts().keyFields()) || !othersMayBeNull(type, given)) {
            return dropping(step);
        }
        return DeletesPassed.installIn(step, times)
                .map(passed -> StepEdits.sideOutput(step, passed.output(versioned)))
                .orElseGet(() -> dropping(step));
    }

    /** Otherwise Flink's own code fails on a bare delete. */
    static boolean othersMayBeNull(RowType type, Set<Integer> key) {
        return IntStream.range(0, type.getFieldCount())
                .allMatch(i -> key.contains(i) || type.getTypeAt(i).isNullable());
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
                                + " has no join and no mini-batches.")
                .withAdvice(
                        "Change the query, or empty the table. If the source has every row before its delete, set '%s' = 'true'."
                                .formatted(SinkOptions.ACCEPT_DROPPED_DELETES.key()));
    }
}
