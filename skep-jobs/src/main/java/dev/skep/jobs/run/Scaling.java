package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The size of one stream that may be rescaled. Every try of the write takes it, on any machine.
 *
 * @param token that of the write, which stays through resumes and edits
 * @param trial the size before, until the new one has proved itself
 * @param exhausted whether a larger size has failed its trial, so that the supervisor tries no other
 * @param change what the supervisor did last, and why; empty if nothing
 * @param obstacle why it has since left the stream as it is, although that was behind; or empty
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record Scaling(
        @JsonProperty("token") String token,
        @JsonProperty("bounds") Bounds bounds,
        @JsonProperty("parallelism") int parallelism,
        @JsonProperty("trial") @Nullable Trial trial,
        @JsonProperty("exhausted") boolean exhausted,
        @JsonProperty("change") String change,
        @JsonProperty("obstacle") String obstacle) {

    /**
     * What the user has allowed.
     *
     * @param least the parallelism that the job has without tuning
     * @param windowMillis for how long the stream has to be behind
     */
    public record Bounds(
            @JsonProperty("least") int least,
            @JsonProperty("most") int most,
            @JsonProperty("windowMillis") long windowMillis) {

        public Duration window() {
            return Duration.ofMillis(windowMillis);
        }
    }

    /** The size to go back to, and how fast the stream read at that size. */
    public record Trial(
            @JsonProperty("parallelism") int parallelism,
            @JsonProperty("rowsPerSecond") double rowsPerSecond) {}

    public static Scaling of(String token, Bounds bounds) {
        return new Scaling(token, bounds, bounds.least(), null, false, "", "");
    }

    /** Another parallelism of the user's replaces the tuned one. Another upper bound only limits it. */
    Scaling within(Bounds given) {
        if (given.equals(bounds)) {
            return this;
        }
        return given.least() != bounds.least()
                ? of(token, given)
                : new Scaling(
                        token,
                        given,
                        Math.min(parallelism, given.most()),
                        null,
                        false,
                        parallelism <= given.most() ? change : "",
                        "");
    }

    public Scaling rescaled(int larger, double rowsPerSecond, String reason, Instant now) {
        return new Scaling(
                token, bounds, larger, new Trial(parallelism, rowsPerSecond), false, describe(larger, reason, now), "");
    }

    public Scaling proved() {
        return new Scaling(token, bounds, parallelism, null, exhausted, change, obstacle);
    }

    /** At the size before its trial. */
    public Scaling reverted(String reason, Instant now) {
        return trial == null
                ? this
                : new Scaling(
                        token, bounds, trial.parallelism, null, true, describe(trial.parallelism, reason, now), "");
    }

    public Scaling hinderedBy(String reason) {
        return new Scaling(token, bounds, parallelism, trial, exhausted, change, reason);
    }

    Scaling withAnotherChance() {
        return new Scaling(token, bounds, parallelism, trial, false, change, "");
    }

    private String describe(int other, String reason, Instant now) {
        return "rescaled %sfrom %d to %d at %s: %s"
                .formatted(
                        other < parallelism ? "back " : "",
                        parallelism,
                        other,
                        now.truncatedTo(ChronoUnit.SECONDS),
                        reason);
    }
}
