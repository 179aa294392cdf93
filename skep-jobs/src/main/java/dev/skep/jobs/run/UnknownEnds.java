package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.jobs.run.RunRecord.Execution;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/** Refuses to resume a detached job that may have finished. A session cluster forgets how a job ended, and a job that has finished leaves no checkpoint. */
final class UnknownEnds {

    private UnknownEnds() {}

    /** For a try that no person has asked for, whether or not the run had been detached. */
    static void refuseUnattended(String name, Collection<Entry> entries, Set<String> running) {
        refuse(name, entries, running, false);
        for (Entry entry : entries) {
            if (entry.state() == State.STARTED
                    && !running.contains(entry.key())
                    && entry.lastAttempt().filter(UnknownEnds::isForgottenBatch).isPresent()) {
                throw forgottenBatch(entry);
            }
        }
    }

    /** For a job that its cluster does not know. */
    static boolean isForgottenBatch(Attempt attempt) {
        return !attempt.checkpointed()
                && !attempt.target().isLocal()
                && !attempt.target().isApplication();
    }

    static SkepException forgottenBatch(Entry entry) {
        return new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        "the cluster no longer knows how " + entry.summary() + " ended",
                        "It may have finished.")
                .withAdvice("Completing the run writes nothing twice to a Hive table, but may to any other sink.");
    }

    /** @param detach whether the command would leave today's batch to a job that completes an earlier one */
    static void refuse(String name, Collection<Entry> entries, Set<String> running, boolean detach) {
        for (Entry entry : entries) {
            Execution execution = entry.execution();
            if (execution == null || entry.state() != State.STARTED || running.contains(entry.key())) {
                continue;
            }
            Attempt attempt = execution.attempt();
            String unknown = "the cluster no longer knows how " + entry.summary() + " of " + name + " ended";
            // To resume yesterday's batch in the place of today's would look like success, and write nothing.
            if (detach && !execution.streamingMode()) {
                throw new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        unknown,
                        "Run the script once without --detach. That completes it if need be, and writes nothing twice to a Hive table.");
            }
            boolean keepsOutcome =
                    attempt.target().isLocal() || attempt.target().isApplication();
            if (execution.streamingMode()
                    && attempt.bounded()
                    && !keepsOutcome
                    && SavedState.newest(attempt.stateDirectories(), Optional.empty())
                            .isEmpty()) {
                throw new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        unknown,
                        "It has probably finished, and would write the same rows again. If that is what you want, add --fresh.");
            }
        }
    }
}
