package dev.skep.jobs.run;

import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.RunRecord.Entry;
import java.util.List;
import java.util.Optional;

/**
 * The jobs on the embedded Flink that no command is watching: those of detached runs, of commands that were killed,
 * and of materialized tables. They are stopped in good order before Flink goes. One that fails to stop holds up no other.
 */
public final class UnattendedJobs {
    private final RunStore runs;
    private final Clusters clusters;
    private final JobControl control;
    private final Caller caller;

    public UnattendedJobs(RunStore runs, Clusters clusters, Caller caller) {
        this.runs = runs;
        this.clusters = clusters;
        this.control = new JobControl(clusters);
        this.caller = caller;
    }

    public void stopThoseOfRuns() {
        warningOnFailure(
                "the runs",
                () -> runs.listForEmbeddedFlink().forEach(run -> warningOnFailure(run.name(), () -> stop(run))));
    }

    private void stop(RunDirectory directory) {
        // Only such a run is locked and loaded, since that rewrites its record and makes it look recent.
        boolean running = directory.read().stream()
                .flatMap(record -> record.entries().stream())
                .filter(entry -> entry.state() == Outcome.State.STARTED)
                .flatMap(entry -> entry.lastAttempt().stream())
                .anyMatch(attempt ->
                        attempt.target().isLocal() && control.outcome(attempt).isEmpty());
        // A command that holds the lock keeps Flink running, and stops its own jobs.
        Optional<RunDirectory.Lock> lock = running ? directory.tryLock() : Optional.empty();
        if (lock.isEmpty()) {
            return;
        }
        try (RunJournal journal = new RunJournal(directory, lock.get())) {
            journal.load(control);
            RunNotes notes = new RunNotes(directory);
            boolean resumed = notes.supervision().isActive();
            if (resumed) {
                // Otherwise the supervisor would take the stop for a person's.
                notes.update(
                        before -> before.beforeStopping(journal.runningJobs().values()));
            }
            journal.runningJobs().forEach((key, attempt) -> {
                if (attempt.target().isLocal()) {
                    Outcome outcome = control.stop(attempt);
                    journal.ended(key, outcome);
                    String line = journal.entryOf(key).map(Entry::summary).orElseThrow() + ": "
                            + Runs.describe(outcome.state(), outcome.savepoint())
                            + (resumed ? ", until 'skep up'" : "");
                    notes.log(line);
                    caller.progress(directory.name() + ": " + line);
                }
            });
        }
    }

    /** For a time when no other command uses Flink, so that none can be waiting for them. */
    public void stopAllOthers() {
        Runs all = new Runs(runs.homeOnly(), clusters);
        warningOnFailure("Flink's other jobs", () -> {
            List<String> ids = all.runningOn(Target.LOCAL).stream()
                    .map(job -> job.id().toHexString())
                    .toList();
            ids.forEach(id -> warningOnFailure("the job " + id, () -> all.stop(id, Target.LOCAL, caller::progress)));
        });
    }

    private void warningOnFailure(String subject, Runnable stop) {
        try {
            stop.run();
        } catch (SkepException e) {
            caller.warn("could not stop " + subject + ": " + e.summary());
        }
    }
}
