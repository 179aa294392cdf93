package dev.skep.flink.sink;

import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.StepKind;
import dev.skep.flink.source.ChangeSource;
import java.util.Set;

/**
 * Tells a query that works its updates out from one that passes on those of a source. The first kind are in order by
 * their nature, whatever their versions say. A source's may be late.
 *
 * @param knownToUpdate false for a compiled plan, whose sink is not told whether its input only inserts
 */
record QueryResults(boolean knownToUpdate) {
    /** These keep state by key, and still give one change for each that they get. */
    private static final Set<StepKind> PASS_ON = Set.of(
            StepKind.CHANGELOG_NORMALIZE, StepKind.SINK_MATERIALIZER, StepKind.LOOKUP_JOIN, StepKind.TEMPORAL_JOIN);

    /** @param version the fields of the step's rows that the table's version is made of */
    boolean areComputedBy(PlanStep step, Set<Integer> version) {
        if (step.source().isPresent()) {
            return step.source().get() instanceof ChangeSource;
        }
        if (step.isKeyed() && !PASS_ON.contains(step.kind())) {
            return !step.is(StepKind.UNPLANNED) && !keepsLatest(step, version) && (knownToUpdate || updates(step));
        }
        Set<Integer> before = step.is(StepKind.CALC) ? step.facts().fieldsBehind(version) : version;
        return step.rowInputs().stream().anyMatch(input -> areComputedBy(input, before));
    }

    /** As far as the plan shows. Only Skep's own sources say whether they update. */
    private boolean updates(PlanStep step) {
        return switch (step.kind()) {
            case RANK -> true;
            case JOIN ->
                !step.facts().isInnerOrSemiJoin()
                        || getsASourcesUpdates(step)
                        || step.rowInputs().stream().anyMatch(input -> areComputedBy(input, Set.of()));
            case GROUP_AGGREGATE -> !step.facts().givesOnlyGroups();
            default -> false;
        };
    }

    private static boolean getsASourcesUpdates(PlanStep step) {
        return step.is(StepKind.CHANGELOG_NORMALIZE)
                || SourceFacts.of(step).filter(SourceFacts::updates).isPresent()
                || step.rowInputs().stream().anyMatch(QueryResults::getsASourcesUpdates);
    }

    /** It turns a log of rows into upserts, which are no more in order than the log. */
    private static boolean keepsLatest(PlanStep step, Set<Integer> version) {
        return switch (step.kind()) {
            case DEDUPLICATE -> step.facts().keepsLastRow();
            case RANK -> step.facts().keepsHighestOf().filter(version::contains).isPresent();
            default -> false;
        };
    }
}
