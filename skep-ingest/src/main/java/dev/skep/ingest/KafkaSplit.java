package dev.skep.ingest;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A position in a partition, with what tells its log from another that has the same name and offsets. */
final class KafkaSplit extends KafkaPartitionSplit {
    /** Null until a broker has given it. Those before Kafka 2.8 have none. */
    final @Nullable String topicId;

    /** That of the record just before the position. */
    final Optional<Integer> leaderEpoch;

    /** How many offsets were gone before they were read. */
    final long skipped;

    /** A time at which the partition had nothing beyond the position, or else the job's start. 0 if none is noted. */
    final long caughtUpAt;

    /** Whether the topic has been deleted, and the job has gone on without it. */
    final boolean deleted;

    final Gaps gaps;

    /**
     * What tells whether a changelog's tombstone has replaced a delete that the job needs.
     *
     * @param lastEnd where the position last went without a record just before it, or -1
     * @param compactedBefore what the {@link KafkaSurvey} has found, or -1 while nothing has been read
     */
    record Gaps(
            @JsonProperty("lastEnd") long lastEnd,
            @JsonProperty("compactedBefore") long compactedBefore) {}

    private KafkaSplit(
            TopicPartition partition,
            long offset,
            long stop,
            @Nullable String topicId,
            Optional<Integer> leaderEpoch,
            long skipped,
            long caughtUpAt,
            boolean deleted,
            Gaps gaps) {
        super(partition, offset, stop);
        this.topicId = topicId;
        this.leaderEpoch = leaderEpoch;
        this.skipped = skipped;
        this.caughtUpAt = caughtUpAt;
        this.deleted = deleted;
        this.gaps = gaps;
    }

    static KafkaSplit of(KafkaPartitionSplit split) {
        return split instanceof KafkaSplit own
                ? own
                : new KafkaSplit(
                        split.getTopicPartition(),
                        split.getStartingOffset(),
                        stopOf(split),
                        null,
                        Optional.empty(),
                        0,
                        0,
                        false,
                        new Gaps(-1, -1));
    }

    private static long stopOf(KafkaPartitionSplit split) {
        return split.getStoppingOffset().orElse(NO_STOPPING_OFFSET);
    }

    KafkaSplit at(long offset, Optional<Integer> epoch) {
        return new KafkaSplit(
                getTopicPartition(), offset, stopOf(this), topicId, epoch, skipped, caughtUpAt, deleted, gaps);
    }

    KafkaSplit inTopic(String id) {
        return new KafkaSplit(
                getTopicPartition(),
                getStartingOffset(),
                stopOf(this),
                id,
                leaderEpoch,
                skipped,
                caughtUpAt,
                false,
                gaps);
    }

    KafkaSplit caughtUp(long time) {
        return new KafkaSplit(
                getTopicPartition(),
                getStartingOffset(),
                stopOf(this),
                topicId,
                leaderEpoch,
                skipped,
                time,
                deleted,
                gaps);
    }

    KafkaSplit ofDeletedTopic() {
        return new KafkaSplit(
                getTopicPartition(),
                getStartingOffset(),
                stopOf(this),
                topicId,
                leaderEpoch,
                skipped,
                caughtUpAt,
                true,
                gaps);
    }

    /** At an offset that no record has led to. */
    KafkaSplit pastGap(long offset, Optional<Integer> epoch) {
        return at(offset, epoch).with(new Gaps(offset, gaps.compactedBefore));
    }

    boolean awaitsSurvey() {
        return gaps.compactedBefore < 0;
    }

    KafkaSplit surveyed(long compactedBefore) {
        return with(new Gaps(gaps.lastEnd, compactedBefore));
    }

    private KafkaSplit with(Gaps known) {
        return new KafkaSplit(
                getTopicPartition(),
                getStartingOffset(),
                stopOf(this),
                topicId,
                leaderEpoch,
                skipped,
                caughtUpAt,
                deleted,
                known);
    }

    /** The end of what the job wants of the offsets before this one. */
    long wantedBefore(long offset) {
        long stop = stopOf(this);
        return stop >= 0 ? Math.min(stop, offset) : offset;
    }

    KafkaSplit skippingTo(long offset) {
        long gap = wantedBefore(offset) - getStartingOffset();
        return new KafkaSplit(
                getTopicPartition(),
                offset,
                stopOf(this),
                topicId,
                Optional.empty(),
                skipped + gap,
                caughtUpAt,
                deleted,
                gaps);
    }

    /** Version 0 is the connector's own form, which has the offsets alone. */
    static final class Serializer implements SimpleVersionedSerializer<KafkaPartitionSplit> {
        private static final StoredForm<Stored> FORM = new StoredForm<>(
                "A Kafka position",
                Stored.class,
                3,
                first -> first.put("caughtUpAt", 0).put("deleted", false),
                second -> second.putObject("gaps").put("lastEnd", -1).put("compactedBefore", 0));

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

        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(KafkaPartitionSplit any) throws IOException {
            KafkaSplit split = of(any);
            return FORM.write(new Stored(
                    split.getTopic(),
                    split.getPartition(),
                    split.getStartingOffset(),
                    stopOf(split),
                    split.topicId,
                    split.leaderEpoch.orElse(null),
                    split.skipped,
                    split.caughtUpAt,
                    split.deleted,
                    split.gaps));
        }

        @Override
        public KafkaSplit deserialize(int version, byte[] bytes) throws IOException {
            if (version == 0) {
                return of(new KafkaPartitionSplitSerializer().deserialize(version, bytes))
                        .surveyed(0);
            }
            Stored stored = FORM.read(bytes);
            return new KafkaSplit(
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
}
