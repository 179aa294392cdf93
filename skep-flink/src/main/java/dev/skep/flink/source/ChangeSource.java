package dev.skep.flink.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.changes.StreamPosition;
import dev.skep.core.table.TableName;
import dev.skep.core.table.TableShape;
import dev.skep.flink.runtime.StoredFormSerializer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows, and then its changes. It has one reader, because Flink keeps no order between two, and a row must
 * be taken back after it was given and before its successor is.
 */
public final class ChangeSource implements Source<RowData, ChangeSource.Progress, ChangeSource.Waiting> {
    private static final long serialVersionUID = 1L;

    /** The one split. Its id names the stream's claim on the table's history. */
    record Progress(
            @JsonProperty("splitId") String splitId,
            @JsonProperty("table") TableShape table,
            @JsonProperty("place") StreamPosition place)
            implements SourceSplit {
        static final StoredForm<Progress> FORM = new StoredForm<>("the change stream's position", Progress.class, 1);
    }

    /** The split, while no reader has it. */
    record Waiting(@JsonProperty("changeSplits") List<Progress> changeSplits) {
        static final StoredForm<Waiting> FORM = new StoredForm<>("the change stream's saved state", Waiting.class, 1);
    }

    private final SourcePlan plan;
    private final @Nullable WatermarkStrategy<RowData> watermarks;
    private final boolean checkpointed;
    private final Duration checkpointTimeout;
    private final List<FedTable> fed = new ArrayList<>();

    ChangeSource(SourcePlan plan, @Nullable WatermarkStrategy<RowData> watermarks, ReadableConfig job) {
        this.plan = plan;
        this.watermarks = watermarks;
        this.checkpointed =
                job.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL).isPresent();
        this.checkpointTimeout = job.get(CheckpointingOptions.CHECKPOINTING_TIMEOUT);
    }

    public TableName table() {
        return plan.table().name();
    }

    /** To be called while the job is planned. */
    public void feeds(FedTable table) {
        fed.add(table);
    }

    DataStreamScanProvider provider(TypeInformation<RowData> type) {
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(ProviderContext ids, StreamExecutionEnvironment job) {
                SingleOutputStreamOperator<RowData> changes = job.fromSource(
                                ChangeSource.this,
                                WatermarkStrategy.noWatermarks(),
                                "Changes of " + plan.table().name(),
                                type)
                        .forceNonParallel();
                ids.generateUid("changes").ifPresent(changes::uid);
                return changes;
            }

            @Override
            public boolean isBounded() {
                return false;
            }
        };
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SplitEnumerator<Progress, Waiting> createEnumerator(SplitEnumeratorContext<Progress> context) {
        Progress start = new Progress(UUID.randomUUID().toString(), TableShape.of(plan.table()), StreamPosition.START);
        return restoreEnumerator(context, new Waiting(List.of(start)));
    }

    @Override
    public SplitEnumerator<Progress, Waiting> restoreEnumerator(
            SplitEnumeratorContext<Progress> context, Waiting state) {
        return new Handover(context, new ArrayList<>(state.changeSplits()));
    }

    @Override
    public SimpleVersionedSerializer<Progress> getSplitSerializer() {
        return new StoredFormSerializer<>(Progress.FORM);
    }

    @Override
    public SimpleVersionedSerializer<Waiting> getEnumeratorCheckpointSerializer() {
        return new StoredFormSerializer<>(Waiting.FORM);
    }

    @Override
    public SourceReader<RowData, Progress> createReader(SourceReaderContext context) {
        return new ChangeReader(
                plan, context, new HeldWatermark(watermarks, context), checkpointed, checkpointTimeout, fed);
    }

    private record Handover(SplitEnumeratorContext<Progress> context, List<Progress> waiting)
            implements SplitEnumerator<Progress, Waiting> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int reader, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Progress> splits, int reader) {
            waiting.addAll(splits);
        }

        @Override
        public void addReader(int reader) {
            waiting.forEach(split -> context.assignSplit(split, reader));
            waiting.clear();
        }

        @Override
        public Waiting snapshotState(long checkpoint) {
            return new Waiting(List.copyOf(waiting));
        }

        @Override
        public void close() {}
    }
}
