package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.jobs.run.Supervision.Phase;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The jobs of a run that no command is watching, as the supervisor sees them. Whatever records or stops takes the run's lock. */
public record RunJobs(RunDirectory directory, Clusters clusters) {

    /** The writes that have a job and have not finished. */
    public List<Entry> unfinished() {
        return directory.read().stream()
                .flatMap(record -> record.entries().stream())
                .filter(entry -> !entry.finished() && entry.execution() != null)
                .toList();
    }

    /** Whether there are such writes, and each one's job runs. */
    public boolean allRun() {
        JobControl control = new JobControl(clusters);
        List<Entry> entries = unfinished();
        return !entries.isEmpty()
                && entries.stream()
                        .allMatch(entry -> entry.state() == State.STARTED
                                && control.outcome(entry.lastAttempt().orElseThrow())
                                        .isEmpty());
    }

    /** Whether there is a write, and every one has finished. */
    public boolean allHaveFinished() {
        List<Entry> entries = directory.read().map(RunRecord::entries).orElse(List.of());
        return !entries.isEmpty() && entries.stream().allMatch(Entry::finished);
    }

    /**
     * Records how the jobs have ended, and ends the supervision of a run that has finished or that a person has stopped.
     *
     * @return why a job has gone otherwise
     */
    public Optional<Throwable> review() {
        RunNotes notes = new RunNotes(directory);
        RunJournal journal = loaded();
        List<Entry> gone = unfinished().stream()
                .filter(entry -> !journal.runningJobs().containsKey(entry.key()))
                .toList();
        List<String> ownStops = notes.supervision().ownStopsAt(Instant.now());
        Optional<Entry> stopped = gone.stream()
                .filter(RunJobs::wasStopped)
                .filter(entry ->
                        !ownStops.contains(entry.lastAttempt().orElseThrow().jobId()))
                .findFirst();
        if (stopped.isPresent()) {
            notes.enter(Phase.OFF);
            notes.log("%s: %s on the cluster, so the run is no longer supervised"
                    .formatted(
                            stopped.get().summary(), stopped.get().state() == State.STOPPED ? "stopped" : "cancelled"));
            return Optional.empty();
        }
        if (gone.isEmpty() && journal.runningJobs().isEmpty()) {
            notes.enter(Phase.OFF);
            notes.log(directory.name() + " has finished");
        }
        List<Entry> broken = gone.stream().filter(entry -> !wasStopped(entry)).toList();
        if (broken.size() < gone.size()) {
            notes.enter(Phase.DUE);
        }
        // A job that is lost has no cause that a person could mend, so a failed one comes first.
        return broken.stream()
                .filter(entry -> entry.state() == State.FAILED)
                .findFirst()
                .or(() -> broken.stream().findFirst())
                .map(this::causeOf);
    }

    private static boolean wasStopped(Entry entry) {
        return entry.state() == State.STOPPED || entry.state() == State.CANCELLED;
    }

    /** For a write whose job has failed, or has vanished with its cluster. */
    Throwable causeOf(Entry entry) {
        Attempt attempt = entry.lastAttempt().orElseThrow();
        if (entry.state() == State.FAILED) {
            return clusters.failureOf(attempt.target(), attempt.job());
        }
        if (UnknownEnds.isForgottenBatch(attempt)) {
            return UnknownEnds.forgottenBatch(entry);
        }
        return new SkepException(
                ErrorCode.FLINK_UNREACHABLE,
                "Flink no longer knows the job " + attempt.jobId(),
                "The cluster has probably been restarted.");
    }

    /**
     * Stops one job so that the supervisor starts it again. Returns false if it is not running, or takes no savepoint.
     *
     * @param cancel whether to take no savepoint. The next job then goes on from the newest checkpoint.
     */
    public boolean stopForRestart(Attempt attempt, boolean cancel) {
        RunJournal journal = loaded();
        Optional<String> key = journal.runningJobs().entrySet().stream()
                .filter(job -> job.getValue().equals(attempt))
                .map(Map.Entry::getKey)
                .findFirst();
        if (key.isEmpty() || journal.runningJobs().size() < unfinished().size()) {
            return false;
        }
        new RunNotes(directory).update(before -> before.beforeStopping(List.of(attempt)));
        JobControl control = new JobControl(clusters);
        Optional<Outcome> outcome =
                cancel ? Optional.of(control.cancel(attempt)) : control.trySavepointAndStop(attempt);
        outcome.ifPresent(ended -> journal.ended(key.get(), ended));
        return outcome.isPresent();
    }

    private RunJournal loaded() {
        RunJournal journal = new RunJournal(directory, () -> {});
        journal.load(new JobControl(clusters));
        return journal;
    }
}
