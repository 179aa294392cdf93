package dev.skep.ops.survey;

import dev.skep.core.table.PartitionNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Which of a table's partitions are the newest, by their names. A key counts as a time if most of its values begin with a digit. */
public final class PartitionTimeline {
    /** Ignores sentinel dates such as 9999-12-31. */
    private static final Predicate<String> TIME =
            Pattern.compile("(?s)(?![239]999|3000)\\d.*").asMatchPredicate();

    private final Map<String, List<String>> values = new HashMap<>();
    private final List<Integer> times = new ArrayList<>();
    private final Set<Integer> numbers = new HashSet<>();

    public PartitionTimeline(List<String> names) {
        names.forEach(name -> values.put(name, PartitionNames.valuesOf(name)));
        for (int key = 0;
                !names.isEmpty() && key < PartitionNames.valuesOf(names.get(0)).size();
                key++) {
            int index = key;
            List<String> digits = values.values().stream()
                    .map(partition -> partition.get(index))
                    .filter(TIME)
                    .toList();
            if (2 * digits.size() >= names.size()) {
                times.add(key);
            }
            if (digits.stream().allMatch(StringUtils::isNumeric)) {
                numbers.add(key);
            }
        }
    }

    /** The partition's time, as text that sorts. Empty, which sorts first, if a value such as null is no time. */
    private String timeOf(String name) {
        List<String> own = Objects.requireNonNull(values.get(name));
        return times.stream().map(own::get).allMatch(TIME)
                ? times.stream()
                        .map(key -> StringUtils.leftPad(own.get(key), numbers.contains(key) ? 20 : 0, '0'))
                        .collect(Collectors.joining("\0"))
                : "";
    }

    public List<String> newestFirst() {
        return values.keySet().stream()
                .map(name -> Map.entry(name, timeOf(name)))
                .sorted(Map.Entry.<String, String>comparingByValue()
                        .thenComparing(Map.Entry.comparingByKey())
                        .reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The partitions that have the oldest time. If no key is a time, that is all of them. */
    public List<String> earliest() {
        String oldest = values.keySet().stream()
                .map(this::timeOf)
                .filter(time -> !time.isEmpty())
                .min(String::compareTo)
                .orElse("");
        return values.keySet().stream()
                .filter(name -> timeOf(name).equals(oldest))
                .toList();
    }

    /** The partitions that have the newest time. If no key is a time, that is all of them. */
    public List<String> latest() {
        List<String> all = newestFirst();
        return all.stream()
                .takeWhile(name -> timeOf(name).equals(timeOf(all.get(0))))
                .toList();
    }
}
