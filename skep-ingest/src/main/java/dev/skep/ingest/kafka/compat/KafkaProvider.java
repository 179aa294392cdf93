package dev.skep.ingest.kafka.compat;

import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.dirty.CheckedSource;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DataLossOption;
import dev.skep.ingest.kafka.GaplessReader;
import dev.skep.ingest.kafka.KafkaCompaction;
import dev.skep.ingest.kafka.KafkaRecords;
import dev.skep.ingest.kafka.KafkaStart;
import dev.skep.ingest.kafka.KafkaTables;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.RowData;

/** Puts Skep's checks around the source that Flink's Kafka connector has built. */
public record KafkaProvider(
        DataStreamScanProvider provider, Scan scan, Map<String, String> options, KafkaRecords.Empty empty)
        implements DataStreamScanProvider {

    @Override
    @SuppressWarnings("unchecked") // The connector's own types.
    public DataStream<RowData> produceDataStream(ProviderContext ids, StreamExecutionEnvironment environment) {
        SourceTransformation<RowData, ?, ?> read = (SourceTransformation<RowData, ?, ?>)
                provider.produceDataStream(ids, environment).getTransformation();
        KafkaSource<RowData> kafka = (KafkaSource<RowData>) read.getSource();
        KafkaRecordDeserializationSchema<RowData> records = KafkaInternals.deserializerOf(kafka);
        Properties properties = KafkaInternals.propertiesOf(kafka);
        KafkaStart pinned = properties.remove(KafkaStart.PROPERTY) instanceof String offsets
                ? KafkaStart.fromProperty(offsets)
                : null;
        if (pinned != null) {
            KafkaInternals.setStart(kafka, pinned);
        }
        GaplessReader.Rules rules = new GaplessReader.Rules(
                scan.table().getObjectName(),
                DataLossOption.stopsJob(scan.table(), options),
                pinned,
                options.containsKey(KafkaTables.PATTERN),
                properties.remove(KafkaCompaction.PROPERTY) instanceof String millis ? Long.valueOf(millis) : null,
                empty == KafkaRecords.Empty.NO_CHANGE);
        return environment.fromSource(
                new CheckedSource<>(
                        new CheckedKafkaSource(kafka, properties, new KafkaRecords(records, empty), rules),
                        scan,
                        row -> row,
                        rules.tombstoneMillis() != null && readsFromTheStart()
                                ? "the topic '" + options.getOrDefault("topic", options.get(KafkaTables.PATTERN)) + "'"
                                : ""),
                read.getWatermarkStrategy(),
                read.getName(),
                read.getOutputType());
    }

    private boolean readsFromTheStart() {
        return "upsert-kafka".equals(options.get("connector"))
                || "earliest-offset".equalsIgnoreCase(options.get("scan.startup.mode"));
    }

    @Override
    public boolean isBounded() {
        return provider.isBounded();
    }

    @Override
    public Optional<Integer> getParallelism() {
        return provider.getParallelism();
    }
}
