package dev.skep.ops.materialized;

import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.read.TablePart;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.sql.PartitionScope;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Finds the sealed partitions that are due for another refresh. */
public final class LateArrivals {
    private LateArrivals() {}

    /** What was written to a partition of a source after a write id. */
    interface SourceWrites {
        RecentWrites.Rows after(long writeId, String partition);
    }

    /** For each such partition, the changes that have arrived since its last refresh. That is 0 where a refresh broke off. */
    public static Map<String, Long> of(MaterializedTable table, Seals seals) {
        List<Map<String, Long>> inSources = seals.partitions().isEmpty()
                ? List.of()
                : table.sources().stream()
                        .filter(source -> source.kind() == HiveTable.Kind.FULL_ACID)
                        .map(source -> countIn(source, table, seals))
                        .toList();
        return combine(inSources, seals);
    }

    /** The committer may have held back the same changes that the sources show, so the larger count is taken. */
    static Map<String, Long> combine(List<Map<String, Long>> inSources, Seals seals) {
        Map<String, Long> late = new TreeMap<>();
        inSources.forEach(counts -> counts.forEach((name, changes) -> late.merge(name, changes, Long::sum)));
        seals.partitions().forEach((name, seal) -> {
            if (seal.unfinished() || seal.uncovered() > 0) {
                late.merge(name, seal.uncovered(), Math::max);
            }
        });
        return late;
    }

    private static Map<String, Long> countIn(HiveTable source, MaterializedTable table, Seals seals) {
        try (RecentWrites writes = new RecentWrites(table.metastore().settings(), source)) {
            Map<String, TablePart> parts = new HashMap<>();
            writes.partitions(any -> true).forEach(part -> parts.put(part.name(), part));
            return countIn(
                    source,
                    parts.keySet(),
                    (writeId, name) -> writes.after(writeId, Objects.requireNonNull(parts.get(name))),
                    table.table(),
                    table.definition().sources().windowed(),
                    seals);
        }
    }

    /**
     * Counts the changes that the committer never sees, in the source's partitions with the same values. They are the rows
     * that a closed window drops, and the deletions of rows that only a refresh has written.
     */
    static Map<String, Long> countIn(
            HiveTable source,
            Collection<String> partitions,
            SourceWrites writes,
            HiveTable table,
            boolean windowed,
            Seals seals) {
        Map<String, Long> late = new TreeMap<>();
        seals.partitions().forEach((name, seal) -> {
            Long read = seal.sources().get(source.name().qualified());
            Map<String, String> values = PartitionScope.valuesOf(table, name);
            for (String partition : partitions) {
                Map<String, String> ofSource = PartitionScope.valuesOf(source, partition);
                boolean related =
                        windowed || values.isEmpty() || !Collections.disjoint(values.keySet(), ofSource.keySet());
                if (read != null && related && areAlike(values, ofSource)) {
                    RecentWrites.Rows rows = writes.after(read, partition);
                    long changes = Math.max(windowed ? rows.inserted() : 0, rows.deleted());
                    if (changes > 0) {
                        late.merge(name, changes, Long::sum);
                    }
                }
            }
        });
        return late;
    }

    /** Whether two partitions agree in the keys that both have. Without a key in common, any row may belong to any partition. */
    static boolean areAlike(Map<String, String> one, Map<String, String> other) {
        return one.entrySet().stream()
                .allMatch(
                        key -> other.getOrDefault(key.getKey(), key.getValue()).equals(key.getValue()));
    }
}
