package dev.skep.jobs.run;

import dev.skep.core.storage.Storage;
import dev.skep.jobs.store.SharedStore;
import java.io.IOException;
import java.util.Optional;

/**
 * Keeps a shared run's job from starting once it has been given up for lost. A job that is on record and unknown to its
 * cluster may still be on its way there, from a process that was paused and has lost the run's lock.
 */
record Revocations(RunDirectory run) {
    /** The file that the cluster is to look for before it starts the job. */
    Optional<String> fileOf(Attempt attempt) {
        return storeOf(attempt).map(store -> store.revocationOf(attempt.jobId()));
    }

    /** As {@link JobControl#outcome}, for the holder of the lock. A job that this reports as vanished will never start. */
    Optional<Outcome> finalOutcome(Attempt attempt, JobControl jobs) {
        Optional<Outcome> outcome = jobs.outcome(attempt);
        Optional<SharedStore> store = storeOf(attempt);
        if (store.isEmpty() || !hasVanished(outcome)) {
            return outcome;
        }
        try {
            store.get().setRevoked(attempt.jobId(), true);
            Optional<Outcome> again = jobs.outcome(attempt);
            if (!hasVanished(again)) {
                // It has arrived in between. A JobManager that recovers it must not find it revoked.
                store.get().setRevoked(attempt.jobId(), false);
            }
            return again;
        } catch (IOException e) {
            throw Storage.failed("revoke the job " + attempt.jobId(), e);
        }
    }

    private Optional<SharedStore> storeOf(Attempt attempt) {
        return run.sharedRuns()
                .map(SharedRuns::store)
                .filter(any -> !attempt.target().isLocal());
    }

    private static boolean hasVanished(Optional<Outcome> outcome) {
        return outcome.filter(known -> known.state() == Outcome.State.STARTED).isPresent();
    }
}
