package dev.skep.jobs.run;

import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Outcome.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells how a job ended, and ends one in good order. */
public final class JobControl {
    private static final Logger LOG = LoggerFactory.getLogger(JobControl.class);

    /** A job that is starting or restarting cannot take a savepoint, but soon may. */
    private static final Duration SAVEPOINT_PATIENCE = Duration.ofSeconds(30);

    private static final Duration STALE_ANSWERS = Duration.ofSeconds(4);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final Clusters clusters;

    public JobControl(Clusters clusters) {
        this.clusters = clusters;
    }

    public static void pause() {
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }

    /** Empty while the job runs. One that vanished with its cluster stays STARTED. */
    public Optional<Outcome> outcome(Attempt attempt) {
        Optional<JobStatus> status = clusters.status(attempt.target(), attempt.job());
        if (status.isEmpty()) {
            return Optional.of(Outcome.of(State.STARTED));
        }
        return switch (status.get()) {
            case FINISHED ->
                Optional.of(stoppingSavepoint(attempt)
                        .map(path -> new Outcome(State.STOPPED, path))
                        .orElse(Outcome.of(State.FINISHED)));
            case CANCELED -> Optional.of(Outcome.of(State.CANCELLED));
            case FAILED -> Optional.of(Outcome.of(State.FAILED));
            default -> Optional.empty();
        };
    }

    /** Flink calls a job finished after a stop, too. Only the savepoint tells the two apart. */
    private Optional<String> stoppingSavepoint(Attempt attempt) {
        if (!attempt.checkpointed()) {
            return Optional.empty();
        }
        Optional<String> own = SavedState.stopping(attempt.savepointDirectory()).map(SavedState::path);
        return own.or(() -> clusters.whileItRuns(attempt.target(), cluster -> savepointElsewhere(cluster, attempt)));
    }

    private static Optional<String> savepointElsewhere(Cluster cluster, Attempt attempt) {
        // An endless job was almost certainly stopped, so it is worth waiting for an answer that is not stale.
        Instant deadline = Instant.now().plus(attempt.bounded() ? Duration.ZERO : STALE_ANSWERS);
        Optional<String> elsewhere = cluster.stoppingSavepoint(attempt.job());
        while (elsewhere.isEmpty() && Instant.now().isBefore(deadline)) {
            pause();
            elsewhere = cluster.stoppingSavepoint(attempt.job());
        }
        return elsewhere;
    }

    /** Empty if the job takes no savepoint now, in which case it is left to itself. */
    Optional<Outcome> trySavepointAndStop(Attempt attempt) {
        try {
            Cluster cluster = clusters.at(attempt.target());
            return Optional.of(
                    new Outcome(State.STOPPED, cluster.stopWithSavepoint(attempt.job(), attempt.savepointDirectory())));
        } catch (CompletionException e) {
            LOG.info("Job {} took no savepoint", attempt.jobId(), e);
            return Optional.empty();
        }
    }

    /** Takes no savepoint, and waits for the job's end. */
    Outcome cancel(Attempt attempt) {
        return stop(attempt, Instant.MIN);
    }

    /** With a savepoint where the job can take one, and otherwise by cancelling it. */
    public Outcome stop(Attempt attempt) {

        return stop(attempt, Instant.now().plus(SAVEPOINT_PATIENCE));
    }

    private Outcome stop(Attempt attempt, Instant lastSavepoint) {
        while (true) {
            Optional<Outcome> outcome = outcome(attempt);
            if (outcome.isEmpty() && attempt.checkpointed() && Instant.now().isBefore(lastSavepoint)) {
                outcome = trySavepointAndStop(attempt);
            } else if (outcome.isEmpty()) {
                clusters.at(attempt.target()).cancel(attempt.job());
            }
            if (outcome.isPresent()) {
                return outcome.get();
            }
            pause();
        }
    }
}
