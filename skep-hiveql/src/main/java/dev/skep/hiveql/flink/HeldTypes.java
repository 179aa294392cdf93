package dev.skep.hiveql.flink;

import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.tree.Type.Simple;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Types;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Converts between Hive's types and the types of Flink's that hold their values. */
public final class HeldTypes {
    private HeldTypes() {}

    /**
     * The nearest of Hive's types.
     *
     * @throws Misuse if Hive has no such type
     */
    public static Type toHive(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT, SMALLINT, BIGINT, FLOAT, DOUBLE, DATE ->
                Simple.valueOf(type.getTypeRoot().name());
            case INTEGER -> Simple.INT;
            case NULL -> Simple.VOID;
            case CHAR -> new Type.Char(((CharType) type).getLength());
            case VARCHAR ->
                ((VarCharType) type).getLength() > Character.MAX_VALUE
                        ? Simple.STRING
                        : new Type.Varchar(((VarCharType) type).getLength());
            case BINARY, VARBINARY -> Simple.BINARY;
            case DECIMAL -> new Type.Decimal(((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Simple.TIMESTAMP;
            case ARRAY -> new Type.ArrayOf(toHive(((ArrayType) type).getElementType()));
            case MAP -> new Type.MapOf(toHive(((MapType) type).getKeyType()), toHive(((MapType) type).getValueType()));
            case ROW ->
                new Type.Struct(((RowType) type)
                        .getFields().stream()
                                .map(field -> new Type.Field(field.getName(), toHive(field.getType())))
                                .toList());
            default -> throw new Misuse("Hive has no type like " + type.asSummaryString());
        };
    }

    /** Nullable throughout, and with Flink's internal classes for values. */
    public static DataType toFlink(Type type) {
        return external(Types.held(type)).toInternal();
    }

    private static DataType external(Type type) {
        if (type instanceof Type.Decimal decimal) {
            return DataTypes.DECIMAL(decimal.precision(), decimal.scale());
        }
        if (type instanceof Type.ArrayOf array) {
            return DataTypes.ARRAY(external(array.element()));
        }
        if (type instanceof Type.MapOf map) {
            return DataTypes.MAP(external(map.key()), external(map.value()));
        }
        if (type instanceof Type.Struct struct) {
            return DataTypes.ROW(struct.fields().stream()
                    .map(field -> DataTypes.FIELD(field.name(), external(field.type())))
                    .toList());
        }
        return switch ((Simple) type) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case TINYINT -> DataTypes.TINYINT();
            case SMALLINT -> DataTypes.SMALLINT();
            case INT -> DataTypes.INT();
            case BIGINT -> DataTypes.BIGINT();
            case FLOAT -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> DataTypes.TIMESTAMP(9);
            case BINARY -> DataTypes.BYTES();
            case STRING, VOID -> DataTypes.STRING();
        };
    }
}
