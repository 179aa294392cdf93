package dev.skep.server.tuning;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One job's latest samples. It begins anew when the job restarts, since its counters do. */
final class LoadHistory {

    private static final int SAMPLES_IN_A_WINDOW = 20;
    private static final int FEWEST_SAMPLES = 5;

    private final Duration window;
    private final Instant watchedSince;
    private final List<LoadSample> samples = new ArrayList<>();

    LoadHistory(Duration window, Instant now) {
        this.window = window;
        this.watchedSince = now;
    }

    Duration watchedFor(Instant now) {
        return Duration.between(watchedSince, now);
    }

    boolean isEmpty() {
        return samples.isEmpty();
    }

    boolean isDueAt(Instant now) {
        return samples.isEmpty() || !now.isBefore(last().time().plus(window.dividedBy(SAMPLES_IN_A_WINDOW)));
    }

    private LoadSample last() {
        return samples.get(samples.size() - 1);
    }

    void add(LoadSample sample) {
        if (!samples.isEmpty() && !sample.continues(last())) {
            samples.clear();
        }
        samples.add(sample);
        while (samples.size() > FEWEST_SAMPLES && coversWindowFrom(1)) {
            samples.remove(0);
        }
    }

    private boolean coversWindowFrom(int index) {
        return !samples.get(index).time().plus(window).isAfter(last().time());
    }

    /** Empty until the samples cover a whole window. */
    Optional<LoadWindow> fullWindow() {
        return samples.size() >= FEWEST_SAMPLES && coversWindowFrom(0)
                ? Optional.of(new LoadWindow(samples))
                : Optional.empty();
    }

    void clear() {
        samples.clear();
    }
}
