package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;

/** Refuses a table's key under which the rows of a source's several tables could replace each other. */
record ShardKeys(HiveTable table) {

    /** @param key the fields of the step's rows that the table's key is made of */
    void requireApart(Transformation<?> last, Set<Integer> key) {
        PlanStep step = new PlanStep(last);
        // An aggregate has one row for each of its own keys.
        if (key.isEmpty() || step.kind().endsWith("Aggregate")) {
            return;
        }
        SourceFacts.of(last)
                .filter(source -> !key.containsAll(source.originFields()))
                .ifPresent(source -> {
                    throw refusal(source, step);
                });
        for (Transformation<?> input : last.getInputs()) {
            requireApart(input, step.kind().equals("Calc") ? step.fieldsBehind(key) : same(step, key, input));
        }
    }

    /** A join puts the fields of its second input after those of its first. Any other step adds its own at the end. */
    private static Set<Integer> same(PlanStep step, Set<Integer> fields, Transformation<?> input) {
        List<Transformation<?>> inputs = step.step().getInputs();
        int first = step.kind().endsWith("Join") && !input.equals(inputs.get(0))
                ? new PlanStep(inputs.get(0)).fieldNames().size()
                : 0;
        int count = new PlanStep(input).fieldNames().size();
        return fields.stream()
                .map(field -> field - first)
                .filter(field -> field >= 0 && field < count)
                .collect(Collectors.toSet());
    }

    private SkepException refusal(SourceFacts source, PlanStep scan) {
        String columns = source.originFields().stream()
                .sorted()
                .map(scan.fieldNames()::get)
                .collect(Collectors.joining(" and "));
        return new SkepException(
                ErrorCode.KEY_REQUIRED,
                "the key of %s does not tell the tables of %s apart".formatted(table.name(), source.name()),
                "If two of them had the same key, one row would replace the other.",
                "Make %s a part of the key. If no key is in two tables, give the source 'scan.keys-are-global' = 'true'."
                        .formatted(columns));
    }
}
