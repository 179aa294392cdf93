package dev.skep.flink.data;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.TextVectors;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * Puts one of Flink's values into a vector, which may go on to refer to its memory. A value that would not come back
 * the same is an error.
 */
@FunctionalInterface
public interface VectorWriter {
    void set(ColumnVector vector, int row, Object value);

    default void write(ColumnVector vector, int row, @Nullable Object value) {
        if (value == null) {
            vector.noNulls = false;
            vector.isNull[row] = true;
        } else {
            vector.isNull[row] = false;
            set(vector, row, value);
        }
    }

    /** The column's name is for messages. */
    static VectorWriter of(String column, TypeDescription type, LogicalType flinkType) {
        return switch (type.getCategory()) {
            case BOOLEAN -> (vector, row, value) -> ((LongColumnVector) vector).vector[row] = (Boolean) value ? 1 : 0;
            case BYTE, SHORT, INT, LONG, DATE ->
                (vector, row, value) -> ((LongColumnVector) vector).vector[row] = ((Number) value).longValue();
            case FLOAT, DOUBLE ->
                (vector, row, value) -> ((DoubleColumnVector) vector).vector[row] = ((Number) value).doubleValue();
            case STRING -> (vector, row, value) -> TextVectors.set((BytesColumnVector) vector, row, (StringData) value);
            case CHAR, VARCHAR ->
                (vector, row, value) -> setBytes(vector, row, TextLengths.fit(column, type, (StringData) value));
            case BINARY -> (vector, row, value) -> setBytes(vector, row, (byte[]) value);
            case DECIMAL ->
                type.getPrecision() <= TypeDescription.MAX_DECIMAL64_PRECISION
                        ? (vector, row, value) ->
                                ((Decimal64ColumnVector) vector).vector[row] = ((DecimalData) value).toUnscaledLong()
                        : (vector, row, value) -> ((DecimalColumnVector) vector)
                                .set(row, HiveDecimal.create(((DecimalData) value).toBigDecimal()));
            case TIMESTAMP -> (vector, row, value) -> setTimestamp(column, vector, row, (TimestampData) value);
            case LIST -> list(column, type, flinkType);
            case MAP -> map(column, type, flinkType);
            case STRUCT -> struct(column, type, flinkType);
            default -> throw VectorReader.unsupported(column, type);
        };
    }

    private static void setBytes(ColumnVector vector, int row, byte[] bytes) {
        ((BytesColumnVector) vector).setRef(row, bytes, 0, bytes.length);
    }

    private static void setTimestamp(String column, ColumnVector vector, int row, TimestampData value) {
        long millis = value.getMillisecond();
        if (millis < 0 && millis > -1000) {
            throw new SkepException(
                            ErrorCode.VALUE_DOES_NOT_FIT,
                            "ORC cannot store the timestamp %s of %s".formatted(value, column),
                            "A fraction of the last second of 1969 would be read back one second later.")
                    .withAdvice("Round it to a whole second.");
        }
        TimestampColumnVector timestamps = (TimestampColumnVector) vector;
        timestamps.time[row] = millis;
        timestamps.nanos[row] = Math.floorMod(millis, 1000) * 1_000_000 + value.getNanoOfMillisecond();
    }

    private static VectorWriter list(String column, TypeDescription type, LogicalType flinkType) {
        Elements elements = new Elements(column, type, flinkType, 0);
        return (vector, row, value) -> {
            ListColumnVector list = (ListColumnVector) vector;
            ArrayData array = (ArrayData) value;
            elements.write(list.child, reserve(list, row, array.size()), array);
        };
    }

    private static VectorWriter map(String column, TypeDescription type, LogicalType flinkType) {
        Elements keys = new Elements(column, type, flinkType, 0);
        Elements values = new Elements(column, type, flinkType, 1);
        return (vector, row, value) -> {
            MapColumnVector map = (MapColumnVector) vector;
            MapData entries = (MapData) value;
            int first = reserve(map, row, entries.size());
            keys.write(map.keys, first, entries.keyArray());
            values.write(map.values, first, entries.valueArray());
        };
    }

    private static int reserve(MultiValuedColumnVector vector, int row, int size) {
        int first = vector.childCount;
        vector.offsets[row] = first;
        vector.lengths[row] = size;
        vector.childCount += size;
        return first;
    }

    /** Writes the fields of a row to the vectors of a struct, and ignores any further fields. */
    static VectorWriter struct(String column, TypeDescription type, LogicalType flinkType) {
        List<LogicalType> types = flinkType.getChildren();
        int count = type.getChildren().size();
        RowData.FieldGetter[] getters = IntStream.range(0, count)
                .mapToObj(i -> RowData.createFieldGetter(types.get(i).copy(true), i))
                .toArray(RowData.FieldGetter[]::new);
        VectorWriter[] writers = IntStream.range(0, count)
                .mapToObj(i -> of(
                        column + "." + type.getFieldNames().get(i),
                        type.getChildren().get(i),
                        types.get(i)))
                .toArray(VectorWriter[]::new);
        return (vector, row, value) -> {
            ColumnVector[] fields = ((StructColumnVector) vector).fields;
            for (int i = 0; i < count; i++) {
                writers[i].write(fields[i], row, getters[i].getFieldOrNull((RowData) value));
            }
        };
    }

    /** The elements of an array, or the keys or values of a map. */
    final class Elements {
        private final ArrayData.ElementGetter getter;
        private final VectorWriter writer;

        private Elements(String column, TypeDescription parent, LogicalType flinkParent, int child) {
            LogicalType type = flinkParent.getChildren().get(child);
            getter = ArrayData.createElementGetter(type.copy(true));
            writer = of(column, parent.getChildren().get(child), type);
        }

        private void write(ColumnVector vector, int first, ArrayData array) {
            int end = first + array.size();
            if (end > vector.isNull.length) {
                vector.ensureSize(Math.max(end, 2 * vector.isNull.length), true);
            }
            for (int i = 0; i < array.size(); i++) {
                writer.write(vector, first + i, getter.getElementOrNull(array, i));
            }
        }
    }
}
