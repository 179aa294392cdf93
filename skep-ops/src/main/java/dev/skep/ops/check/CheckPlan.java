package dev.skep.ops.check;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What is checked.
 *
 * @param defaults whether every table and job also gets the usual checks
 * @param ignored the names of the tables, jobs and checks that get none of those
 * @param idle for some runs, how long their sources may have no rows
 */
public record CheckPlan(
        List<Check<TableRule>> ofTables,
        List<Check<RowRule>> ofRows,
        boolean defaults,
        Predicate<String> ignored,
        Map<String, Duration> idle,
        Duration sustain) {
    public static final Duration USUAL_SUSTAIN = Duration.ofSeconds(30);
    public static final CheckPlan USUAL =
            new CheckPlan(List.of(), List.of(), true, name -> false, Map.of(), USUAL_SUSTAIN);

    public CheckPlan withoutDefaults() {
        return new CheckPlan(ofTables, ofRows, false, ignored, idle, sustain);
    }

    /** One of the default checks. Empty if its name or its subject is ignored. */
    <R> Optional<Check<R>> usual(String subject, String kind, String detail, R rule) {
        String name = String.join(" ", subject, kind, detail).strip();
        return Optional.of(new Check<>(name, kind, subject, rule, Duration.ZERO, sustain))
                .filter(check -> !ignored.test(subject) && !ignored.test(name));
    }
}
