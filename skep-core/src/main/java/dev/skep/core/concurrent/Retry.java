package dev.skep.core.concurrent;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** Repeats work that has failed for a passing reason. The caller gets the last failure as it was thrown. */
public final class Retry {
    /** One try at the work. The first has the number 1. */
    @FunctionalInterface
    public interface Work<T, E extends Exception> {
        T run(long number) throws E;
    }

    private final long tries;
    private final Predicate<Exception> passing;
    private final LongFunction<Duration> pause;
    private final Consumer<Exception> listener;

    private Retry(
            long tries, Predicate<Exception> passing, LongFunction<Duration> pause, Consumer<Exception> listener) {
        this.tries = tries;
        this.passing = passing;
        this.pause = pause;
        this.listener = listener;
    }

    /**
     * Repeats at once, and silently.
     *
     * @param tries the first one included
     * @param passing whether a failure is worth another try
     */
    public static Retry upTo(long tries, Predicate<Exception> passing) {
        if (tries < 1) {
            throw new IllegalArgumentException("The number of tries must be positive: " + tries);
        }
        return new Retry(tries, passing, number -> Duration.ZERO, failure -> {});
    }

    /** Waits after each failed try, for as long as the function says for that try's number. */
    public Retry pausing(LongFunction<Duration> pauseAfter) {
        return new Retry(tries, passing, pauseAfter, listener);
    }

    /** Reports each failure that is followed by another try. */
    public Retry reporting(Consumer<Exception> to) {
        return new Retry(tries, passing, pause, to);
    }

    /** An interruption ends a pause as it ends a {@link Pause}. */
    public <T, E extends Exception> T run(Work<T, E> work) throws E {
        for (long number = 1; ; number++) {
            try {
                return work.run(number);
            } catch (Exception failure) {
                if (number == tries || !passing.test(failure)) {
                    throw failure;
                }
                listener.accept(failure);
            }
            Duration wait = pause.apply(number);
            if (!wait.isZero()) {
                Pause.of(wait);
            }
        }
    }
}
