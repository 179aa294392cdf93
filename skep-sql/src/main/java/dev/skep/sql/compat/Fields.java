package dev.skep.sql.compat;

import dev.skep.ops.sql.Field;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Describes a query's columns to the operations, which know nothing of Flink's types. */
public final class Fields {
    private static final int FLOAT_DIGITS = 5;
    private static final int DOUBLE_DIGITS = 9;

    private Fields() {}

    public static Field of(Column column) {
        LogicalType type = column.getDataType().getLogicalType().copy(true);
        Field.Kind kind = type.is(LogicalTypeFamily.NUMERIC)
                ? Field.Kind.NUMBER
                : type.is(LogicalTypeRoot.VARCHAR)
                        ? Field.Kind.TEXT
                        : type.is(LogicalTypeRoot.CHAR) ? Field.Kind.PADDED_TEXT : Field.Kind.OTHER;
        // A nested value is held to the strictest of its numbers.
        int digits = LogicalTypeChecks.hasNested(type, part -> part.is(LogicalTypeFamily.EXACT_NUMERIC))
                ? 0
                : has(type, LogicalTypeRoot.DOUBLE)
                        ? DOUBLE_DIGITS
                        : has(type, LogicalTypeRoot.FLOAT) ? FLOAT_DIGITS : 0;
        return new Field(column.getName(), type.asSerializableString(), kind, digits);
    }

    private static boolean has(LogicalType type, LogicalTypeRoot root) {
        return LogicalTypeChecks.hasNested(type, part -> part.is(root));
    }
}
