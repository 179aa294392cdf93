package dev.skep.ingest.compat;

import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.jspecify.annotations.Nullable;

/** Reaches into the parts of Flink's Kafka connector, and into its consumer. */
@SuppressWarnings("unchecked") // The fields' own types.
public final class KafkaInternals {
    private KafkaInternals() {}

    public static DecodingFormat<?> keyFormatOf(ScanTableSource table) {
        return (DecodingFormat<?>) ConnectorFields.KEY_FORMAT.get(table);
    }

    public static DecodingFormat<?> valueFormatOf(ScanTableSource table) {
        return (DecodingFormat<?>) ConnectorFields.VALUE_FORMAT.get(table);
    }

    public static void setKeyFormat(ScanTableSource table, DecodingFormat<DeserializationSchema<RowData>> format) {
        ConnectorFields.KEY_FORMAT.set(table, format);
    }

    public static void setValueFormat(ScanTableSource table, DecodingFormat<DeserializationSchema<RowData>> format) {
        ConnectorFields.VALUE_FORMAT.set(table, format);
    }

    /** Null if the table has no format for keys. */
    public static @Nullable DeserializationSchema<RowData> keyDecoderOf(
            KafkaRecordDeserializationSchema<RowData> records) {
        return (DeserializationSchema<RowData>) ConnectorFields.KEY_DECODER.getOrNull(records);
    }

    public static DeserializationSchema<RowData> valueDecoderOf(KafkaRecordDeserializationSchema<RowData> records) {
        return (DeserializationSchema<RowData>) ConnectorFields.VALUE_DECODER.get(records);
    }

    /** Drops the keys that wait to be joined to a record's values. */
    public static void forgetKeys(KafkaRecordDeserializationSchema<RowData> records) {
        ((List<?>) ConnectorFields.COLLECTED_KEYS.get(ConnectorFields.KEY_COLLECTOR.get(records))).clear();
    }

    public static KafkaRecordDeserializationSchema<RowData> deserializerOf(KafkaSource<RowData> source) {
        return (KafkaRecordDeserializationSchema<RowData>) ConnectorFields.DESERIALIZER_OF_SOURCE.get(source);
    }

    /** The source's own, so that a change to them reaches its consumers. */
    public static Properties propertiesOf(KafkaSource<RowData> source) {
        return ConnectorFields.PROPERTIES.get(source);
    }

    public static void setStart(KafkaSource<RowData> source, OffsetsInitializer start) {
        ConnectorFields.START.set(source, start);
    }

    public static void setStartOfAddedPartitions(SplitEnumerator<?, ?> enumerator, OffsetsInitializer start) {
        ConnectorFields.START_OF_ADDED_PARTITIONS.set(enumerator, start);
    }

    public static Consumer<?, ?> consumerOf(KafkaPartitionSplitReader reader) {
        return (Consumer<?, ?>) ConnectorFields.CONSUMER.get(reader);
    }

    /** What the consumer knows of topics and their leaders, without asking a broker. */
    public static Metadata metadataOf(Consumer<?, ?> consumer) {
        return (Metadata) ConnectorFields.CONSUMER_METADATA.get(ConnectorFields.CONSUMER_DELEGATE.get(consumer));
    }

    /** The poll from which the connector's split reader has made this batch. */
    public static ConsumerRecords<?, ?> pollOf(RecordsWithSplitIds<?> batch) {
        return (ConsumerRecords<?, ?>) ConnectorFields.POLLED_RECORDS.get(batch);
    }
}
