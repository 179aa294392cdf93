package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.TableName;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Writes Flink's types as Hive names them. */
final class HiveTypeNames {
    private static final int MAX_CHAR = 255;
    private static final int MAX_VARCHAR = 65_535;

    private final TableName table;
    private final String column;

    HiveTypeNames(TableName table, String column) {
        this.table = table;
        this.column = column;
    }

    String of(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> "boolean";
            case TINYINT -> "tinyint";
            case SMALLINT -> "smallint";
            case INTEGER -> "int";
            case BIGINT -> "bigint";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case DATE -> "date";
            case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp";
            case DECIMAL ->
                "decimal(" + ((DecimalType) type).getPrecision() + "," + ((DecimalType) type).getScale() + ")";
            case CHAR -> text(type, "char", ((CharType) type).getLength(), MAX_CHAR);
            case VARCHAR -> {
                int length = ((VarCharType) type).getLength();
                yield length == VarCharType.MAX_LENGTH ? "string" : text(type, "varchar", length, MAX_VARCHAR);
            }
            case BINARY, VARBINARY -> {
                if (!type.copy(true).equals(DataTypes.BYTES().getLogicalType())) {
                    throw unsupported(type, "Hive's binary values have no length. Use BYTES.");
                }
                yield "binary";
            }
            case ARRAY -> "array<" + of(((ArrayType) type).getElementType()) + ">";
            case MAP -> map((MapType) type);
            case ROW -> struct((RowType) type);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE, TIMESTAMP_WITH_TIME_ZONE -> throw unsupported(type, "Use TIMESTAMP.");
            default -> throw unsupported(type, "Store the value in another type, such as STRING.");
        };
    }

    private String text(LogicalType type, String name, int length, int limit) {
        if (length < 1 || length > limit) {
            throw unsupported(type, "Hive's " + name + " holds 1 to " + limit + " characters. Use STRING.");
        }
        return name + "(" + length + ")";
    }

    private String map(MapType type) {
        if (type.getKeyType().is(LogicalTypeFamily.CONSTRUCTED)) {
            throw unsupported(type, "The keys of Hive's maps are primitive.");
        }
        return "map<" + of(type.getKeyType()) + "," + of(type.getValueType()) + ">";
    }

    private String struct(RowType type) {
        if (type.getFieldCount() == 0) {
            throw unsupported(type, "Hive's structs have at least one field.");
        }
        Set<String> seen = new HashSet<>();
        StringJoiner fields = new StringJoiner(",", "struct<", ">");
        for (RowType.RowField field : type.getFields()) {
            String name = field.getName();
            if (!name.chars().allMatch(c -> Character.isLetterOrDigit(c) || "_$ ".indexOf(c) >= 0)) {
                throw unsupported(type, "Hive cannot store the field name `" + name + "`. Use letters, digits and _.");
            }
            if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                throw unsupported(type, "Hive ignores case, so it would see the field `" + name + "` twice.");
            }
            fields.add(name + ":" + of(field.getType()));
        }
        return fields.toString();
    }

    private SkepException unsupported(LogicalType type, String advice) {
        return new SkepException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "the Hive table %s cannot hold %s in column `%s`"
                                .formatted(table, type.asSummaryString(), column))
                .withAdvice(advice);
    }
}
