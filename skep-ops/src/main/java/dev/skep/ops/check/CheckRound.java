package dev.skep.ops.check;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * Some checks that have run together.
 *
 * @param stillExists given the last result of a check that has none in this round, whether that check still exists
 */
public record CheckRound(List<Entry> entries, Predicate<CheckResult> stillExists) {
    /**
     * The result of one check.
     *
     * @param sustain how long the check must fail before that is an alert
     */
    public record Entry(CheckResult result, Duration sustain) {}

    public List<CheckResult> results() {
        return entries.stream().map(Entry::result).toList();
    }
}
