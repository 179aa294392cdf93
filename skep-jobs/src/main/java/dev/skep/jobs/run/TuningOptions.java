package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;

/** The bounds within which the supervisor may rescale a stream. */
public final class TuningOptions {

    public static final ConfigOption<Integer> MAX_PARALLELISM = ConfigOptions.key("skep.tuning.max-parallelism")
            .intType()
            .noDefaultValue()
            .withDescription("The most tasks that the supervisor may give a stream. Without it, none is rescaled.");

    public static final ConfigOption<Duration> WINDOW = ConfigOptions.key("skep.tuning.window")
            .durationType()
            .defaultValue(Duration.ofMinutes(5))
            .withDescription("For how long a stream has to be behind, and for how long a new size is on trial.");

    /** A cluster fetches its metrics every ten seconds, unless it is told otherwise. */
    private static final Duration SHORTEST_WINDOW = Duration.ofSeconds(20);

    private TuningOptions() {}

    /** Empty unless the settings give an upper bound. The lower one is the parallelism that the job has by itself. */
    public static Optional<Scaling.Bounds> boundsOf(ReadableConfig settings, int least) {
        return settings.getOptional(MAX_PARALLELISM).map(most -> {
            if (most < least) {
                throw new SkepException(
                                ErrorCode.INVALID_OPTION,
                                "%s is %d, which is less than the job's parallelism of %d"
                                        .formatted(MAX_PARALLELISM.key(), most, least))
                        .withAdvice("Raise it, or lower parallelism.default.");
            }
            if (settings.get(WINDOW).compareTo(SHORTEST_WINDOW) < 0) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        WINDOW.key() + " must be at least " + SHORTEST_WINDOW.toSeconds() + " s",
                        "Flink's metrics are too coarse for a shorter one.");
            }
            return new Scaling.Bounds(least, most, settings.get(WINDOW).toMillis());
        });
    }
}
