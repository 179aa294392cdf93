package dev.skep.ingest.kafka;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A position in a partition, with what tells its log from another that has the same name and offsets.
 *
 * @param offset the next one to read. Until reading begins, it may be {@link #EARLIEST} or {@link #OF_GROUP}
 * @param stop where a bounded read ends, or {@link #NO_STOP}
 * @param topicId null until a broker has given it. Those before Kafka 2.8 have none
 * @param leaderEpoch that of the record just before the position
 * @param skipped how many offsets were gone before they were read
 * @param caughtUpAt a time at which the partition had nothing beyond the position, or else the job's start. 0 if none
 *     is noted
 * @param deleted whether the topic has been deleted, and the job has gone on without it
 */
public record KafkaPosition(
        TopicPartition partition,
        long offset,
        long stop,
        @Nullable String topicId,
        Optional<Integer> leaderEpoch,
        long skipped,
        long caughtUpAt,
        boolean deleted,
        Gaps gaps) {
    // These are the values of Flink's connector, and checkpoints hold them.
    public static final long EARLIEST = -2;
    public static final long OF_GROUP = -3;
    public static final long NO_STOP = Long.MIN_VALUE;

    private static final StoredForm<Stored> FORM = new StoredForm<>(
            "A Kafka position",
            Stored.class,
            3,
            first -> first.put("caughtUpAt", 0).put("deleted", false),
            second -> second.putObject("gaps").put("lastEnd", -1).put("compactedBefore", 0));

    /**
     * What tells whether a changelog's tombstone has replaced a delete that the job needs.
     *
     * @param lastEnd where the position last went without a record just before it, or -1
     * @param compactedBefore what the {@link KafkaSurvey} has found, or -1 while nothing has been read
     */
    public record Gaps(
            @JsonProperty("lastEnd") long lastEnd,
            @JsonProperty("compactedBefore") long compactedBefore) {}

    record Stored(
            @JsonProperty("topic") String topic,
            @JsonProperty("partition") int partition,
            @JsonProperty("offset") long offset,
            @JsonProperty("stop") long stop,
            @JsonProperty("topicId") @Nullable String topicId,
            @JsonProperty("leaderEpoch") @Nullable Integer leaderEpoch,
            @JsonProperty("skipped") long skipped,
            @JsonProperty("caughtUpAt") long caughtUpAt,
            @JsonProperty("deleted") boolean deleted,
            @JsonProperty("gaps") Gaps gaps) {}

    /** A position of which only the offsets are known. */
    public static KafkaPosition of(TopicPartition partition, long offset, long stop) {
        return new KafkaPosition(partition, offset, stop, null, Optional.empty(), 0, 0, false, new Gaps(-1, -1));
    }

    public String topic() {
        return partition.topic();
    }

    /** The name by which Flink's connector knows the partition. */
    public String splitId() {
        return partition.toString();
    }

    public KafkaPosition at(long next, Optional<Integer> epoch) {
        return new KafkaPosition(partition, next, stop, topicId, epoch, skipped, caughtUpAt, deleted, gaps);
    }

    KafkaPosition inTopic(String id) {
        return new KafkaPosition(partition, offset, stop, id, leaderEpoch, skipped, caughtUpAt, false, gaps);
    }

    KafkaPosition caughtUp(long time) {
        return new KafkaPosition(partition, offset, stop, topicId, leaderEpoch, skipped, time, deleted, gaps);
    }

    KafkaPosition ofDeletedTopic() {
        return new KafkaPosition(partition, offset, stop, topicId, leaderEpoch, skipped, caughtUpAt, true, gaps);
    }

    /** At an offset that no record has led to. */
    KafkaPosition pastGap(long next, Optional<Integer> epoch) {
        return at(next, epoch).with(new Gaps(next, gaps.compactedBefore));
    }

    boolean awaitsSurvey() {
        return gaps.compactedBefore < 0;
    }

    public KafkaPosition surveyed(long compactedBefore) {
        return with(new Gaps(gaps.lastEnd, compactedBefore));
    }

    private KafkaPosition with(Gaps known) {
        return new KafkaPosition(partition, offset, stop, topicId, leaderEpoch, skipped, caughtUpAt, deleted, known);
    }

    /** The end of what the job wants of the offsets before this one. */
    long wantedBefore(long end) {
        return stop >= 0 ? Math.min(stop, end) : end;
    }

    KafkaPosition skippingTo(long next) {
        long gap = wantedBefore(next) - offset;
        return new KafkaPosition(
                partition, next, stop, topicId, Optional.empty(), skipped + gap, caughtUpAt, deleted, gaps);
    }

    public byte[] toBytes() throws IOException {
        return FORM.write(new Stored(
                topic(),
                partition.partition(),
                offset,
                stop,
                topicId,
                leaderEpoch.orElse(null),
                skipped,
                caughtUpAt,
                deleted,
                gaps));
    }

    public static KafkaPosition fromBytes(byte[] bytes) throws IOException {
        Stored stored = FORM.read(bytes);
        return new KafkaPosition(
                new TopicPartition(stored.topic(), stored.partition()),
                stored.offset(),
                stored.stop(),
                stored.topicId(),
                Optional.ofNullable(stored.leaderEpoch()),
                stored.skipped(),
                stored.caughtUpAt(),
                stored.deleted(),
                stored.gaps());
    }
}
