package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.StepKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A source, and its part in the key of the table that a job writes.
 *
 * @param key its fields that the key is made of. None if it only lends columns, as a dimension does
 * @param heldByOwnKey on the way, a step keeps its rows by the key that it has declared
 */
record KeySource(SourceFacts facts, PlanStep scan, Set<Integer> key, boolean heldByOwnKey) {

    /** @param key the fields of the step's rows that the table's key is made of */
    static List<KeySource> behind(PlanStep last, Set<Integer> key) {
        return behind(last, key, false, false);
    }

    /** @param united the step's rows go on beside those of another branch */
    private static List<KeySource> behind(PlanStep step, Set<Integer> key, boolean held, boolean united) {
        List<KeySource> found = new ArrayList<>();
        SourceFacts.of(step).ifPresent(facts -> found.add(new KeySource(facts, step, key, held)));
        List<PlanStep> inputs = step.inputs();
        for (int i = 0; i < inputs.size(); i++) {
            boolean holds = step.is(StepKind.JOIN, StepKind.CHANGELOG_NORMALIZE, StepKind.RANK)
                    || (step.is(StepKind.TEMPORAL_JOIN) && i > 0);
            Set<Integer> fields = new HashSet<>(key.isEmpty() ? key : inInput(step, key, i));
            if (!fields.isEmpty() && !united) {
                // A field with one value tells rows apart as well as one in the key.
                fields.addAll(step.facts().pinnedFields());
            }
            found.addAll(behind(inputs.get(i), fields, held || holds, united || step.isUnion()));
        }
        return found;
    }

    /** Where a step hides what its fields are made of, they count as made of all. */
    private static Set<Integer> inInput(PlanStep step, Set<Integer> fields, int index) {
        List<PlanStep> inputs = step.inputs();
        List<String> names = inputs.get(index).fieldNames();
        Set<Integer> all = IntStream.range(0, names.size()).boxed().collect(Collectors.toSet());
        if (step.is(StepKind.CALC)) {
            Set<Integer> behind = step.facts().fieldsBehind(fields);
            return behind.isEmpty() ? all : behind;
        }
        // A join puts the fields of its second input after those of its first. Other steps add their own at the end.
        boolean joins = step.is(StepKind.JOIN, StepKind.TEMPORAL_JOIN, StepKind.LOOKUP_JOIN, StepKind.OTHER_JOIN)
                && inputs.size() > 1;
        int first = joins && index > 0 ? inputs.get(0).fieldNames().size() : 0;
        Set<Integer> same = fields.stream()
                .map(field -> field - first)
                .filter(all::contains)
                .collect(Collectors.toSet());
        return step.is(StepKind.GROUP_AGGREGATE, StepKind.OTHER_AGGREGATE) || (same.isEmpty() && !joins) ? all : same;
    }

    /** Refuses a job in which the rows of the source's several tables could replace each other. */
    void requireTablesApartIn(HiveTable table) {
        Set<Integer> origin = facts.originFields();
        if (origin.isEmpty() || (!heldByOwnKey && (key.isEmpty() || key.containsAll(origin)))) {
            return;
        }
        String columns = origin.stream().sorted().map(scan.fieldNames()::get).collect(Collectors.joining(" and "));
        throw new SkepException(
                        ErrorCode.KEY_REQUIRED,
                        "%s does not tell the tables of %s apart"
                                .formatted(heldByOwnKey ? "this query" : "the key of " + table.name(), facts.name()),
                        heldByOwnKey
                                ? "Flink keeps their rows by the source's own key here, so one could replace another. Land them in a table first."
                                : "If two of them had the same key, one row would replace the other.")
                .withAdvice(
                        "Make %s a part of the table's key. If no key is in two tables, give the source 'scan.keys-are-global' = 'true'."
                                .formatted(columns));
    }
}
