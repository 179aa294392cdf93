package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.Column;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.StaticPartitions;
import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.AnalyzedPartition;
import dev.skep.hiveql.statement.Analyze;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.exceptions.TablePartitionedException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataBase;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataDouble;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataLong;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataString;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.jspecify.annotations.Nullable;

/**
 * ANALYZE TABLE on a Hive table, as one grouped query. Flink's own plans a query for each partition, and needs every
 * partition key named.
 */
final class Analysis {
    /** What is gathered for a column: its distinct values, its nulls, and two figures that depend on its type. */
    private record Measure(String column, LogicalType type) {
        static final int FIGURES = 4;

        boolean isPossible() {
            return type.isAnyOf(LogicalTypeFamily.NUMERIC, LogicalTypeFamily.CHARACTER_STRING);
        }

        String sql() {
            String figures = type.is(LogicalTypeFamily.CHARACTER_STRING)
                    ? "CAST(MAX(CHAR_LENGTH(%1$s)) AS BIGINT), AVG(CAST(CHAR_LENGTH(%1$s) AS DOUBLE))"
                    : "CAST(MIN(%1$s) AS %2$s), CAST(MAX(%1$s) AS %2$s)";
            return ("APPROX_COUNT_DISTINCT(%1$s), COUNT(*) - COUNT(%1$s), " + figures)
                    .formatted(SqlText.name(column), type.is(LogicalTypeFamily.INTEGER_NUMERIC) ? "BIGINT" : "DOUBLE");
        }

        CatalogColumnStatisticsDataBase read(@Nullable Row row, int at) {
            Row figures =
                    row == null ? Row.of(0L, 0L, null, null) : Row.project(row, new int[] {at, at + 1, at + 2, at + 3});
            Long distinct = figures.getFieldAs(0);
            Long nulls = figures.getFieldAs(1);
            if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
                return new CatalogColumnStatisticsDataString(
                        figures.getFieldAs(2), figures.getFieldAs(3), distinct, nulls);
            }
            return type.is(LogicalTypeFamily.INTEGER_NUMERIC)
                    ? new CatalogColumnStatisticsDataLong(figures.getFieldAs(2), figures.getFieldAs(3), distinct, nulls)
                    : new CatalogColumnStatisticsDataDouble(
                            figures.getFieldAs(2), figures.getFieldAs(3), distinct, nulls);
        }
    }

    private final ContextResolvedTable table;
    private final List<Column> keys;
    private final Map<String, String> values = new HashMap<>();
    private final List<Measure> measures;

    private Analysis(ContextResolvedTable table, List<Column> keys, Analyze statement) {
        this.table = table;
        this.keys = keys;
        statement.partition().forEach((name, value) -> {
            Column key = keys.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> missing("partition key", name));
            value.ifPresent(text -> values.put(key.name(), StaticPartitions.spell(key, text)));
        });
        this.measures = statement.columns().orElseGet(table.getResolvedSchema()::getColumnNames).stream()
                .map(name -> table.getResolvedSchema()
                        .getColumn(name.toLowerCase(Locale.ROOT))
                        .orElseThrow(() -> missing("column", name)))
                .map(column ->
                        new Measure(column.getName(), column.getDataType().getLogicalType()))
                .filter(Measure::isPossible)
                .toList();
    }

    /** Empty for a statement that is left to Flink. */
    static Optional<Analysis> of(
            Analyze statement, CatalogManager catalogs, Function<String, Optional<MetastoreConnection>> metastores) {

        ObjectIdentifier name = catalogs.qualifyIdentifier(UnresolvedIdentifier.of(statement.table()));
        ContextResolvedTable table = catalogs.getTable(name)
                .orElseThrow(
                        () -> new SkepException(ErrorCode.TABLE_NOT_FOUND, "there is no table " + name.toObjectPath()));
        return metastores
                .apply(name.getCatalogName())
                .filter(metastore -> isHives(table))
                .map(metastore ->
                        new Tables(metastore).get(new TableName(name.getDatabaseName(), name.getObjectName())))
                .map(stored -> new Analysis(table, StaticPartitions.keysOf(stored), statement));
    }

    private static boolean isHives(ContextResolvedTable table) {
        return table.isPermanent()
                && table.getTable().getTableKind() != CatalogBaseTable.TableKind.VIEW
                && table.getTable()
                        .getOptions()
                        .getOrDefault("connector", "hive")
                        .equalsIgnoreCase("hive");
    }

    private SkepException missing(String kind, String name) {
        return new SkepException(ErrorCode.INVALID_SQL, "%s has no %s '%s'".formatted(path(), kind, name));
    }

    private ObjectPath path() {
        return table.getIdentifier().toObjectPath();
    }

    /** @param batch a planner in batch mode */
    void run(TableEnvironment batch) {
        Catalog catalog = table.getCatalog().orElseThrow();
        try {
            if (keys.isEmpty()) {
                Row all = count(batch).get(List.of());
                catalog.alterTableStatistics(path(), rows(all), false);
                if (!measures.isEmpty()) {
                    catalog.alterTableColumnStatistics(path(), columns(all), false);
                }
            } else {
                runOnPartitions(catalog, batch);
            }
        } catch (TableNotExistException
                | TableNotPartitionedException
                | TablePartitionedException
                | PartitionSpecInvalidException e) {
            throw new SkepException(ErrorCode.TABLE_REPLACED, e, path() + " was dropped while it was analyzed");
        }
    }

    private void runOnPartitions(Catalog catalog, TableEnvironment batch)
            throws TableNotExistException, TableNotPartitionedException, PartitionSpecInvalidException {
        List<CatalogPartitionSpec> partitions = catalog.listPartitions(path(), new CatalogPartitionSpec(values));
        if (partitions.isEmpty() && !values.isEmpty()) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "%s has no partition %s".formatted(path(), values))
                    .withAdvice("SHOW PARTITIONS lists those that it has.");
        }
        Map<List<String>, Row> counted = partitions.isEmpty() ? Map.of() : count(batch);
        for (CatalogPartitionSpec partition : partitions) {
            Row row = counted.get(keys.stream()
                    .map(key -> PartitionValues.format(
                            key,
                            PartitionValues.parse(
                                    key, partition.getPartitionSpec().getOrDefault(key.name(), ""))))
                    .toList());
            try {
                catalog.alterPartitionStatistics(path(), partition, rows(row), false);
                if (!measures.isEmpty()) {
                    catalog.alterPartitionColumnStatistics(path(), partition, columns(row), false);
                }
            } catch (PartitionNotExistException droppedMeanwhile) {
                // It needs no statistics any more.
            }
        }
    }

    /** By the values of the keys. A partition without rows is not among them. */
    private Map<List<String>, Row> count(TableEnvironment batch) {
        List<String> names = keys.stream().map(key -> SqlText.name(key.name())).toList();
        List<String> select = new ArrayList<>(names);
        select.add("COUNT(*)");
        measures.forEach(measure -> select.add(measure.sql()));
        String query = "SELECT %s FROM %s WHERE %s%s"
                .formatted(
                        String.join(", ", select),
                        table.getIdentifier().asSerializableString(),
                        AnalyzedPartition.condition(keys, values),
                        keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", names));
        Map<List<String>, Row> counted = new HashMap<>();
        for (Row row : CollectionUtil.iteratorToList(batch.executeSql(query).collect())) {
            counted.put(
                    IntStream.range(0, keys.size())
                            .mapToObj(i -> PartitionValues.format(keys.get(i), row.getField(i)))
                            .toList(),
                    row);
        }
        return counted;
    }

    private CatalogTableStatistics rows(@Nullable Row row) {
        return new CatalogTableStatistics(row == null ? 0 : row.<Long>getFieldAs(keys.size()), -1, -1, -1);
    }

    private CatalogColumnStatistics columns(@Nullable Row row) {
        Map<String, CatalogColumnStatisticsDataBase> columns = new HashMap<>();
        for (int i = 0; i < measures.size(); i++) {
            columns.put(measures.get(i).column(), measures.get(i).read(row, keys.size() + 1 + i * Measure.FIGURES));
        }
        return new CatalogColumnStatistics(columns);
    }
}
