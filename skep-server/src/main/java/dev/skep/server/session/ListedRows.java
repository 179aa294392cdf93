package dev.skep.server.session;

import dev.skep.sql.result.Cells;
import dev.skep.sql.result.ResultHeader;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The result of a statement such as SHOW or DESCRIBE, which has plain values, with the types that those show. */
record ListedRows(ResultHeader header, List<RowData> rows) {
    static ListedRows of(List<String> columns, List<? extends List<? extends @Nullable Object>> values) {
        List<DataType> types = IntStream.range(0, columns.size())
                .mapToObj(column -> typeOf(values.stream()
                        .<@Nullable Object>map(row -> row.get(column))
                        .filter(Objects::nonNull)
                        .toList()))
                .toList();
        List<RowData> rows = new ArrayList<>();
        for (List<? extends @Nullable Object> plain : values) {
            GenericRowData row = new GenericRowData(types.size());
            for (int column = 0; column < types.size(); column++) {
                Object value = plain.get(column);
                row.setField(
                        column,
                        value != null && types.get(column).equals(DataTypes.STRING())
                                ? StringData.fromString(Cells.plain(value))
                                : value);
            }
            rows.add(row);
        }
        return new ListedRows(
                new ResultHeader(
                        ResolvedSchema.physical(columns, types), false, false, ZoneOffset.UTC, Optional.empty()),
                rows);
    }

    private static DataType typeOf(List<@Nullable Object> values) {
        return Map.of(
                        Boolean.class,
                        DataTypes.BOOLEAN(),
                        Integer.class,
                        DataTypes.INT(),
                        Long.class,
                        DataTypes.BIGINT(),
                        Double.class,
                        DataTypes.DOUBLE())
                .entrySet()
                .stream()
                .filter(type -> !values.isEmpty() && values.stream().allMatch(type.getKey()::isInstance))
                .map(Map.Entry::getValue)
                .findAny()
                .orElse(DataTypes.STRING());
    }
}
