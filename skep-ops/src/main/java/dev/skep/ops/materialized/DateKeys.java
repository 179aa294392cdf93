package dev.skep.ops.materialized;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells by a partition's values which of its keys hold a date. */
final class DateKeys {
    static final Predicate<String> DATE =
            Pattern.compile("(19|20)\\d\\d([-_./]?\\d\\d.*)?").asMatchPredicate();

    private DateKeys() {}

    static Set<String> keysOf(Map<String, String> values) {
        return values.keySet().stream()
                .filter(key -> DATE.test(values.getOrDefault(key, "")))
                .collect(Collectors.toSet());
    }

    /** Whether these keys include at least one of the partition's keys, and every key of it that holds a date. */
    static boolean arePinnedBy(Set<String> keys, Map<String, String> values) {
        return !Collections.disjoint(keys, values.keySet()) && keys.containsAll(keysOf(values));
    }
}
