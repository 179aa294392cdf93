package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the supervisor owes a run, and the run's last error. It is stored, so a takeover goes on with the same backoff.
 *
 * @param failures how many have come in a row
 * @param batchFailures how many a batch job has had since a person's last try, without outages
 * @param startedAt when the last try began, in milliseconds since the epoch
 * @param stopping the ids of the jobs that Skep itself has last asked to stop. Such a stop can outlast whoever asked.
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record Supervision(
        @JsonProperty("phase") Phase phase,
        @JsonProperty("error") @Nullable LastError error,
        @JsonProperty("failures") int failures,
        @JsonProperty("batchFailures") int batchFailures,
        @JsonProperty("startedAt") long startedAt,
        @JsonProperty("stopping") List<String> stopping) {

    public static final Supervision NONE = new Supervision(Phase.OFF, null, 0, 0, 0, List.of());

    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
    /** A failure this long after the last pause has ended begins a new row. */
    private static final Duration HEALTHY_AFTER = Duration.ofMinutes(10);
    /** Flink gives a savepoint ten minutes by default. */
    private static final Duration LONGEST_STOP = Duration.ofMinutes(15);

    /** Who acts next. */
    public enum Phase {
        /** Nobody: the run has finished, a person has stopped it, or it belongs to a command. */
        @JsonProperty("OFF")
        OFF,
        /** Its jobs should be running. One that is found stopped or cancelled was ended by a person. */
        @JsonProperty("WATCHED")
        WATCHED,
        /** The supervisor resumes it, whatever has ended its jobs. */
        @JsonProperty("DUE")
        DUE,
        /** A person has to remove the cause. */
        @JsonProperty("HALTED")
        HALTED
    }

    /**
     * A failure, without secrets.
     *
     * @param retryAt when its pause ends. Both times are in milliseconds since the epoch.
     */
    public record LastError(
            @JsonProperty("code") String code,
            @JsonProperty("message") String message,
            @JsonProperty("time") long time,
            @JsonProperty("retryAt") long retryAt) {}

    public boolean isActive() {
        return phase == Phase.WATCHED || phase == Phase.DUE;
    }

    public boolean isPausedAt(Instant now) {
        return phase == Phase.DUE
                && currentError()
                        .filter(last -> now.toEpochMilli() < last.retryAt())
                        .isPresent();
    }

    /** Empty if a try has begun since. */
    public Optional<LastError> currentError() {
        return Optional.ofNullable(error).filter(last -> last.time() >= startedAt);
    }

    public Supervision in(Phase other) {
        return new Supervision(other, error, failures, batchFailures, startedAt, stopping);
    }

    /** Before Skep stops jobs that the supervisor is to resume. */
    Supervision beforeStopping(Collection<Attempt> jobs) {
        return new Supervision(
                Phase.DUE,
                error,
                failures,
                batchFailures,
                startedAt,
                jobs.stream().map(Attempt::jobId).toList());
    }

    /** The jobs whose stop would be Skep's own. One that has run on for long after the next try was not stopped by it. */
    List<String> ownStopsAt(Instant now) {
        return phase == Phase.WATCHED
                        && now.isAfter(Instant.ofEpochMilli(startedAt).plus(LONGEST_STOP))
                ? List.of()
                : stopping;
    }

    /** After the beginning of a try. */
    public Supervision started(Phase other, Instant now) {
        return new Supervision(
                other,
                error,
                failures,
                batchFailures,
                Math.max(now.toEpochMilli(), error == null ? 0 : error.time + 1),
                stopping);
    }

    /** After a person's try, with which the pauses begin anew. */
    public Supervision withoutFailures() {
        return new Supervision(phase, error, 0, 0, startedAt, stopping);
    }

    /** How many failures in a row there would be with one more. */
    public int failuresWithOneAt(Instant now) {
        return error == null
                        || now.isAfter(Instant.ofEpochMilli(error.retryAt()).plus(HEALTHY_AFTER))
                ? 1
                : failures + 1;
    }

    public Supervision withBatchFailure() {
        return new Supervision(phase, error, failures, batchFailures + 1, startedAt, stopping);
    }

    /** After a failure. The pause doubles with each in a row, up to the longest. */
    public Supervision failed(Phase other, String code, String message, Instant now, Duration longestPause) {
        int count = failuresWithOneAt(now);
        Duration pause = ObjectUtils.min(FIRST_PAUSE.multipliedBy(1L << Math.min(count - 1, 20)), longestPause);
        // Another machine's clock may be ahead.
        long time = Math.max(now.toEpochMilli(), startedAt);
        return new Supervision(
                other,
                new LastError(code, message, time, now.plus(pause).toEpochMilli()),
                count,
                batchFailures,
                startedAt,
                stopping);
    }
}
