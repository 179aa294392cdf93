package dev.skep.flink.source;

import dev.skep.core.read.LiveRows;
import dev.skep.flink.data.VectorReader;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Shows one row of a batch of vectors, and makes a value only when it is asked for. It moves on to the next row, as
 * Flink allows a source's rows to: an operator that keeps one copies it.
 */
final class VectorRow implements RowData {
    private static final StringData EMPTY_TEXT = StringData.fromBytes(new byte[0]);

    private final List<Integer> columns;
    private final VectorReader[] readers;

    /** Null for a field that no file holds. */
    private final @Nullable ColumnVector[] vectors;

    private final RowData constants;
    private int position;
    private RowKind kind = RowKind.INSERT;

    /**
     * @param columns each field's position in the table
     * @param readers by position in the table
     * @param constants a row of this type that has the partition's values
     */
    VectorRow(List<Integer> columns, VectorReader[] readers, RowData constants) {
        this.columns = columns;
        this.readers = readers;
        this.vectors = new ColumnVector[columns.size()];
        this.constants = constants;
    }

    void show(LiveRows batch) {
        for (int field = 0; field < vectors.length; field++) {
            int column = columns.get(field);
            vectors[field] = column < readers.length ? batch.column(column) : null;
        }
    }

    RowData at(int row) {
        position = row;
        kind = RowKind.INSERT;
        return this;
    }

    private int in(ColumnVector vector) {
        return vector.isRepeating ? 0 : position;
    }

    private Object read(int field) {
        return Objects.requireNonNull(
                readers[columns.get(field)].read(Objects.requireNonNull(vectors[field]), position));
    }

    @Override
    public int getArity() {
        return vectors.length;
    }

    @Override
    public RowKind getRowKind() {
        return kind;
    }

    @Override
    public void setRowKind(RowKind newKind) {
        kind = newKind;
    }

    @Override
    public boolean isNullAt(int field) {
        ColumnVector vector = vectors[field];
        if (vector == null) {
            return constants.isNullAt(field);
        }
        // A long decimal with more digits than its type has is NULL too.
        return (!vector.noNulls && vector.isNull[in(vector)])
                || (vector instanceof DecimalColumnVector
                        && readers[columns.get(field)].read(vector, position) == null);
    }

    @Override
    public boolean getBoolean(int field) {
        return vectors[field] instanceof LongColumnVector numbers
                ? numbers.vector[in(numbers)] != 0
                : constants.getBoolean(field);
    }

    @Override
    public byte getByte(int field) {
        return vectors[field] instanceof LongColumnVector numbers
                ? (byte) numbers.vector[in(numbers)]
                : constants.getByte(field);
    }

    @Override
    public short getShort(int field) {
        return vectors[field] instanceof LongColumnVector numbers
                ? (short) numbers.vector[in(numbers)]
                : constants.getShort(field);
    }

    @Override
    public int getInt(int field) {
        return vectors[field] instanceof LongColumnVector numbers
                ? (int) numbers.vector[in(numbers)]
                : constants.getInt(field);
    }

    @Override
    public long getLong(int field) {
        return vectors[field] instanceof LongColumnVector numbers
                ? numbers.vector[in(numbers)]
                : constants.getLong(field);
    }

    @Override
    public float getFloat(int field) {
        return vectors[field] instanceof DoubleColumnVector numbers
                ? (float) numbers.vector[in(numbers)]
                : constants.getFloat(field);
    }

    @Override
    public double getDouble(int field) {
        return vectors[field] instanceof DoubleColumnVector numbers
                ? numbers.vector[in(numbers)]
                : constants.getDouble(field);
    }

    @Override
    public StringData getString(int field) {
        if (!(vectors[field] instanceof BytesColumnVector texts)) {
            return constants.getString(field);
        }
        int at = in(texts);
        return texts.length[at] == 0
                ? EMPTY_TEXT
                : StringData.fromBytes(texts.vector[at], texts.start[at], texts.length[at]);
    }

    @Override
    public DecimalData getDecimal(int field, int precision, int scale) {
        if (vectors[field] instanceof Decimal64ColumnVector decimals) {
            return DecimalData.fromUnscaledLong(decimals.vector[in(decimals)], precision, scale);
        }
        return vectors[field] == null ? constants.getDecimal(field, precision, scale) : (DecimalData) read(field);
    }

    @Override
    public TimestampData getTimestamp(int field, int precision) {
        return vectors[field] == null ? constants.getTimestamp(field, precision) : (TimestampData) read(field);
    }

    @Override
    public byte[] getBinary(int field) {
        return vectors[field] == null ? constants.getBinary(field) : (byte[]) read(field);
    }

    @Override
    public ArrayData getArray(int field) {
        return (ArrayData) read(field);
    }

    @Override
    public MapData getMap(int field) {
        return (MapData) read(field);
    }

    @Override
    public RowData getRow(int field, int fields) {
        return (RowData) read(field);
    }

    @Override
    public <T> RawValueData<T> getRawValue(int field) {
        throw new UnsupportedOperationException("Hive has no raw type");
    }

    @Override
    public Variant getVariant(int field) {
        throw new UnsupportedOperationException("Hive has no variant type");
    }
}
