package dev.skep.server.hive;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hive.service.rpc.thrift.TBinaryColumn;
import org.apache.hive.service.rpc.thrift.TBoolColumn;
import org.apache.hive.service.rpc.thrift.TByteColumn;
import org.apache.hive.service.rpc.thrift.TCLIServiceConstants;
import org.apache.hive.service.rpc.thrift.TColumn;
import org.apache.hive.service.rpc.thrift.TColumnDesc;
import org.apache.hive.service.rpc.thrift.TDoubleColumn;
import org.apache.hive.service.rpc.thrift.TI16Column;
import org.apache.hive.service.rpc.thrift.TI32Column;
import org.apache.hive.service.rpc.thrift.TI64Column;
import org.apache.hive.service.rpc.thrift.TPrimitiveTypeEntry;
import org.apache.hive.service.rpc.thrift.TStringColumn;
import org.apache.hive.service.rpc.thrift.TTypeDesc;
import org.apache.hive.service.rpc.thrift.TTypeEntry;
import org.apache.hive.service.rpc.thrift.TTypeQualifierValue;
import org.apache.hive.service.rpc.thrift.TTypeQualifiers;
import org.jspecify.annotations.Nullable;

/**
 * A column as a client is told of it.
 *
 * @param length the precision of a DECIMAL, or the length of a CHAR or a VARCHAR
 */
record WireColumn(String name, WireType type, int length, int scale) {
    private static final Pattern PARAMETERS = Pattern.compile("\\w+\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
    private static final int DEFAULT_PRECISION = 10;

    WireColumn(String name, WireType type) {
        this(name, type, 0, 0);
    }

    /** @param spelling the type as the metastore has it */
    static WireColumn of(String name, String spelling) {
        WireType type = WireType.named(spelling);
        Matcher parameters = PARAMETERS.matcher(spelling);
        return parameters.matches()
                ? new WireColumn(
                        name, type, Integer.parseInt(parameters.group(1)), NumberUtils.toInt(parameters.group(2)))
                : new WireColumn(name, type, type == WireType.DECIMAL ? DEFAULT_PRECISION : 0, 0);
    }

    /** JDBC's COLUMN_SIZE. */
    @Nullable
    Integer size() {
        return switch (type) {
            case DECIMAL, CHAR, VARCHAR -> Integer.valueOf(length);
            case STRING, BINARY -> Integer.MAX_VALUE;
            case DATE -> 10;
            case TIMESTAMP -> 29;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> 31;
            default -> type.mostDigits();
        };
    }

    /** JDBC's DECIMAL_DIGITS. */
    @Nullable
    Integer fractionDigits() {
        return switch (type) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DECIMAL -> Integer.valueOf(scale);
            case FLOAT, DOUBLE -> type.mostDigits();
            case TIMESTAMP -> 9;
            default -> null;
        };
    }

    /** As in HiveServer2, a nested type is described by its kind alone. */
    TColumnDesc describe(int position) {
        TPrimitiveTypeEntry entry = new TPrimitiveTypeEntry(type.id());
        if (type == WireType.DECIMAL) {
            entry.setTypeQualifiers(new TTypeQualifiers(Map.of(
                    TCLIServiceConstants.PRECISION,
                    TTypeQualifierValue.i32Value(length),
                    TCLIServiceConstants.SCALE,
                    TTypeQualifierValue.i32Value(scale))));
        } else if (type == WireType.CHAR || type == WireType.VARCHAR) {
            entry.setTypeQualifiers(new TTypeQualifiers(
                    Map.of(TCLIServiceConstants.CHARACTER_MAXIMUM_LENGTH, TTypeQualifierValue.i32Value(length))));
        }
        return new TColumnDesc(name, new TTypeDesc(List.of(TTypeEntry.primitiveEntry(entry))), position);
    }

    /** One page of its values. A null is a bit in a mask, and any value in the list. */
    TColumn page(List<@Nullable Object> values) {
        BitSet mask = new BitSet();
        for (int row = 0; row < values.size(); row++) {
            mask.set(row, values.get(row) == null);
        }
        ByteBuffer nulls = ByteBuffer.wrap(Arrays.copyOf(mask.toByteArray(), (values.size() + 7) / 8));
        return switch (type) {
            case BOOLEAN -> TColumn.boolVal(new TBoolColumn(filled(values, Boolean.class::cast, false), nulls));
            case TINYINT -> TColumn.byteVal(new TByteColumn(filled(values, Byte.class::cast, (byte) 0), nulls));
            case SMALLINT ->
                TColumn.i16Val(
                        new TI16Column(filled(values, value -> ((Number) value).shortValue(), (short) 0), nulls));
            case INT -> TColumn.i32Val(new TI32Column(filled(values, Integer.class::cast, 0), nulls));
            case BIGINT -> TColumn.i64Val(new TI64Column(filled(values, Long.class::cast, 0L), nulls));
            // By its digits, so that 0.1 does not arrive as 0.10000000149.
            case FLOAT ->
                TColumn.doubleVal(
                        new TDoubleColumn(filled(values, value -> Double.valueOf(value.toString()), 0.0), nulls));
            case DOUBLE -> TColumn.doubleVal(new TDoubleColumn(filled(values, Double.class::cast, 0.0), nulls));
            case BINARY ->
                TColumn.binaryVal(new TBinaryColumn(
                        filled(values, value -> ByteBuffer.wrap((byte[]) value), ByteBuffer.allocate(0)), nulls));
            default -> TColumn.stringVal(new TStringColumn(filled(values, String.class::cast, ""), nulls));
        };
    }

    private static <T> List<T> filled(List<@Nullable Object> values, Function<Object, T> converter, T forNull) {
        List<T> filled = new ArrayList<>(values.size());
        for (Object value : values) {
            filled.add(value == null ? forNull : converter.apply(value));
        }
        return filled;
    }
}
