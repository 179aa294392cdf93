package dev.skep.server.hive;

import dev.skep.hiveql.tree.Type;
import dev.skep.sql.result.ResultHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Gives a result's columns and rows Hive's types. An updating result begins with the column {@code op}, as in the shell. */
final class WireRows {
    private static final int LONGEST_CHAR = 255;
    private static final int LONGEST_VARCHAR = 65_535;

    private final boolean updating;
    private final WireValues values;
    private final List<LogicalType> types = new ArrayList<>();
    private final List<WireColumn> columns = new ArrayList<>();

    WireRows(ResultHeader header) {
        this.updating = header.updating();
        this.values = new WireValues(header.zone());
        if (updating) {
            String op = "op";
            while (header.schema().getColumnNames().contains(op)) {
                op = "_" + op;
            }
            columns.add(new WireColumn(op, WireType.STRING));
        }
        for (Column column : header.schema().getColumns()) {
            LogicalType held = column.getDataType().getLogicalType();
            LogicalType type = header.hiveTypes().isEmpty()
                    ? held
                    : declared(held, header.hiveTypes().get(types.size()));
            types.add(type);
            columns.add(columnOf(column.getName(), type));
        }
    }

    /** Puts back the types that Flink holds as strings. Their values have the same form. */
    private static LogicalType declared(LogicalType held, Type hive) {
        if (held instanceof ArrayType array && hive instanceof Type.ArrayOf list) {
            return new ArrayType(declared(array.getElementType(), list.element()));
        }
        if (held instanceof MapType map && hive instanceof Type.MapOf entries) {
            return new MapType(
                    declared(map.getKeyType(), entries.key()), declared(map.getValueType(), entries.value()));
        }
        if (held instanceof RowType row && hive instanceof Type.Struct struct) {
            return new RowType(IntStream.range(0, row.getFieldCount())
                    .mapToObj(index -> new RowType.RowField(
                            struct.fields().get(index).name().toLowerCase(Locale.ROOT),
                            declared(
                                    row.getTypeAt(index),
                                    struct.fields().get(index).type())))
                    .toList());
        }
        if (hive instanceof Type.Char text) {
            return new CharType(text.length());
        }
        if (hive instanceof Type.Varchar text) {
            return new VarCharType(text.length());
        }
        return hive == Type.Simple.STRING ? VarCharType.STRING_TYPE : hive == Type.Simple.VOID ? new NullType() : held;
    }

    private static WireColumn columnOf(String name, LogicalType type) {
        if (type instanceof DecimalType decimal) {
            return new WireColumn(name, WireType.DECIMAL, decimal.getPrecision(), decimal.getScale());
        }
        if (type instanceof CharType text && text.getLength() > 0 && text.getLength() <= LONGEST_CHAR) {
            return new WireColumn(name, WireType.CHAR, text.getLength(), 0);
        }
        if (type instanceof VarCharType text && text.getLength() > 0 && text.getLength() <= LONGEST_VARCHAR) {
            return new WireColumn(name, WireType.VARCHAR, text.getLength(), 0);
        }
        return new WireColumn(
                name,
                switch (type.getTypeRoot()) {
                    case NULL -> WireType.VOID;
                    case BOOLEAN -> WireType.BOOLEAN;
                    case TINYINT -> WireType.TINYINT;
                    case SMALLINT -> WireType.SMALLINT;
                    case INTEGER -> WireType.INT;
                    case BIGINT -> WireType.BIGINT;
                    case FLOAT -> WireType.FLOAT;
                    case DOUBLE -> WireType.DOUBLE;
                    case BINARY, VARBINARY -> WireType.BINARY;
                    case DATE -> WireType.DATE;
                    // PyHive does not know Hive's zoned type, and JDBC's getTimestamp refuses it.
                    case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> WireType.TIMESTAMP;
                    case INTERVAL_YEAR_MONTH -> WireType.INTERVAL_YEAR_MONTH;
                    case INTERVAL_DAY_TIME -> WireType.INTERVAL_DAY_TIME;
                    case ARRAY -> WireType.ARRAY;
                    case MAP, MULTISET -> WireType.MAP;
                    case ROW, STRUCTURED_TYPE -> WireType.STRUCT;
                    default -> WireType.STRING;
                });
    }

    List<WireColumn> columns() {
        return columns;
    }

    List<@Nullable Object> valuesOf(RowData row) {
        List<@Nullable Object> cells = new ArrayList<>(columns.size());
        if (updating) {
            cells.add(row.getRowKind().shortString());
        } else if (row.getRowKind() != RowKind.INSERT) {
            throw new IllegalStateException("A result that only adds rows has one of the kind " + row.getRowKind());
        }
        for (int index = 0; index < types.size(); index++) {
            cells.add(values.cell(row, index, types.get(index)));
        }
        return cells;
    }
}
