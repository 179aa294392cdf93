package dev.skep.flink.sink;

import dev.skep.flink.compat.plan.PlanStep;

import dev.skep.flink.source.ChangeSource;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * Tells a query that works its updates out from one that passes on those of a source. The first kind are in order by
 * their nature, whatever their versions say. A source's may be late.
 *
 * @param knownToUpdate false for a compiled plan, whose sink is not told whether its input only inserts
 */
record QueryResults(boolean knownToUpdate) {
    /** These keep state by key, and still give one change for each that they get. */
    private static final Set<String> PASS_ON =
            Set.of("ChangelogNormalize", "SinkMaterializer", "LookupJoin", "TemporalJoin");

    /** @param version the fields of the step's rows that the table's version is made of */
    boolean areComputedBy(Transformation<?> last, Set<Integer> version) {
        if (last instanceof SourceTransformation<?, ?, ?> source) {
            return source.getSource() instanceof ChangeSource;
        }
        PlanStep step = new PlanStep(last);
        if (step.isKeyed() && !PASS_ON.contains(step.kind())) {
            boolean ofDataStream = step.kind().isEmpty();
            return !ofDataStream && !keepsLatest(step, version) && (knownToUpdate || updates(step));
        }
        Set<Integer> before = step.kind().equals("Calc") ? step.fieldsBehind(version) : version;
        return step.rowInputs().stream().anyMatch(input -> areComputedBy(input, before));
    }

    /** As far as the plan shows. Only Skep's own sources say whether they update. */
    private boolean updates(PlanStep step) {
        return switch (step.kind()) {
            case "Rank" -> true;
            case "Join" ->
                !(step.has("joinType", "InnerJoin") || step.has("joinType", "LeftSemiJoin"))
                        || getsASourcesUpdates(step)
                        || step.rowInputs().stream().anyMatch(input -> areComputedBy(input, Set.of()));
            default ->
                step.kind().endsWith("GroupAggregate") && !step.term("groupBy").equals(step.term("select"));
        };
    }

    private static boolean getsASourcesUpdates(PlanStep step) {
        return step.kind().equals("ChangelogNormalize")
                || SourceFacts.of(step.step()).filter(SourceFacts::updates).isPresent()
                || step.rowInputs().stream().anyMatch(input -> getsASourcesUpdates(new PlanStep(input)));
    }

    /** It turns a log of rows into upserts, which are no more in order than the log. */
    private static boolean keepsLatest(PlanStep step, Set<Integer> version) {
        return switch (step.kind()) {
            case "Deduplicate" -> step.has("keep", "LastRow");
            case "Rank" ->
                step.has("strategy", "AppendFastStrategy")
                        && step.has("rankRange", "rankStart=1", "rankEnd=1")
                        && step.term("orderBy").orElse(List.of()).stream()
                                .limit(1)
                                .anyMatch(first -> first.endsWith(" DESC")
                                        && version.contains(
                                                step.fieldNames().indexOf(first.replaceFirst(" DESC$", ""))));
            default -> false;
        };
    }
}
