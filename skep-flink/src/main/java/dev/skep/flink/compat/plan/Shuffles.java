package dev.skep.flink.compat.plan;

import java.io.Serializable;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Shuffles that also say what a checkpoint may do with the rows in flight. Flink's public ones cannot. */
public final class Shuffles {
    /** Picks the task that gets a row. Each sending task has a copy of its own. */
    public interface Router extends Serializable {
        /** Returns an index from 0 to {@code tasks - 1}. */
        int taskOf(RowData row, int tasks);
    }

    private Shuffles() {}

    /** For rows that any task can take. Those in flight in a checkpoint may go to another task after a rescale. */
    public static DataStream<RowData> preferred(DataStream<RowData> input, String name, Router router) {
        return shuffle(input, new Routing(name, router, SubtaskStateMapper.ROUND_ROBIN));
    }

    /** For rows that must reach the router's task, in order. No row is in flight in a checkpoint. */
    public static DataStream<RowData> strict(DataStream<RowData> input, String name, Router router) {
        return shuffle(input, aligned(new Routing(name, router, SubtaskStateMapper.UNSUPPORTED)));
    }

    /** Sends all records to the first task. No record is in flight in a checkpoint. */
    public static <T> DataStream<T> toOneTask(DataStream<T> input) {
        return shuffle(input, aligned(new GlobalPartitioner<>()));
    }

    private static <T> StreamPartitioner<T> aligned(StreamPartitioner<T> partitioner) {
        partitioner.disableUnalignedCheckpoints();
        return partitioner;
    }

    private static <T> DataStream<T> shuffle(DataStream<T> input, StreamPartitioner<T> partitioner) {
        return new DataStream<>(
                input.getExecutionEnvironment(), new PartitionTransformation<>(input.getTransformation(), partitioner));
    }

    private static final class Routing extends StreamPartitioner<RowData> {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final Router router;
        private final SubtaskStateMapper onRescale;

        Routing(String name, Router router, SubtaskStateMapper onRescale) {
            this.name = name;
            this.router = router;
            this.onRescale = onRescale;
        }

        @Override
        public int selectChannel(SerializationDelegate<StreamRecord<RowData>> record) {
            return router.taskOf(record.getInstance().getValue(), numberOfChannels);
        }

        @Override
        public StreamPartitioner<RowData> copy() {
            return SerializationUtils.clone(this);
        }

        @Override
        public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
            return onRescale;
        }

        @Override
        public boolean isPointwise() {
            return false;
        }

        /** In a batch job, Flink lets the edges with equal partitioners share one output, and by default compares only their classes. */
        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }

        @Override
        public String toString() {
            return name;
        }
    }
}
