package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A write of a streaming run that has finished. It must not add its rows again unasked.
 *
 * @param inserts its {@link ScriptStep#insertKeys}; none if it was recorded in format 1
 * @param targets the tables that it wrote, as far as they are known
 */
record FinishedWrite(
        @JsonProperty("key") String key,
        @JsonProperty("inserts") Set<String> inserts,
        @JsonProperty("targets") Set<String> targets) {
    boolean isRepeatedBy(ScriptStep step) {
        return !step.insertKeys().isEmpty()
                && (key.equals(step.key()) || !Collections.disjoint(inserts, step.insertKeys()));
    }

    /** Format 1 holds only the statement's exact key, which a change of case is enough to alter. */
    boolean mayBeRepeatedBy(ScriptStep step) {
        return inserts.isEmpty()
                && !step.insertKeys().isEmpty()
                && step.targets().stream().anyMatch(table -> targets.stream().anyMatch(table::equalsIgnoreCase));
    }

    /** What is left of it once those steps may run again. Of a statement set, that is its other INSERTs. */
    Optional<FinishedWrite> without(List<ScriptStep> steps) {
        if (steps.stream().noneMatch(this::isRepeatedBy)) {
            return Optional.of(this);
        }
        Set<String> others = new TreeSet<>(inserts);
        steps.forEach(step -> others.removeAll(step.insertKeys()));
        return others.isEmpty() || steps.stream().anyMatch(step -> step.key().equals(key))
                ? Optional.empty()
                : Optional.of(new FinishedWrite(key, others, targets));
    }

    /** Its tables are only a guess at what would repeat it. A later run that adds rows to one ends the guess there. */
    FinishedWrite withoutTargetsOf(List<ScriptStep> steps) {
        Set<String> others = new TreeSet<>(targets);
        others.removeIf(table -> steps.stream()
                .filter(step -> !step.insertKeys().isEmpty())
                .anyMatch(step -> step.targets().stream().anyMatch(table::equalsIgnoreCase)));
        return new FinishedWrite(key, inserts, others);
    }

    /**
     * Refuses, and does not skip: the statements around such a step may well drop or empty its table.
     *
     * @param steps those that the run has not begun
     * @param hasVariables whether the command gives any, so that a step which uses one may have another key without an edit
     */
    static void refuseRepeats(String name, List<FinishedWrite> finished, List<ScriptStep> steps, boolean hasVariables) {
        for (ScriptStep step : steps) {
            boolean certain = finished.stream().anyMatch(write -> write.isRepeatedBy(step));
            boolean mayHaveOtherValues = hasVariables && step.usesVariables();
            if (certain || (!mayHaveOtherValues && finished.stream().anyMatch(write -> write.mayBeRepeatedBy(step)))) {
                throw step.failure(new SkepException(
                                ErrorCode.RUN_FINISHED,
                                "%s has already finished, and \"%s\" %s write the same rows again"
                                        .formatted(name, step.summary(), certain ? "would" : "might"))
                        .withAdvice(
                                "If that is what you want, add --fresh.",
                                "To run only what is new or changed, take the finished INSERTs out of the script."));
            }
        }
    }
}
