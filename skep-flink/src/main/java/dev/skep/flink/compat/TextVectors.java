package dev.skep.flink.compat;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;

/** Hands Flink's strings to ORC. */
public final class TextVectors {
    private TextVectors() {}

    /** Copies nothing if the string lies on the heap in one piece. The vector then points into the row's memory. */
    public static void set(BytesColumnVector vector, int row, StringData value) {
        BinaryStringData text = (BinaryStringData) value;
        MemorySegment[] segments = text.getSegments();
        if (segments.length == 1 && !segments[0].isOffHeap()) {
            vector.setRef(row, segments[0].getArray(), text.getOffset(), text.getSizeInBytes());
        } else {
            byte[] bytes = text.toBytes();
            vector.setRef(row, bytes, 0, bytes.length);
        }
    }
}
