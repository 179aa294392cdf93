package dev.skep.flink.sink;

import dev.skep.flink.compat.plan.Shuffles;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** Sends all of a key's changes to one writer, in order. No row may be in flight in a checkpoint, or a rescale would split them. */
record KeyShuffle(RowKeySelector selector) implements Shuffles.Router {
    static DataStream<RowData> of(DataStream<RowData> input, RowKeySelector selector) {
        return Shuffles.strict(input, "KEY", new KeyShuffle(selector));
    }

    @Override
    public int taskOf(RowData row, int writers) {
        return Math.floorMod(selector.getKey(row).hashCode(), writers);
    }
}
