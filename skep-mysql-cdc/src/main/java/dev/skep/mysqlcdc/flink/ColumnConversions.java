package dev.skep.mysqlcdc.flink;

import dev.skep.mysqlcdc.binlog.Doubles;
import dev.skep.mysqlcdc.capture.Layout;
import dev.skep.mysqlcdc.schema.Charsets;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** From MySQL's values to Flink's. A conversion gives the same value, or throws. */
final class ColumnConversions {
    interface Conversion {
        @Nullable
        Object apply(Object value) throws CharacterCodingException;
    }

    private interface ToNumber {
        BigDecimal apply(Object value) throws CharacterCodingException;
    }

    private ColumnConversions() {}

    /** Null if the types are of different kinds. */
    static @Nullable Conversion between(ColumnType from, LogicalType to, ZoneId zone, Layout layout) {
        return switch (to.getTypeRoot()) {
            case CHAR, VARCHAR -> toText(from, zone, layout);
            case BINARY, VARBINARY -> toBytes(from);
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, FLOAT, DOUBLE -> toNumber(from, to, layout);
            case ARRAY ->
                from.kind() == Kind.SET && ((ArrayType) to).getElementType().is(LogicalTypeFamily.CHARACTER_STRING)
                        ? value -> new GenericArrayData(members(from, value).stream()
                                .map(StringData::fromString)
                                .toArray())
                        : null;
            default -> TimeConversions.between(from, to, zone);
        };
    }

    /** The type to declare. */
    static String holdingAll(ColumnType type, boolean undecodable) {
        int bytes = type.size() + (type.unsigned() ? 1 : 0);
        return switch (type.kind()) {
            case INTEGER ->
                bytes == 1
                        ? "TINYINT"
                        : bytes == 2 ? "SMALLINT" : bytes <= 4 ? "INT" : bytes <= 8 ? "BIGINT" : "DECIMAL(20, 0)";
            case YEAR -> "INT";
            case DECIMAL -> type.size() > 38 ? "STRING" : "DECIMAL(" + type.size() + ", " + type.scale() + ")";
            case FLOAT, DOUBLE -> type.kind().name();
            case BIT, BINARY, VARBINARY, BLOB, GEOMETRY -> "BYTES";
            case CHAR, VARCHAR, TEXT ->
                undecodable || !Charsets.isKnown(type.encoding().charset()) ? "BYTES" : "STRING";
            case ENUM, SET, JSON -> "STRING";
            case DATE -> "DATE (or STRING, for dates that no calendar has)";
            case DATETIME -> "TIMESTAMP(" + type.scale() + ") (or STRING, for dates that no calendar has)";
            case TIMESTAMP -> "TIMESTAMP_LTZ(" + type.scale() + ")";
            case TIME -> "STRING";
        };
    }

    private static @Nullable Conversion toText(ColumnType from, ZoneId zone, Layout layout) {
        String charset = from.encoding().charset();
        return switch (from.kind()) {
            case CHAR, VARCHAR, TEXT ->
                Charsets.isUtf8(charset)
                        ? value -> StringData.fromBytes((byte[]) value)
                        : Charsets.isKnown(charset)
                                ? value -> StringData.fromString(layout.decode((byte[]) value, charset))
                                : null;
            case BINARY, VARBINARY, BLOB -> value -> StringData.fromString(Charsets.decode((byte[]) value, "utf8mb4"));
            case GEOMETRY -> value -> StringData.fromString(GeoJson.of((byte[]) value));
            case ENUM -> value -> StringData.fromString((Long) value == 0 ? "" : member(from, (Long) value - 1));
            case SET -> value -> StringData.fromString(String.join(",", members(from, value)));
            case DECIMAL -> value -> StringData.fromString(((BigDecimal) value).toPlainString());
            case FLOAT, DOUBLE -> value -> StringData.fromString(Doubles.text(digits(from, (Double) value)));
            case TIMESTAMP -> value -> StringData.fromString(TimeConversions.textIn(zone, (String) value));
            case INTEGER, YEAR, BIT, JSON, DATE, DATETIME, TIME -> value -> StringData.fromString(value.toString());
        };
    }

    private static String member(ColumnType type, long index) {
        if (index >= type.members().size() || type.members().get((int) index).equals(ColumnType.UNKNOWN_MEMBER)) {
            throw new NoSuchElementException("member number " + (index + 1));
        }
        return type.members().get((int) index);
    }

    private static List<String> members(ColumnType type, Object value) {
        long bits = ((Number) value).longValue();
        return IntStream.range(0, Long.SIZE)
                .filter(bit -> (bits >>> bit & 1) != 0)
                .mapToObj(bit -> member(type, bit))
                .toList();
    }

    private static @Nullable Conversion toBytes(ColumnType from) {
        if (from.kind() == Kind.BIT) {
            return value -> Arrays.copyOfRange(
                    ByteBuffer.allocate(Long.BYTES)
                            .putLong(((Number) value).longValue())
                            .array(),
                    Long.BYTES - (from.size() + 7) / 8,
                    Long.BYTES);
        }
        if (from.kind() == Kind.JSON) {
            return value -> ((String) value).getBytes(StandardCharsets.UTF_8);
        }
        return from.isText() || from.isBytes() || from.kind() == Kind.GEOMETRY ? value -> value : null;
    }

    private static BigDecimal digits(ColumnType from, double value) {
        return from.kind() == Kind.FLOAT
                ? new BigDecimal(Float.toString((float) value)).stripTrailingZeros()
                : Doubles.shortest(value);
    }

    private static @Nullable Conversion toNumber(ColumnType from, LogicalType to, Layout layout) {
        ToNumber number =
                switch (from.kind()) {
                    case INTEGER, YEAR, BIT, DECIMAL ->
                        value -> value instanceof Long small ? BigDecimal.valueOf(small) : (BigDecimal) value;
                    case FLOAT, DOUBLE -> value -> digits(from, (Double) value);
                    case CHAR, VARCHAR, TEXT ->
                        value -> spelledNumber(
                                layout.decode((byte[]) value, from.encoding().charset()));
                    default -> null;
                };
        if (number == null) {
            return null;
        }
        boolean floating = from.kind() == Kind.FLOAT || from.kind() == Kind.DOUBLE;
        return switch (to.getTypeRoot()) {
            case BOOLEAN ->
                value -> {
                    byte digit = number.apply(value).byteValueExact();
                    requireExact(digit == 0 || digit == 1);
                    return digit == 1;
                };
            case TINYINT -> value -> number.apply(value).byteValueExact();
            case SMALLINT -> value -> number.apply(value).shortValueExact();
            case INTEGER -> value -> number.apply(value).intValueExact();
            case BIGINT ->
                value -> value instanceof Long ? value : number.apply(value).longValueExact();
            case DOUBLE -> value -> floating ? value : toDouble(number.apply(value));
            case FLOAT ->
                value -> from.kind() == Kind.FLOAT ? ((Double) value).floatValue() : toFloat(number.apply(value));
            default -> value -> toDecimal(number.apply(value), (DecimalType) to);
        };
    }

    /** Only a number's own spelling counts, or the keys "7" and "007" would become one. */
    private static BigDecimal spelledNumber(String text) {
        requireExact(text.matches("-?(0|[1-9][0-9]*)(\\.[0-9]+)?"));
        return new BigDecimal(text);
    }

    private static double toDouble(BigDecimal number) {
        double value = number.doubleValue();
        requireExact(Double.isFinite(value) && Doubles.shortest(value).compareTo(number) == 0);
        return value;
    }

    private static float toFloat(BigDecimal number) {
        float value = number.floatValue();
        requireExact(Float.isFinite(value)
                && (new BigDecimal(Float.toString(value)).compareTo(number) == 0
                        || Doubles.shortest(value).compareTo(number) == 0));
        return value;
    }

    private static DecimalData toDecimal(BigDecimal number, DecimalType type) {
        DecimalData decimal = DecimalData.fromBigDecimal(
                number.setScale(type.getScale(), RoundingMode.UNNECESSARY), type.getPrecision(), type.getScale());
        if (decimal == null) {
            throw new ArithmeticException("it has too many digits");
        }
        return decimal;
    }

    static void requireExact(boolean exact) {
        if (!exact) {
            throw new ArithmeticException("the value would change");
        }
    }
}
