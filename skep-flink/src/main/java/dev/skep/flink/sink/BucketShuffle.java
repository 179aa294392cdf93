package dev.skep.flink.sink;

import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.plan.Shuffles;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Sends each bucket to as few writers as keeps them all busy, so that stripes are large. It is never
 * needed for correctness: any writer may stage any row. So rows in flight can be rescaled freely.
 */
final class BucketShuffle implements Shuffles.Router {
    private static final long serialVersionUID = 1L;

    private final HiveTable table;
    private final RowType rowType;
    private transient @Nullable RowRouter router;
    private transient int turn;

    private BucketShuffle(HiveTable table, RowType rowType) {
        this.table = table;
        this.rowType = rowType;
    }

    static DataStream<RowData> of(DataStream<RowData> input, HiveTable table, RowType rowType) {
        return Shuffles.preferred(input, "BUCKET", new BucketShuffle(table, rowType));
    }

    @Override
    public int taskOf(RowData row, int writers) {
        if (router == null) {
            router = new RowRouter(table, rowType);
        }
        int bucket = router.bucket(row);
        int buckets = table.bucketing().count();
        if (buckets >= writers) {
            return bucket % writers;
        }
        int writersOfBucket = (writers - bucket + buckets - 1) / buckets;
        return bucket + buckets * Math.floorMod(turn++, writersOfBucket);
    }
}
