package dev.skep.ops.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionSpec;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.SqlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A set of partitions: those that fit any of the boxes. A box limits some keys, each to a range of values. */
public record PartitionScope(List<Map<String, Range>> boxes) {
    public static final PartitionScope ALL = new PartitionScope(List.of(Map.of()));

    private static final String THROUGH = "..";

    /** Both ends are included, and spelt as in a partition's name. */
    public record Range(String first, String last) {
        public static Range of(String value) {
            return new Range(value, value);
        }

        boolean isOneValue() {
            return first.equals(last);
        }
    }

    /** Each text is like {@code dt=20240520/hr=10} or {@code dt=20240501..20240507}. No text stands for all. */
    public static PartitionScope parse(HiveTable table, List<String> texts) {
        List<Map<String, Range>> boxes = new ArrayList<>();
        for (String text : texts) {
            Map<String, Range> box = new HashMap<>();
            PartitionSpec.parse(table, text).valueByKey().forEach((index, value) -> {
                Column key = table.partitionKeys().get(index);
                box.put(key.name(), range(key, value));
            });
            if (box.isEmpty()) {
                throw new SkepException(ErrorCode.INVALID_OPTION, "--partition names no partition")
                        .withAdvice("Leave it out for the whole table.");
            }
            boxes.add(box);
        }
        return texts.isEmpty() ? ALL : new PartitionScope(boxes);
    }

    private static Range range(Column key, String text) {
        List<String> ends = Stream.of(text.split(Pattern.quote(THROUGH), 2))
                .map(end -> PartitionValues.respell(key, end.strip()))
                .toList();
        Range range = new Range(ends.get(0), ends.get(ends.size() - 1));
        if (ends.size() > 1
                && (ends.contains(PartitionNames.DEFAULT_VALUE) || order(key, range.first(), range.last()) > 0)) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "'%s' is not a range of %s".formatted(text, key.name()))
                    .withAdvice("Give both ends, the lower first, as in 20240501..20240507.");
        }
        return range;
    }

    public static PartitionScope of(HiveTable table, Collection<String> partitions) {
        return new PartitionScope(partitions.stream()
                .map(name -> {
                    Map<String, Range> box = new HashMap<>();
                    valuesOf(table, name).forEach((key, value) -> box.put(key, Range.of(value)));
                    return box;
                })
                .toList());
    }

    /** The values in a partition's name, in the order of the table's keys. */
    public static Map<String, String> valuesOf(HiveTable table, String partition) {
        List<String> values = PartitionNames.valuesOf(partition);
        Map<String, String> byKey = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            byKey.put(table.partitionKeys().get(i).name(), values.get(i));
        }
        return byKey;
    }

    public PartitionScope or(PartitionScope other) {
        return new PartitionScope(
                Stream.concat(boxes.stream(), other.boxes.stream()).toList());
    }

    public boolean isAll() {
        return boxes.contains(Map.of());
    }

    /** The same values in another table. A box with a key that it lacks is left out, since it would widen. */
    public PartitionScope carriedTo(HiveTable table) {
        List<Map<String, Range>> carried = new ArrayList<>();
        for (Map<String, Range> box : boxes) {
            Map<String, Range> kept = new HashMap<>();
            for (Column key : table.partitionKeys()) {
                Optional.ofNullable(box.get(key.name()))
                        .ifPresent(range -> kept.put(
                                key.name(),
                                new Range(
                                        PartitionValues.respell(key, range.first()),
                                        PartitionValues.respell(key, range.last()))));
            }
            if (!kept.isEmpty() && kept.size() == box.size()) {
                carried.add(kept);
            }
        }
        return new PartitionScope(carried);
    }

    /** The partitions' names, if every box is one partition. */
    public Optional<List<String>> names(HiveTable table) {
        List<Column> keys = table.partitionKeys();
        if (!boxes.stream()
                .allMatch(box ->
                        box.size() == keys.size() && box.values().stream().allMatch(Range::isOneValue))) {
            return Optional.empty();
        }
        return Optional.of(boxes.stream()
                .map(box -> PartitionNames.of(
                        keys,
                        keys.stream()
                                .map(key -> Objects.requireNonNull(box.get(key.name()))
                                        .first())
                                .toList()))
                .distinct()
                .toList());
    }

    public boolean contains(HiveTable table, String partition) {
        List<String> values = PartitionNames.valuesOf(partition);
        List<Column> keys = table.partitionKeys();
        return boxes.stream()
                .anyMatch(box -> IntStream.range(0, keys.size()).allMatch(i -> {
                    Range range = box.get(keys.get(i).name());
                    String value = values.get(i);
                    return range == null
                            || value.equals(range.first())
                            || (!range.isOneValue()
                                    && PartitionValues.parse(keys.get(i), value) != null
                                    && order(keys.get(i), range.first(), value) <= 0
                                    && order(keys.get(i), value, range.last()) <= 0);
                }));
    }

    /** Numbers go by their size. Dates and times sort as their text does. */
    public static int order(Column key, String one, String other) {
        return PartitionValues.parse(key, one) instanceof Number && PartitionValues.parse(key, other) instanceof Number
                ? new BigDecimal(one).compareTo(new BigDecimal(other))
                : one.compareTo(other);
    }

    /** The scope as a condition on a query that has the keys among these columns. */
    public String toSql(List<Field> columns) {
        Set<String> limited =
                boxes.stream().flatMap(box -> box.keySet().stream()).collect(Collectors.toSet());
        List<Field> keys = columns.stream()
                .filter(column -> limited.contains(column.name().toLowerCase(Locale.ROOT)))
                .toList();
        if (keys.size() < limited.size()) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "--partition needs the columns " + new TreeSet<>(limited) + " in both tables");
        }
        return boxes.isEmpty() ? "FALSE" : condition(boxes, keys);
    }

    /** Grouped key by key, so that a long list of partitions becomes a few IN lists. */
    private static String condition(List<Map<String, Range>> boxes, List<Field> keys) {
        if (keys.isEmpty()) {
            return "TRUE";
        }
        Field key = keys.get(0);
        Map<String, List<Optional<Range>>> rangesByRest = new LinkedHashMap<>();
        boxes.stream()
                .collect(Collectors.groupingBy(
                        box -> Optional.ofNullable(box.get(key.name().toLowerCase(Locale.ROOT))),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((range, alike) -> rangesByRest
                        .computeIfAbsent(condition(alike, keys.subList(1, keys.size())), rest -> new ArrayList<>())
                        .add(range));
        return rangesByRest.entrySet().stream()
                .map(group -> condition(key, group.getValue()) + " AND " + group.getKey())
                .collect(Collectors.joining(" OR ", "(", ")"));
    }

    private static String condition(Field key, List<Optional<Range>> ranges) {
        if (ranges.contains(Optional.<Range>empty())) {
            return "TRUE";
        }
        List<String> values = new ArrayList<>();
        List<String> terms = new ArrayList<>();
        for (Range range : ranges.stream().map(Optional::orElseThrow).toList()) {
            if (range.first().equals(PartitionNames.DEFAULT_VALUE)) {
                terms.add(key.quoted() + " IS NULL OR CAST(" + key.quoted() + " AS STRING) = ''");
            } else if (range.isOneValue()) {
                values.add(literal(key, range.first()));
            } else {
                terms.add("%s BETWEEN %s AND %s"
                        .formatted(key.quoted(), literal(key, range.first()), literal(key, range.last())));
            }
        }
        if (!values.isEmpty()) {
            terms.add(key.quoted() + " IN (" + String.join(", ", values) + ")");
        }
        return "(" + String.join(" OR ", terms) + ")";
    }

    private static String literal(Field key, String value) {
        return key.kind() == Field.Kind.TEXT
                ? SqlText.string(value)
                : "CAST(" + SqlText.string(value) + " AS " + key.type() + ")";
    }
}
