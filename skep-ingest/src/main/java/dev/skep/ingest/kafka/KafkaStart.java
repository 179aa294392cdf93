package dev.skep.ingest.kafka;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.kafka.common.TopicPartition;

/**
 * Starts each partition at a known offset. A partition that has none was added later, and starts at 0 and not at
 * whatever is left of it, so that the job notices records which have expired in the meantime.
 */
public record KafkaStart(Map<TopicPartition, Long> offsets) implements OffsetsInitializer {
    public static final KafkaStart OF_ADDED_PARTITIONS = new KafkaStart(Map.of());

    /** The consumer property in which the offsets travel through Flink's connector. */
    public static final String PROPERTY = "skep.start-offsets";

    /** @param offsets by {@code topic:partition} */
    static String asProperty(Map<String, Long> offsets) {
        return offsets.entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
    }

    public static KafkaStart fromProperty(String text) {
        return new KafkaStart(Arrays.stream(text.split(",", -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> entry.split("=", -1))
                .collect(Collectors.toMap(
                        entry -> KafkaCluster.partition(entry[0]), entry -> Long.parseLong(entry[1]))));
    }

    long of(TopicPartition partition) {
        return offsets.getOrDefault(partition, 0L);
    }

    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
            Collection<TopicPartition> partitions, PartitionOffsetsRetriever broker) {
        return partitions.stream().collect(Collectors.toMap(partition -> partition, this::of));
    }

    @Override
    @SuppressWarnings("deprecation") // The interface's own type.
    public org.apache.kafka.clients.consumer.OffsetResetStrategy getAutoOffsetResetStrategy() {
        return org.apache.kafka.clients.consumer.OffsetResetStrategy.NONE;
    }
}
