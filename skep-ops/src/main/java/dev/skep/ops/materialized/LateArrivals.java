package dev.skep.ops.materialized;

import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.read.TablePart;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.sql.Scope;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the sealed partitions that are due for another refresh. */
public final class LateArrivals {
    private LateArrivals() {}

    /** For each, the changes that have arrived since its last. That is 0 where a refresh broke off. */
    public static Map<String, Long> of(MaterializedTable table, Seals seals) {
        Map<String, Long> late = new TreeMap<>();
        if (!seals.partitions().isEmpty()) {
            table.sources().stream()
                    .filter(source -> source.kind() == HiveTable.Kind.FULL_ACID)
                    .forEach(source -> addThoseOf(source, table, seals, late));
        }
        seals.partitions().forEach((name, seal) -> {
            if (seal.unfinished() || seal.uncovered() > 0) {
                late.merge(name, seal.uncovered(), Math::max);
            }
        });
        return late;
    }

    /**
     * Some changes are counted in the source's like partition, since the committer cannot: the rows that a closed window
     * drops, and the deletion of a row that only a refresh has written.
     */
    private static void addThoseOf(HiveTable source, MaterializedTable table, Seals seals, Map<String, Long> late) {
        boolean windowed = table.definition().sources().windowed();
        try (RecentWrites writes = new RecentWrites(table.metastore().settings(), source)) {
            List<TablePart> parts = writes.partitions(any -> true);
            seals.partitions().forEach((name, seal) -> {
                Long read = seal.sources().get(source.name().toString());
                Map<String, String> values = Scope.valuesOf(table.table(), name);
                for (TablePart part : parts) {
                    Map<String, String> ofSource = Scope.valuesOf(source, part.name());
                    boolean related =
                            windowed || values.isEmpty() || !Collections.disjoint(values.keySet(), ofSource.keySet());
                    if (read != null && related && areAlike(values, ofSource)) {
                        RecentWrites.Rows rows = writes.after(read, part);
                        long changes = Math.max(windowed ? rows.inserted() : 0, rows.deleted());
                        if (changes > 0) {
                            late.merge(name, changes, Long::sum);
                        }
                    }
                }
            });
        }
    }

    /** Without a key in common, any row may belong to any partition. */
    static boolean areAlike(Map<String, String> one, Map<String, String> other) {
        return one.entrySet().stream()
                .allMatch(
                        key -> other.getOrDefault(key.getKey(), key.getValue()).equals(key.getValue()));
    }
}
