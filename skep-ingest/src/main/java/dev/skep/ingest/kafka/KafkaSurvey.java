package dev.skep.ingest.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads a changelog's backlog before the job has any row of it, to find the last tombstone that has already replaced
 * its delete. Kafka compacts from the oldest record on, so the job will never see a row that a tombstone up to that one
 * deletes. A survey that ends early only excuses fewer tombstones.
 */
final class KafkaSurvey implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Consumer<?, ?> consumer;
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private final Map<TopicPartition, Long> expected = new HashMap<>();
    private final Map<TopicPartition, Long> compactedBefore = new HashMap<>();

    /** @param consumer one that the survey has to itself, and closes */
    KafkaSurvey(Consumer<?, ?> consumer, List<KafkaPosition> splits, Map<TopicPartition, Long> logEnds) {
        this.consumer = consumer;
        for (KafkaPosition split : splits) {
            TopicPartition partition = split.partition();
            long end = split.wantedBefore(logEnds.getOrDefault(partition, 0L));
            compactedBefore.put(partition, 0L);
            if (split.offset() >= 0 && split.offset() < end) {
                ends.put(partition, end);
                expected.put(partition, split.offset());
            }
        }
        consumer.assign(List.copyOf(expected.keySet()));
        expected.forEach(consumer::seek);
    }

    /** Polls once, and returns whether there is more to read. */
    boolean advance() {
        if (ends.isEmpty()) {
            return false;
        }
        ConsumerRecords<?, ?> polled = consumer.poll(PATIENCE);
        for (ConsumerRecord<?, ?> record : polled) {
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            if (record.value() == null && record.offset() > expected.getOrDefault(partition, 0L)) {
                compactedBefore.put(partition, record.offset() + 1);
            }
            expected.put(partition, record.offset() + 1);
        }
        polled.nextOffsets().forEach((partition, next) -> {
            if (next.offset() >= ends.getOrDefault(partition, 0L)) {
                ends.remove(partition);
                consumer.pause(List.of(partition));
            }
        });
        return !ends.isEmpty() && !polled.nextOffsets().isEmpty();
    }

    /** For each partition the offset after that tombstone, or 0. */
    Map<TopicPartition, Long> compactedBefore() {
        return Map.copyOf(compactedBefore);
    }

    @Override
    public void close() {
        consumer.close();
    }
}
