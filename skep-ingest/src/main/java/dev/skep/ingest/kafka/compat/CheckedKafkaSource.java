package dev.skep.ingest.kafka.compat;

import dev.skep.flink.runtime.JobCounters;
import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.kafka.GaplessReader;
import dev.skep.ingest.kafka.GaplessReader.Rules;
import dev.skep.ingest.kafka.KafkaStart;
import java.io.IOException;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/** Flink's Kafka source, with a reader that passes over no record in silence: see {@link GaplessReader}. */
public final class CheckedKafkaSource implements Source<RowData, KafkaPartitionSplit, KafkaSourceEnumState> {

    private static final long serialVersionUID = 1L;

    private final KafkaSource<RowData> kafka;
    private final Properties properties;
    private final KafkaRecordDeserializationSchema<RowData> records;
    private final Rules rules;

    CheckedKafkaSource(
            KafkaSource<RowData> kafka,
            Properties properties,
            KafkaRecordDeserializationSchema<RowData> records,
            Rules rules) {
        this.kafka = kafka;
        this.properties = properties;
        this.records = records;
        this.rules = rules;
    }

    @Override
    public SourceReader<RowData, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
        records.open(new DeserializationSchema.InitializationContext() {
            @Override
            public MetricGroup getMetricGroup() {
                return context.metricGroup().addGroup("deserializer");
            }

            @Override
            public UserCodeClassLoader getUserCodeClassLoader() {
                return context.getUserCodeClassLoader();
            }
        });
        KafkaSourceReaderMetrics metrics = new KafkaSourceReaderMetrics(context.metricGroup());
        return new KafkaReader(
                new KafkaSourceFetcherManager(
                        new FutureCompletingBlockingQueue<>(),
                        () -> new KafkaSplitReader(rules, properties, context, metrics),
                        finished -> {}),
                new KafkaRecordEmitter<>(records),
                ConfigurationUtils.createConfiguration(properties),
                context,
                metrics,
                skippedOffsets(context));
    }

    /** A metric ends with its job, so an accumulator has the count too. */
    private LongCounter skippedOffsets(SourceReaderContext context) {
        if (rules.failOnDataLoss()) {
            return new LongCounter();
        }
        LongCounter count =
                ((RichSourceReaderContext) context).getRuntimeContext().getLongCounter(JobCounters.SKIPPED_OFFSETS);
        context.metricGroup().gauge(JobCounters.SKIPPED_OFFSETS, count::getLocalValue);
        return count;
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return readingAddedPartitionsWhole(kafka.createEnumerator(context));
    }

    private static <E extends SplitEnumerator<?, ?>> E readingAddedPartitionsWhole(E enumerator) {
        KafkaInternals.setStartOfAddedPartitions(enumerator, KafkaStart.OF_ADDED_PARTITIONS);
        return enumerator;
    }

    /**
     * The connector tells the readers of a bounded source that no more partitions will come only when it discovers
     * some, so restored readers would wait for ever.
     */
    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) throws IOException {
        SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restored =
                readingAddedPartitionsWhole(kafka.restoreEnumerator(context, state));
        if (getBoundedness() != Boundedness.BOUNDED || !state.initialDiscoveryFinished()) {
            return restored;
        }
        return new SplitEnumerator<>() {
            @Override
            public void addReader(int subtask) {
                restored.addReader(subtask);
                context.signalNoMoreSplits(subtask);
            }

            @Override
            public void start() {
                restored.start();
            }

            @Override
            public void handleSplitRequest(int subtask, @Nullable String host) {
                restored.handleSplitRequest(subtask, host);
            }

            @Override
            public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {
                restored.addSplitsBack(splits, subtask);
            }

            @Override
            public KafkaSourceEnumState snapshotState(long checkpoint) throws Exception {
                return restored.snapshotState(checkpoint);
            }

            @Override
            public void close() throws IOException {
                restored.close();
            }
        };
    }

    @Override
    public Boundedness getBoundedness() {
        return kafka.getBoundedness();
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new KafkaSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
        return kafka.getEnumeratorCheckpointSerializer();
    }
}
