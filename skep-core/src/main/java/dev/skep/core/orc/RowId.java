package dev.skep.core.orc;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.layout.BucketFiles;
import java.nio.ByteBuffer;
import java.util.Comparator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;

/** Hive's ROW__ID. It stays with a row through every compaction but a rebalance. */
public record RowId(
        @JsonProperty("writeId") long writeId,
        @JsonProperty("bucketProperty") int bucketProperty,
        @JsonProperty("number") long number)
        implements Comparable<RowId> {
    public static final int BYTES = 2 * Long.BYTES + Integer.BYTES;

    private static final Comparator<RowId> ORDER = Comparator.comparingLong(RowId::writeId)
            .thenComparingInt(RowId::bucketProperty)
            .thenComparingLong(RowId::number);

    public static RowId of(VectorizedRowBatch events, int position) {
        return new RowId(
                AcidEvents.get(events, AcidEvents.ORIGINAL_WRITE_ID, position),
                (int) AcidEvents.get(events, AcidEvents.BUCKET, position),
                AcidEvents.get(events, AcidEvents.ROW_ID, position));
    }

    public static RowId takeFrom(ByteBuffer bytes) {
        return new RowId(bytes.getLong(), bytes.getInt(), bytes.getLong());
    }

    /** The bytes sort as the ids do. */
    public ByteBuffer putInto(ByteBuffer bytes) {
        return bytes.putLong(writeId).putInt(bucketProperty).putLong(number);
    }

    public int bucket() {
        return BucketFiles.bucketIn(bucketProperty);
    }

    @Override
    public int compareTo(RowId other) {
        return ORDER.compare(this, other);
    }

    /** As the key index spells it. */
    @Override
    public String toString() {
        return writeId + "," + bucketProperty + "," + number;
    }
}
