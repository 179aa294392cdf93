package dev.skep.sql.error;

import dev.skep.core.ErrorCode;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunRecord;
import dev.skep.jobs.run.Scaling;
import dev.skep.jobs.run.Supervision;
import dev.skep.jobs.run.Supervision.Phase;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Keeps a failure as its run's last error, and decides what follows from it. The caller holds the run's lock. */
public record RunFailure(RunNotes notes, Throwable failure) {

    /** A batch job starts over at each try, and repeats its rows in a sink that is not Hive's. */
    private static final int MOST_BATCH_FAILURES = 3;

    /** An outage says nothing of a new size, unless it comes back with each try. */
    private static final int MOST_OUTAGES_ON_TRIAL = 3;

    private static final int MOST_LOGGED_OUTAGES = 10;

    /** Whether another machine has the run now, so that this process must leave it and its jobs alone. */
    public static boolean isTakeover(Throwable failure) {
        return Diagnosis.of(failure).code() == ErrorCode.LOCK_LOST;
    }

    /** What follows for a run, or nothing if it is not supervised. */
    public static Optional<String> outlook(String name, Supervision supervision) {
        return switch (supervision.phase()) {
            case OFF, WATCHED -> Optional.empty();
            case HALTED -> Optional.of("needs a person, and then 'skep start " + name + "'");
            case DUE ->
                Optional.of(supervision
                        .currentError()
                        .map(last -> "the server tries again from "
                                + Instant.ofEpochMilli(last.retryAt()).truncatedTo(ChronoUnit.SECONDS))
                        .orElse("the server resumes it"));
        };
    }

    /** For a run that belongs to its command. */
    public void noteOnly() {
        revertTrials();
        note(Phase.OFF);
    }

    /** For work that is tried again whatever the cause. */
    public void retry() {
        note(Phase.DUE);
    }

    /** For a supervised run, which is tried again unless the cause needs a person. */
    public void retryOrHalt() {
        boolean reverted = revertTrials();
        note(
                !reverted && (RetryPolicy.of(failure) == RetryPolicy.NEVER || keepsFailingInBatch())
                        ? Phase.HALTED
                        : Phase.DUE);
    }

    /** Counts this failure, unless it is an outage. */
    private boolean keepsFailingInBatch() {
        return RetryPolicy.of(failure) != RetryPolicy.SOON
                && isInBatchJob()
                && notes.update(Supervision::withBatchFailure).batchFailures() >= MOST_BATCH_FAILURES;
    }

    private boolean isInBatchJob() {
        return notes.directory().read().stream()
                .flatMap(record -> record.entries().stream())
                .filter(entry -> !entry.finished())
                .map(RunRecord.Entry::lastAttempt)
                .flatMap(Optional::stream)
                .anyMatch(attempt -> !attempt.checkpointed());
    }

    private int failuresInARow() {
        return notes.supervision().failuresWithOneAt(Instant.now());
    }

    /** Returns whether a stream was on trial at a new size, which may be the cause. */
    private boolean revertTrials() {
        if (RetryPolicy.of(failure) == RetryPolicy.SOON && failuresInARow() < MOST_OUTAGES_ON_TRIAL) {
            return false;
        }
        List<Scaling> reverted = notes.scalings().stream()
                .filter(scaling -> scaling.trial() != null)
                .map(scaling -> scaling.reverted(
                        "the new size failed with " + Diagnosis.of(failure).code(), Instant.now()))
                .toList();
        for (Scaling scaling : reverted) {
            notes.keep(scaling);
            notes.log(scaling.change());
        }
        return !reverted.isEmpty();
    }

    /** Records the failure, and leaves the run in that phase. */
    public void note(Phase phase) {
        // A long outage would otherwise fill the log with one error.
        boolean repeated = RetryPolicy.of(failure) == RetryPolicy.SOON && failuresInARow() > MOST_LOGGED_OUTAGES;
        Supervision noted = notes.update(before -> before.failed(
                phase,
                Diagnosis.of(failure).code().name(),
                ErrorReport.brief(failure),
                Instant.now(),
                RetryPolicy.of(failure).longestPause()));
        if (repeated && phase == Phase.DUE) {
            return;
        }
        String name = notes.directory().name();
        notes.log(ErrorReport.of(failure, false));
        outlook(name, noted).ifPresent(next -> notes.log(name + ": " + next));
    }
}
