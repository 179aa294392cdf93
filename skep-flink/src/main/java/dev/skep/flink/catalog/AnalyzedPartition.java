package dev.skep.flink.catalog;

import dev.skep.core.table.Column;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.SqlText;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.CatalogPartitionSpec;

/**
 * A partition for Flink's own ANALYZE TABLE, which pastes a spec's keys and values into a query without quotes. So this
 * spec holds SQL, and keeps the real one for when Flink hands it back with the statistics.
 */
public final class AnalyzedPartition extends CatalogPartitionSpec {
    private final CatalogPartitionSpec partition;

    AnalyzedPartition(List<Column> keys, CatalogPartitionSpec partition) {
        super(Map.of("(" + condition(keys, partition.getPartitionSpec()) + ")", "TRUE"));
        this.partition = partition;
    }

    /** Whether the catalog is being asked for the partitions of such a statement. */
    static boolean isWanted() {
        return StackWalker.getInstance()
                .walk(callers -> callers.limit(12)
                        .anyMatch(caller -> caller.getMethodName().equals("convertAnalyzeTable")));
    }

    static CatalogPartitionSpec real(CatalogPartitionSpec spec) {
        return spec instanceof AnalyzedPartition analyzed ? analyzed.partition : spec;
    }

    /** In Flink SQL, that a row has the given values of some of the keys. */
    public static String condition(List<Column> keys, Map<String, String> values) {
        return values.isEmpty()
                ? "TRUE"
                : keys.stream()
                        .filter(key -> values.containsKey(key.name()))
                        .map(key -> condition(key, values.getOrDefault(key.name(), PartitionNames.DEFAULT_VALUE)))
                        .collect(Collectors.joining(" AND "));
    }

    private static String condition(Column key, String text) {
        String name = SqlText.name(key.name());
        Object value = PartitionValues.parse(key, text);
        if (value == null) {
            return name + " IS NULL";
        }
        String quoted = SqlText.string(value instanceof String bare ? bare : PartitionValues.format(key, value));
        String type = key.type().toString().replace("timestamp", "timestamp(9)");
        return name + " = " + (value instanceof String ? quoted : "CAST(%s AS %s)".formatted(quoted, type));
    }
}
