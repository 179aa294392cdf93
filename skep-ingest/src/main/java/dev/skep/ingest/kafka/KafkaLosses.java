package dev.skep.ingest.kafka;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.dirty.DataLossOption;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The words for each way in which Kafka can lose what a job has yet to read, or has read. */
final class KafkaLosses {
    private static final int PARTITIONS_SHOWN = 10;

    private KafkaLosses() {}

    /** @param firstKept for each position, the first offset that its partition still has */
    static SkepException expired(String table, Map<KafkaPosition, Long> firstKept) {
        Stream<String> ranges = firstKept.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(KafkaPosition::topic)
                        .thenComparing(position -> position.partition().partition())))
                .limit(PARTITIONS_SHOWN)
                .map(gap -> "Lost: offsets %d to %d of %s"
                        .formatted(
                                gap.getKey().offset(),
                                gap.getKey().wantedBefore(gap.getValue()) - 1,
                                nameOf(gap.getKey().partition())));
        Stream<String> rest = Stream.of(firstKept.size() - PARTITIONS_SHOWN)
                .filter(more -> more > 0)
                .map(more -> "Lost: offsets of %d more partitions".formatted(more));
        return new SkepException(
                ErrorCode.RECORDS_LOST,
                "Kafka has deleted records that the table " + table + " has not read",
                Stream.of(
                                ranges,
                                rest,
                                Stream.of(
                                        "The topic's retention has passed them, or someone has deleted them.",
                                        wayOn("go on without them")))
                        .flatMap(lines -> lines)
                        .toArray(String[]::new));
    }

    static SkepException replaced(String table, KafkaPosition position, String newId, boolean ends) {
        return new SkepException(
                        ErrorCode.SOURCE_REPLACED,
                        "the topic %s of the table %s has been deleted and made again"
                                .formatted(position.topic(), table),
                        "The job's position is in the topic with the id %s, and this one has the id %s."
                                .formatted(position.topicId(), newId))
                .withAdvice(
                        ends
                                ? "To read the new topic, run the script with --fresh."
                                : wayOn("go on from the new topic's first record"));
    }

    static SkepException truncated(String table, KafkaPosition position, long next) {
        return new SkepException(
                        ErrorCode.SOURCE_REPLACED,
                        "%s does not have the records before offset %d, where the table %s is to go on"
                                .formatted(nameOf(position.partition()), position.offset(), table),
                        "A broker has lost the end of its log, the topic has been made again, or the start offset is too high.",
                        "Rows that the job has written may no longer be in Kafka.")
                .withAdvice(wayOn("read the partition from offset " + next));
    }

    static SkepException compacted(String table, KafkaPosition position) {
        return new SkepException(
                        ErrorCode.RECORDS_LOST,
                        "Kafka's compaction may have removed deletes that the table " + table + " has not read",
                        "Offsets after %d are missing from %s, and the job last had all its records at %s."
                                .formatted(
                                        position.offset() - 1,
                                        nameOf(position.partition()),
                                        Instant.ofEpochMilli(position.caughtUpAt())))
                .withAdvice(
                        "To be sure of the rows, empty the tables that the job writes, and run it with --fresh.",
                        wayOn("go on, and perhaps keep rows that were deleted"));
    }

    static SkepException deleted(String table, KafkaPosition position) {
        return new SkepException(
                        ErrorCode.RECORDS_LOST,
                        "the topic %s has been deleted, and may have had records that the table %s has not read"
                                .formatted(position.topic(), table),
                        "The job was to go on at offset %d of partition %d."
                                .formatted(
                                        position.offset(), position.partition().partition()))
                .withAdvice(wayOn("go on without the topic"));
    }

    static SkepException replacedBeforeFirstCheckpoint(String table, String topic) {
        return new SkepException(
                        ErrorCode.SOURCE_REPLACED,
                        "the topic %s of the table %s has been deleted since the run's first try"
                                .formatted(topic, table),
                        "That try has kept none of its records.")
                .withAdvice(wayOn("go on with the topics that are there now"));
    }

    static SkepException noStart(String table, TopicPartition partition, String group) {
        return new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "the group %s has no offset in %s, so the table %s has nowhere to start"
                                .formatted(group, nameOf(partition), table))
                .withAdvice(
                        "Add 'properties.auto.offset.reset'='earliest' to the table's options, or 'latest' for new records only.");
    }

    private static String wayOn(String what) {
        return "To %s, add '%s'='false' to the table's options and give the command again."
                .formatted(what, DataLossOption.KEY);
    }

    private static String nameOf(TopicPartition partition) {
        return "partition " + partition.partition() + " of the topic " + partition.topic();
    }
}
