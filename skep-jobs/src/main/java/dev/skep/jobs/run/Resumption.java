package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.jobs.run.RunRecord.Execution;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Lines up an unfinished run with the script as it is now, which may have been edited. */
final class Resumption {
    private final String name;
    private final List<Entry> recorded;
    private final List<ScriptStep> steps;
    private final Set<String> keys;

    Resumption(String name, List<Entry> recorded, List<ScriptStep> steps) {
        this.name = name;
        this.recorded = recorded;
        this.steps = steps;
        this.keys = steps.stream().map(ScriptStep::key).collect(Collectors.toSet());
    }

    /** Whether the script has changed under a run that never got as far as a job, or a LOAD DATA that it still has. */
    boolean hasNothingToKeep() {
        Set<String> loads = steps.stream()
                .filter(ScriptStep::loadsFiles)
                .map(ScriptStep::key)
                .collect(Collectors.toSet());
        return recorded.stream()
                        .noneMatch(entry -> entry.kind() == ScriptStep.Kind.WRITE || loads.contains(entry.key()))
                && recorded.stream().anyMatch(entry -> entry.kind().hasLastingEffect() && !keys.contains(entry.key()));
    }

    /** The entries, each under the key that its statement has now. Refuses an edit that would lose or repeat work. */
    List<Entry> entries() {
        Set<String> known = recorded.stream().map(Entry::key).collect(Collectors.toSet());
        List<ScriptStep> newWrites = steps.stream()
                .filter(step -> step.kind() == ScriptStep.Kind.WRITE && !known.contains(step.key()))
                .collect(Collectors.toCollection(ArrayList::new));
        List<Entry> carried = new ArrayList<>();
        for (Entry entry : recorded) {
            Execution execution = entry.execution();
            if (keys.contains(entry.key())) {
                carried.add(entry);
            } else if (entry.finished() && entry.kind().hasLastingEffect()) {
                throw refusal(
                        entry,
                        "That statement has finished, so it cannot change, nor can the variables and tables it uses.");
            } else if (execution != null) {
                successor(entry, execution, newWrites).ifPresent(carried::add);
            }
        }
        return carried;
    }

    /** An edited write is known by the tables that it writes. */
    private Optional<Entry> successor(Entry entry, Execution execution, List<ScriptStep> newWrites) {
        if (!execution.attempt().checkpointed() && entry.state() == State.STARTED) {
            throw refusal(entry, "That statement crashed, and may have committed its rows just before.");
        }
        Optional<ScriptStep> edited = newWrites.stream()
                .filter(step -> step.targets().equals(entry.targets()))
                .findFirst();
        if (edited.isEmpty() && execution.newestSavedState().isPresent()) {
            throw refusal(entry, "No statement writes the same tables now, so its saved state would be dropped.");
        }
        if (edited.isEmpty()
                && !execution.attempt().checkpointed()
                && entry.targets().size() > 1
                && newWrites.stream()
                        .anyMatch(step -> !step.insertKeys().isEmpty()
                                && !Collections.disjoint(step.targets(), entry.targets()))) {
            throw refusal(entry, "That job may have committed to some of its tables, which would get the rows twice.");
        }
        edited.ifPresent(newWrites::remove);
        return edited.map(step -> Entry.of(step, entry.state(), execution, entry.resourceVersions()));
    }

    private SkepException refusal(Entry entry, String reason) {
        return new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        "cannot resume " + name + ": \"" + entry.summary() + "\" is no longer as it was",
                        reason)
                .withAdvice("Put it back to resume; new statements may be added around it.", SavedState.START_OVER);
    }
}
