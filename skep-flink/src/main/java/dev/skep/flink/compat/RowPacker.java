package dev.skep.flink.compat;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Packs rows of one type in Flink's binary form, in which rows are compared and hashed by their bytes. For one thread. */
public final class RowPacker implements Serializable {
    private static final long serialVersionUID = 1L;

    private final RowDataSerializer serializer;

    public RowPacker(RowType type) {
        this.serializer = new RowDataSerializer(type);
    }

    /** The result is valid until the next call. A row that is already packed is returned as it is. */
    public RowData pack(RowData row) {
        return binary(row);
    }

    /** A packed row in memory of its own. */
    public RowData copy(RowData row) {
        return binary(row).copy();
    }

    /** How many bytes the row takes when it is packed. */
    public int sizeOf(RowData row) {
        return binary(row).getSizeInBytes();
    }

    public byte[] bytesOf(RowData row) {
        BinaryRowData packed = binary(row);
        return BinarySegmentUtils.copyToBytes(packed.getSegments(), packed.getOffset(), packed.getSizeInBytes());
    }

    BinaryRowData binary(RowData row) {
        return serializer.toBinaryRow(row);
    }

    int fieldCount() {
        return serializer.getArity();
    }
}
