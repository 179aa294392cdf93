package dev.skep.ingest;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.dirty.CheckedSource;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.RowData;

/** Puts Skep's checks around the source that Flink's Kafka connector has built. */
record KafkaProvider(DataStreamScanProvider provider, Scan scan, Map<String, String> options, KafkaRecords.Empty empty)
        implements DataStreamScanProvider {
    static final String FAIL_ON_DATA_LOSS = "scan.fail-on-data-loss";

    /** Whether the option is Skep's, so that Flink's connector must not see it. */
    static boolean isOwnOption(String key) {
        return key.equals(FAIL_ON_DATA_LOSS);
    }

    @Override
    @SuppressWarnings("unchecked") // The field's own type.
    public DataStream<RowData> produceDataStream(ProviderContext ids, StreamExecutionEnvironment environment) {
        SourceTransformation<RowData, ?, ?> read = (SourceTransformation<RowData, ?, ?>)
                provider.produceDataStream(ids, environment).getTransformation();
        KafkaSource<RowData> kafka = (KafkaSource<RowData>) read.getSource();
        KafkaRecordDeserializationSchema<RowData> records =
                Internals.get(kafka, "deserializationSchema", KafkaRecordDeserializationSchema.class);
        Properties properties = Internals.get(kafka, "props", Properties.class);
        KafkaStart pinned = properties.remove(KafkaStart.PROPERTY) instanceof String offsets
                ? KafkaStart.fromProperty(offsets)
                : null;
        if (pinned != null) {
            Internals.set(kafka, "startingOffsetsInitializer", pinned);
        }
        CheckedKafkaSource.Rules rules = new CheckedKafkaSource.Rules(
                scan.table().getObjectName(),
                failsOnDataLoss(scan.table(), options),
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

    static boolean failsOnDataLoss(ObjectIdentifier table, Map<String, String> options) {
        String value = options.getOrDefault(FAIL_ON_DATA_LOSS, "true");
        if (!value.matches("(?i)true|false")) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "'%s' of the table %s is '%s'".formatted(FAIL_ON_DATA_LOSS, table.getObjectName(), value),
                    "It is 'true' or 'false'.");
        }
        return Boolean.parseBoolean(value);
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
