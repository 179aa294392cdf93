package dev.skep.sql.layout;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.table.Column;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.orc.TypeDescription;

/** The partitions of a table that is shown. */
record ShownPartitions(TableDefinition table, Partitions partitions) {
    private static final String ACCURATE = "COLUMN_STATS_ACCURATE";
    private static final String BASIC_STATISTICS = "\"BASIC_STATS\":\"true\"";
    private static final List<String> SUMMED =
            List.of("numFiles", "numFilesErasureCoded", "numRows", "rawDataSize", "totalSize");

    static ShownPartitions of(ShownTable table) {
        if (table instanceof ShownTable.OfHive hive && hive.definition().isPartitioned()) {
            return new ShownPartitions(
                    hive.definition(),
                    new Partitions(hive.metastore(), hive.definition().name()));
        }
        throw new SkepException(
                ErrorCode.INVALID_TABLE,
                "%s is not a partitioned table of Hive's"
                        .formatted(table.definition().name()));
    }

    /** In order, those that have these values for some of their keys. */
    Stream<String> names(Map<String, String> values) {
        Map<Integer, String> wanted = new HashMap<>();
        List<String> keys =
                table.partitionKeys().stream().map(FieldDefinition::name).toList();
        values.forEach((key, value) -> {
            if (!keys.contains(key)) {
                throw new SkepException(
                        ErrorCode.INVALID_SQL,
                        "%s is not a partition key of %s".formatted(key, table.name()),
                        "Its keys are " + String.join(", ", keys) + ".");
            }
            String type = table.partitionKeys().get(keys.indexOf(key)).type();
            wanted.put(
                    keys.indexOf(key),
                    PartitionValues.respell(new Column(key, TypeDescription.fromString(type)), value));
        });
        return partitions.names().stream()
                .filter(name -> wanted.entrySet().stream()
                        .allMatch(key ->
                                PartitionNames.valuesOf(name).get(key.getKey()).equals(key.getValue())))
                .sorted();
    }

    PartitionDefinition get(Map<String, String> values) {
        List<String> names = names(values).toList();
        if (values.size() < table.partitionKeys().size()) {
            throw new SkepException(
                    ErrorCode.INVALID_SQL, "DESCRIBE needs a value for each partition key of " + table.name());
        }
        return partitions.get(names).stream()
                .findFirst()
                .map(Masking::of)
                .orElseThrow(() -> HiveLayout.notFound(10006, "Partition not found " + values));
    }

    /** The table with the sums of its partitions' statistics among its parameters, where Hive shows them. */
    TableDefinition withTotals() {
        List<Map<String, String>> all = partitions.get(partitions.names()).stream()
                .map(PartitionDefinition::parameters)
                .toList();
        TableDefinition summed = table.copy();
        Map<String, String> totals = summed.parameters();
        totals.put("numPartitions", String.valueOf(all.size()));
        for (String statistic : SUMMED) {
            long sum = all.stream()
                    .mapToLong(parameters -> NumberUtils.toLong(parameters.get(statistic)))
                    .sum();
            totals.put(statistic, String.valueOf(sum));
        }
        totals.remove(ACCURATE);
        if (all.stream()
                .allMatch(parameters -> parameters.getOrDefault(ACCURATE, "").contains(BASIC_STATISTICS))) {
            totals.put(ACCURATE, "{" + BASIC_STATISTICS + "}");
        }
        return summed;
    }
}
