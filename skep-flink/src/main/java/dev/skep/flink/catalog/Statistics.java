package dev.skep.flink.catalog;

import dev.skep.core.metastore.GatheredStatistics;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.read.RowEstimate;
import dev.skep.core.table.TableDefinition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataBase;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataDouble;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataLong;
import org.apache.flink.table.catalog.stats.CatalogColumnStatisticsDataString;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.jspecify.annotations.Nullable;

/**
 * Statistics for Flink's planner. What ANALYZE TABLE finds is never marked as accurate, so Hive plans by
 * it and does not answer from it.
 */
final class Statistics {
    /** Hive would take column statistics in its own tables for exact. */
    static final String COLUMN_PREFIX = "skep.statistics.";

    private static final String ROWS = "numRows";

    private Statistics() {}

    static CatalogTableStatistics ofRows(Map<String, String> parameters) {
        OptionalLong rows = RowEstimate.stated(parameters);
        return rows.isPresent()
                ? new CatalogTableStatistics(rows.getAsLong(), -1, -1, -1)
                : CatalogTableStatistics.UNKNOWN;
    }

    static void store(CatalogTableStatistics statistics, Map<String, String> parameters) {
        parameters.put(ROWS, String.valueOf(statistics.getRowCount()));
    }

    /** Each is kept as distinct values, nulls, and two numbers that depend on the kind. */
    static void store(CatalogColumnStatistics statistics, Map<String, String> parameters) {
        statistics.getColumnStatisticsData().forEach((column, data) -> {
            List<@Nullable Object> fields = List.of();
            if (data instanceof CatalogColumnStatisticsDataLong whole) {
                fields = Arrays.asList("long", whole.getNdv(), whole.getNullCount(), whole.getMin(), whole.getMax());
            } else if (data instanceof CatalogColumnStatisticsDataDouble real) {
                fields = Arrays.asList("double", real.getNdv(), real.getNullCount(), real.getMin(), real.getMax());
            } else if (data instanceof CatalogColumnStatisticsDataString text) {
                fields = Arrays.asList(
                        "string", text.getNdv(), text.getNullCount(), text.getMaxLength(), text.getAvgLength());
            }
            if (!fields.isEmpty()) {
                parameters.put(
                        COLUMN_PREFIX + column,
                        fields.stream()
                                .map(field -> Objects.toString(field, ""))
                                .collect(Collectors.joining(",")));
            }
        });
    }

    static Map<String, CatalogColumnStatisticsDataBase> ofColumns(Map<String, String> parameters) {
        Map<String, CatalogColumnStatisticsDataBase> columns = new HashMap<>();
        parameters.forEach((key, value) -> {
            String[] fields = String.valueOf(value).split(",", -1);
            if (key.startsWith(COLUMN_PREFIX) && fields.length == 5) {
                Long distinct = NumberUtils.createLong(StringUtils.trimToNull(fields[1]));
                Long nulls = NumberUtils.createLong(StringUtils.trimToNull(fields[2]));
                String low = StringUtils.trimToNull(fields[3]);
                String high = StringUtils.trimToNull(fields[4]);
                columns.put(
                        key.substring(COLUMN_PREFIX.length()),
                        switch (fields[0]) {
                            case "long" ->
                                new CatalogColumnStatisticsDataLong(
                                        NumberUtils.createLong(low), NumberUtils.createLong(high), distinct, nulls);
                            case "double" ->
                                new CatalogColumnStatisticsDataDouble(
                                        NumberUtils.createDouble(low), NumberUtils.createDouble(high), distinct, nulls);
                            default ->
                                new CatalogColumnStatisticsDataString(
                                        NumberUtils.createLong(low), NumberUtils.createDouble(high), distinct, nulls);
                        });
            }
        });
        return columns;
    }

    /** Skep's own, and for the other columns those that Hive has gathered. */
    static CatalogColumnStatistics ofColumns(MetastoreConnection metastore, TableDefinition table) {
        Map<String, CatalogColumnStatisticsDataBase> columns = ofColumns(table.parameters());
        if (table.parameters().getOrDefault("COLUMN_STATS_ACCURATE", "").contains("COLUMN_STATS")) {
            new Tables(metastore)
                    .columnStatistics(table)
                    .forEach((column, data) -> columns.putIfAbsent(column, ofHive(data)));
        }
        return columns.isEmpty() ? CatalogColumnStatistics.UNKNOWN : new CatalogColumnStatistics(columns);
    }

    private static CatalogColumnStatisticsDataBase ofHive(GatheredStatistics data) {
        if (data instanceof GatheredStatistics.OfLongs whole) {
            return new CatalogColumnStatisticsDataLong(whole.min(), whole.max(), whole.distinct(), whole.nulls());
        }
        if (data instanceof GatheredStatistics.OfDoubles real) {
            return new CatalogColumnStatisticsDataDouble(real.min(), real.max(), real.distinct(), real.nulls());
        }
        GatheredStatistics.OfStrings text = (GatheredStatistics.OfStrings) data;
        return new CatalogColumnStatisticsDataString(
                text.maxLength(), text.averageLength(), text.distinct(), text.nulls());
    }
}
