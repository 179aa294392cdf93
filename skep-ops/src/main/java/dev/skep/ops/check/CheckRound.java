package dev.skep.ops.check;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * Some checks that have run together.
 *
 * @param spared of the lane's checks that have no result here, those that still exist
 */
public record CheckRound(List<Entry> entries, Predicate<CheckResult> spared) {
    /**
     * One check's part.
     *
     * @param sustain how long it must fail before that is an alert
     */
    public record Entry(CheckResult result, Duration sustain) {}

    public List<CheckResult> results() {
        return entries.stream().map(Entry::result).toList();
    }
}
