package dev.skep.doris;

import java.io.IOException;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Each writer hands its committer a checkpoint's transactions.
 *
 * @param keyDeletes null if every delete has its whole row
 * @param checkpoints the job's directory for them, if it has one
 */
record DorisSink(
        DorisDestination destination,
        LoadFormat format,
        boolean uniqueKey,
        @Nullable KeyDeletes keyDeletes,
        @Nullable String checkpoints)
        implements Sink<RowData>, SupportsCommitter<Transactions> {
    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
        return new DorisWriter(this, context);
    }

    @Override
    public Committer<Transactions> createCommitter(CommitterInitContext context) {
        return new DorisCommitter(destination, uniqueKey);
    }

    @Override
    public SimpleVersionedSerializer<Transactions> getCommittableSerializer() {
        return new Transactions.Serializer();
    }
}
