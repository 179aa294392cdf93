package dev.skep.ingest.compat;

import dev.skep.flink.compat.PrivateField;
import java.util.Properties;
import org.apache.flink.table.data.RowData;

/**
 * The private fields through which Flink's connectors are given Skep's readers. Neither connector has a way to handle a
 * record that its format rejects. {@code ConnectorFieldsTest} checks each against the connectors that Skep ships.
 */
final class ConnectorFields {
    private static final String FILES = "org.apache.flink.connector.file.table.";
    private static final String KAFKA = "org.apache.flink.connector.kafka.source.";
    private static final String KAFKA_TABLES = "org.apache.flink.streaming.connectors.kafka.table.";
    private static final String DESERIALIZER = KAFKA_TABLES + "DynamicKafkaDeserializationSchema";
    private static final String KAFKA_CLIENT = "org.apache.kafka.clients.consumer.";

    static final PrivateField<Object> FILE_LINE_FORMAT =
            new PrivateField<>(FILES + "FileSystemTableSource", "deserializationFormat", Object.class);
    static final PrivateField<Object> FILE_BULK_FORMAT =
            new PrivateField<>(FILES + "FileSystemTableSource", "bulkReaderFormat", Object.class);
    static final PrivateField<RowData> ENRICHED_ROW =
            new PrivateField<>(FILES + "EnrichedRowData", "mutableRow", RowData.class);
    static final PrivateField<RowData> PROJECTED_ROW =
            new PrivateField<>("org.apache.flink.table.data.utils.ProjectedRowData", "row", RowData.class);

    static final PrivateField<Object> KEY_FORMAT =
            new PrivateField<>(KAFKA_TABLES + "KafkaDynamicSource", "keyDecodingFormat", Object.class);
    static final PrivateField<Object> VALUE_FORMAT =
            new PrivateField<>(KAFKA_TABLES + "KafkaDynamicSource", "valueDecodingFormat", Object.class);
    static final PrivateField<Object> KEY_DECODER =
            new PrivateField<>(DESERIALIZER, "keyDeserialization", Object.class);
    static final PrivateField<Object> VALUE_DECODER =
            new PrivateField<>(DESERIALIZER, "valueDeserialization", Object.class);
    static final PrivateField<Object> KEY_COLLECTOR = new PrivateField<>(DESERIALIZER, "keyCollector", Object.class);
    static final PrivateField<Object> COLLECTED_KEYS =
            new PrivateField<>(DESERIALIZER + "$BufferingCollector", "buffer", Object.class);

    static final PrivateField<Object> DESERIALIZER_OF_SOURCE =
            new PrivateField<>(KAFKA + "KafkaSource", "deserializationSchema", Object.class);
    static final PrivateField<Properties> PROPERTIES =
            new PrivateField<>(KAFKA + "KafkaSource", "props", Properties.class);
    static final PrivateField<Object> START =
            new PrivateField<>(KAFKA + "KafkaSource", "startingOffsetsInitializer", Object.class);
    static final PrivateField<Object> START_OF_ADDED_PARTITIONS = new PrivateField<>(
            KAFKA + "enumerator.KafkaSourceEnumerator", "newDiscoveryOffsetsInitializer", Object.class);
    static final PrivateField<Object> CONSUMER =
            new PrivateField<>(KAFKA + "reader.KafkaPartitionSplitReader", "consumer", Object.class);
    static final PrivateField<Object> POLLED_RECORDS = new PrivateField<>(
            KAFKA + "reader.KafkaPartitionSplitReader$KafkaPartitionSplitRecords", "consumerRecords", Object.class);

    static final PrivateField<Object> CONSUMER_DELEGATE =
            new PrivateField<>(KAFKA_CLIENT + "KafkaConsumer", "delegate", Object.class);
    static final PrivateField<Object> CONSUMER_METADATA =
            new PrivateField<>(KAFKA_CLIENT + "internals.ClassicKafkaConsumer", "metadata", Object.class);

    private ConnectorFields() {}
}
