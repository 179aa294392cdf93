package dev.skep.flink.compat;

import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;

/** Questions about a type, whichever of its family it is. Each throws if the type has no such property. */
public final class LogicalTypes {
    private LogicalTypes() {}

    public static int length(LogicalType type) {
        return LogicalTypeChecks.getLength(type);
    }

    public static int precision(LogicalType type) {
        return LogicalTypeChecks.getPrecision(type);
    }

    public static int scale(LogicalType type) {
        return LogicalTypeChecks.getScale(type);
    }

    public static DataType toDataType(LogicalType type) {
        return TypeConversions.fromLogicalToDataType(type);
    }

    /** Whether its values are rows. */
    public static boolean isComposite(LogicalType type) {
        return LogicalTypeChecks.isCompositeType(type);
    }

    /** Whether the type, or one that is nested in it, is of the family. */
    public static boolean contains(LogicalType type, LogicalTypeFamily family) {
        return LogicalTypeChecks.hasNested(type, part -> part.is(family));
    }
}
