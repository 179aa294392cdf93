package dev.skep.ops.materialized;

import dev.skep.core.materialized.Baselines.Baseline;
import dev.skep.core.materialized.RemovedRows.Removal;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.PartitionTimeline;
import dev.skep.ops.survey.TableReading.Part;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What one source holds for each partition of a materialized table, which is given by its values. */
final class SourceContents {
    /**
     * What the source has lost since a baseline.
     *
     * @param dropped one of the partitions is gone, or was made again
     * @param hidden an overwrite or a compaction may hide more
     * @param writes the write ids that account for all of the loss. Empty if they are not known
     */
    record Loss(long rows, boolean dropped, boolean hidden, Set<Long> writes) {
        boolean isCertain() {
            return rows > 0 || dropped;
        }

        String describe(TableName source) {
            if (dropped) {
                return "a partition of " + source + " has been dropped";
            }
            return rows > 0
                    ? source + " has lost " + Humanize.count(rows, "row")
                    : source + " has been overwritten or compacted, and may have lost its oldest rows";
        }
    }

    private final SourceStore store;
    private final HiveTable source;
    private final Map<String, Map<String, String>> partitions = new HashMap<>();
    private final Map<String, Part> counted = new HashMap<>();
    private final Map<List<Object>, Removal> removals = new HashMap<>();
    private final Map<List<Object>, Long> survivors = new HashMap<>();
    private final VouchedWrites vouched;

    /** @param consented the writes that have deleted what the user has named */
    SourceContents(SourceStore store, VouchedWrites consented) {
        this.store = store;
        this.source = store.table();
        this.vouched = store.vouched().and(consented);
        store.partitions().forEach(name -> partitions.put(name, PartitionScope.valuesOf(source, name)));
    }

    TableName name() {
        return source.name();
    }

    boolean isPartitioned() {
        return source.isPartitioned();
    }

    boolean sharesKeys(Map<String, String> values) {
        return DateKeys.arePinnedBy(
                source.partitionKeys().stream().map(Column::name).collect(Collectors.toSet()), values);
    }

    /** Whether the source is partitioned by the same keys, and has no row there. */
    boolean lacks(Map<String, String> values) {
        return sharesKeys(values) && rowsOf(partsOf(values, true)) == 0;
    }

    boolean hasPartitionsOf(Map<String, String> values) {
        return sharesKeys(values) && !partsOf(values, true).isEmpty();
    }

    /** Whether these are the values of its oldest day, and a later day has more partitions. Retention takes the oldest first. */
    boolean mayLackFirstHoursOf(Map<String, String> values) {
        Map<List<String>, Long> perDay = partitions.values().stream()
                .collect(Collectors.groupingBy(
                        partition -> values.keySet().stream()
                                .map(key -> partition.getOrDefault(key, ""))
                                .toList(),
                        Collectors.counting()));
        return hasPartitionsOf(values)
                && new PartitionTimeline(List.copyOf(partitions.keySet()))
                        .earliest().stream().anyMatch(namesOf(partsOf(values, true))::contains)
                && partsOf(values, true).size() < Collections.max(perDay.values());
    }

    Baseline measure(Map<String, String> values, boolean aligned, long writeId) {
        List<Part> parts = partsOf(values, aligned);
        return new Baseline(
                aligned,
                writeId,
                rowsOf(parts),
                parts.size(),
                parts.stream().mapToLong(Part::created).max().orElse(0));
    }

    Loss lossSince(Baseline baseline, Map<String, String> values) {
        List<Part> parts = partsOf(values, baseline.aligned());
        boolean dropped = parts.stream()
                        .filter(part -> part.created() <= baseline.newestCreated())
                        .count()
                < baseline.partitions();
        long fewer = Math.max(0, baseline.rows() - rowsOf(parts));
        if (dropped || source.kind() != HiveTable.Kind.FULL_ACID) {
            return new Loss(fewer, dropped, false, Set.of());
        }
        Set<String> names = namesOf(parts);
        Removal removal = removalSince(baseline, names);
        if (!removal.historyKept()) {
            boolean whole = !baseline.aligned() && fewer == 0 && holdsAllOf(baseline, names);
            return new Loss(whole ? 0 : Math.max(fewer, removal.rows()), false, !whole, Set.of());
        }
        long explained =
                removal.byWrite().values().stream().mapToLong(Long::longValue).sum();
        return new Loss(
                removal.rows(),
                false,
                false,
                explained >= removal.rows() ? removal.byWrite().keySet() : Set.of());
    }

    /**
     * Whether counted rows have gone, and a major compaction hides whether they were updated or deleted. In a table with a
     * key updates are the rule, so there this holds only once all of the counted rows have gone.
     */
    boolean hidesWhyRowsWent(Baseline baseline, Map<String, String> values) {
        Set<String> names = namesOf(partsOf(values, baseline.aligned()));
        return baseline.rows() > 0
                && !names.stream().allMatch(name -> vouched.hasAnyAfter(name, baseline.writeId()))
                && removalSince(baseline, names).compacted()
                && survivorsOf(baseline.writeId(), names) < (store.key().isEmpty() ? baseline.rows() : 1);
    }

    /** Whether its partitions with these values still have a row of the writes up to this one. */
    boolean holdsAnyUpTo(long writeId, Map<String, String> values) {
        return survivorsOf(writeId, namesOf(partsOf(values, true))) > 0;
    }

    private Removal removalSince(Baseline baseline, Set<String> names) {
        return removals.computeIfAbsent(
                List.of(baseline.writeId(), names), same -> store.removedAfter(baseline.writeId(), vouched, names));
    }

    /** Whether these partitions still have every row that was counted, so that a compaction has hidden nothing. */
    private boolean holdsAllOf(Baseline baseline, Set<String> names) {
        return baseline.partitions() > 0 && baseline.rows() <= survivorsOf(baseline.writeId(), names);
    }

    private long survivorsOf(long writeId, Set<String> names) {
        return names.isEmpty()
                ? 0
                : survivors.computeIfAbsent(List.of(writeId, names), same -> store.survivorsOf(writeId, names));
    }

    private List<Part> partsOf(Map<String, String> values, boolean aligned) {
        List<String> names = partitions.entrySet().stream()
                .filter(partition -> !aligned || LateArrivals.areAlike(values, partition.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        List<String> uncounted =
                names.stream().filter(name -> !counted.containsKey(name)).toList();
        if (!uncounted.isEmpty()) {
            store.count(uncounted).forEach(part -> counted.put(part.name(), part));
        }
        return names.stream().map(counted::get).filter(Objects::nonNull).toList();
    }

    private static Set<String> namesOf(List<Part> parts) {
        return parts.stream().map(Part::name).collect(Collectors.toSet());
    }

    private static long rowsOf(List<Part> parts) {
        return parts.stream().mapToLong(Part::rows).sum();
    }
}
