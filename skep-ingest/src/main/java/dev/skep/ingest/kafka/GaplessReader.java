package dev.skep.ingest.kafka;

import dev.skep.core.SkepException;
import dev.skep.flink.runtime.Failures;
import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.dirty.DataLossOption;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads each partition without a gap, and from one and the same log.
 *
 * <ul>
 *   <li>The consumer never resets an offset by itself. Where a position is not in the log, the job stops.
 *   <li>A position moves past the markers of transactions and past aborted records, so that their expiry is no loss.
 *   <li>The consumer fetches by topic id, and takes a new topic's id without complaint. So its ids are compared with
 *       the saved ones after each poll, before a record is handed on.
 * </ul>
 */
public final class GaplessReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GaplessReader.class);
    private static final Duration TOPIC_ID_PATIENCE = Duration.ofSeconds(5);

    /**
     * What the table asks of its readers.
     *
     * @param pinned where the run began, unless its table gives offsets
     * @param tombstoneMillis how long a tombstone is kept, if the table has deletes and a topic is compacted
     */
    public record Rules(
            String table,
            boolean failOnDataLoss,
            @Nullable KafkaStart pinned,
            boolean byPattern,
            @Nullable Long tombstoneMillis,
            boolean changelog)
            implements Serializable {}

    /** The split reader of Flink's connector, which owns the consumer. */
    public interface Connector {
        /** Assigns the partitions to the consumer, except those that have nothing to read. */
        void assign(List<KafkaPosition> positions);

        RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> poll() throws IOException;
    }

    private final Rules rules;
    private final Connector connector;
    private final Properties given;
    private final Consumer<?, ?> consumer;
    private final Metadata metadata;
    private final @Nullable KafkaCompaction compaction;

    /** Where each assigned partition stands, once all that was fetched has been emitted. */
    private final Map<TopicPartition, KafkaPosition> positions = new HashMap<>();

    /** The partitions whose position the checkpointed state has yet to be told. */
    private final Set<TopicPartition> moved = new HashSet<>();

    private final Set<TopicPartition> restoredWithId = new HashSet<>();

    private @Nullable KafkaSurvey survey;

    /** @param given the table's properties for its consumers */
    public GaplessReader(Rules rules, Properties given, Connector connector, Consumer<?, ?> consumer) {
        this.rules = rules;
        this.connector = connector;
        this.given = given;
        this.compaction = rules.tombstoneMillis() == null
                ? null
                : new KafkaCompaction(rules.tombstoneMillis(), rules.changelog());
        this.consumer = consumer;
        this.metadata = KafkaInternals.metadataOf(consumer);
    }

    /** The properties that the connector's consumer must have. */
    public static Properties withoutReset(Properties given) {
        Properties properties = new Properties();
        properties.putAll(given);
        properties.setProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return properties;
    }

    public void add(List<KafkaPosition> splits) {
        List<KafkaPosition> added = withOffsets(splits);
        connector.assign(added);
        added.forEach(split -> positions.put(split.partition(), split));
        // The connector has let go of those that have nothing to read.
        positions.keySet().retainAll(consumer.assignment());
        added.forEach(split -> moved.add(split.partition()));
        added.stream().filter(split -> split.topicId() != null).forEach(split -> restoredWithId.add(split.partition()));
        if (added.stream().anyMatch(split -> split.topicId() == null)) {
            askForTopicIds();
        }
        compareTopicIds();
        added.forEach(split -> seek(split.partition()));
    }

    /** Replaces "earliest" and "the group's" by the offsets that they mean now. */
    private List<KafkaPosition> withOffsets(List<KafkaPosition> splits) {
        Set<TopicPartition> fromGroup = startingAt(splits, KafkaPosition.OF_GROUP);
        Set<TopicPartition> fromEarliest = startingAt(splits, KafkaPosition.EARLIEST);
        String group = given.getProperty(ConsumerConfig.GROUP_ID_CONFIG);
        Map<TopicPartition, OffsetAndMetadata> committed =
                fromGroup.isEmpty() || group == null ? Map.of() : uninterrupted(() -> consumer.committed(fromGroup));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (TopicPartition partition : fromGroup) {
            OffsetAndMetadata own = committed.get(partition);
            KafkaStart pinned = rules.pinned();
            if (own != null) {
                offsets.put(partition, own.offset());
            } else if (pinned != null) {
                offsets.put(partition, pinned.of(partition));
            } else if ("earliest".equals(given.getProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))) {
                fromEarliest.add(partition);
            } else {
                throw Failures.forFlink(KafkaLosses.noStart(rules.table(), partition, String.valueOf(group)));
            }
        }
        offsets.putAll(uninterrupted(() -> consumer.beginningOffsets(fromEarliest)));
        return splits.stream()
                .map(split -> split.at(offsets.getOrDefault(split.partition(), split.offset()), split.leaderEpoch()))
                .map(split -> compaction == null ? split : compaction.begin(split, System.currentTimeMillis()))
                .map(split -> compaction != null && rules.changelog()
                        ? split
                        : split.surveyed(Math.max(0, split.gaps().compactedBefore())))
                .toList();
    }

    private static Set<TopicPartition> startingAt(List<KafkaPosition> splits, long marker) {
        return splits.stream()
                .filter(split -> split.offset() == marker)
                .map(KafkaPosition::partition)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** A poll of a quiet topic takes ten seconds, and a savepoint before its end should have the ids too. */
    private void askForTopicIds() {
        try {
            uninterrupted(() -> consumer.endOffsets(positions.keySet(), TOPIC_ID_PATIENCE));
        } catch (TimeoutException e) {
            LOG.info("The topic ids of {} will be noted after a later poll", rules.table(), e);
        }
    }

    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        if (!moved.isEmpty() || advanceSurvey()) {
            return KafkaBatch.of(takeMoves());
        }
        try {
            RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> batch = connector.poll();
            advance(KafkaInternals.pollOf(batch));
            Set<String> replaced = compareTopicIds();
            positions.keySet().retainAll(consumer.assignment());
            noteCatchingUp();
            noteDeletedTopics();
            return new KafkaBatch(batch, replaced, takeMoves());
        } catch (OffsetOutOfRangeException e) {
            if (compareTopicIds().isEmpty()) {
                leaveGaps(e);
            }
            // The connector may have polled other partitions' records before it met this.
            positions.keySet().forEach(this::seek);
            return KafkaBatch.of(takeMoves());
        }
    }

    /** Takes one poll at a time, so that the job can be stopped meanwhile. Returns false if no survey is due. */
    private boolean advanceSurvey() {
        if (survey == null) {
            List<KafkaPosition> due = positions.values().stream()
                    .filter(KafkaPosition::awaitsSurvey)
                    .toList();
            if (due.isEmpty()) {
                return false;
            }
            Map<TopicPartition, Long> ends = uninterrupted(() -> consumer.endOffsets(
                    due.stream().map(KafkaPosition::partition).toList()));
            survey = new KafkaSurvey(surveyConsumer(), due, ends);
        }
        KafkaSurvey current = survey;
        if (!current.advance()) {
            current.compactedBefore()
                    .forEach((partition, offset) -> move(
                            Objects.requireNonNull(positions.get(partition)).surveyed(offset)));
            survey = null;
            current.close();
        }
        return true;
    }

    /** It has no group, and leaves a position outside the log for the reader's own consumer to report. */
    private Consumer<?, ?> surveyConsumer() {
        Properties properties = new Properties();
        properties.putAll(given);
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        properties.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        properties.setProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public void close() {
        if (survey != null) {
            survey.close();
        }
    }

    private void advance(ConsumerRecords<?, ?> polled) {
        if (polled.isEmpty() && polled.nextOffsets().isEmpty()) {
            positions.values().stream().filter(this::isOvertaken).forEach(split -> seek(split.partition()));
        }
        requireEveryDelete(polled);
        for (TopicPartition partition : polled.partitions()) {
            List<? extends ConsumerRecord<?, ?>> records = polled.records(partition);
            ConsumerRecord<?, ?> last = records.get(records.size() - 1);
            positions.computeIfPresent(partition, (key, split) -> split.at(last.offset() + 1, last.leaderEpoch()));
        }
        polled.nextOffsets().forEach((partition, next) -> {
            KafkaPosition split = positions.get(partition);
            if (split != null && next.offset() > split.offset()) {
                move(split.pastGap(next.offset(), next.leaderEpoch()));
            }
        });
    }

    private void requireEveryDelete(ConsumerRecords<?, ?> polled) {
        long now = System.currentTimeMillis();
        polled.nextOffsets().forEach((partition, next) -> {
            KafkaPosition split = positions.get(partition);
            if (compaction != null
                    && split != null
                    && compaction.mayHaveMissedADelete(split, polled.records(partition), next.offset(), now)) {
                stopOrNote(KafkaLosses.compacted(rules.table(), split), false);
            }
        });
    }

    private void noteCatchingUp() {
        if (compaction == null) {
            return;
        }
        for (KafkaPosition split : List.copyOf(positions.values())) {
            OptionalLong lag = lagOf(split);
            KafkaPosition noted =
                    lag.isEmpty() ? split : compaction.afterPoll(split, lag.getAsLong(), System.currentTimeMillis());
            if (noted.caughtUpAt() != split.caughtUpAt()) {
                move(noted);
            }
        }
    }

    /** As of the last fetch. Empty if there has been none. */
    private OptionalLong lagOf(KafkaPosition split) {
        return uninterrupted(() -> consumer.currentLag(split.partition()));
    }

    /** The connector misses a topic that the table names, and takes no notice of one that a pattern has matched. */
    private void noteDeletedTopics() {
        if (!rules.byPattern()) {
            return;
        }
        Map<String, Boolean> gone = new HashMap<>();
        for (KafkaPosition split : List.copyOf(positions.values())) {
            if (split.topicId() != null && !split.deleted() && gone.computeIfAbsent(split.topic(), this::isGone)) {
                if (lagOf(split).orElse(1) > 0) {
                    stopOrNote(KafkaLosses.deleted(rules.table(), split), false);
                }
                move(split.ofDeletedTopic());
            }
        }
    }

    private boolean isGone(String topic) {
        try {
            return metadata.fetch().partitionsForTopic(topic).isEmpty()
                    && uninterrupted(() -> consumer.partitionsFor(topic, TOPIC_ID_PATIENCE))
                            .isEmpty();
        } catch (TimeoutException brokerIsAway) {
            return false;
        }
    }

    /**
     * A poll that meets an unknown error code in one partition drops what it has taken from the others, and the
     * connector takes that failure for an empty poll.
     */
    private boolean isOvertaken(KafkaPosition split) {
        TopicPartition partition = split.partition();
        try {
            return consumer.assignment().contains(partition)
                    && uninterrupted(() -> consumer.position(partition, Duration.ZERO)) > split.offset();
        } catch (TimeoutException beingValidated) {
            return false;
        } catch (LogTruncationException e) {
            // After the seek the next poll meets it again, and this one's finished splits are kept.
            return true;
        }
    }

    /** Returns the splits that go on in a new topic. */
    private Set<String> compareTopicIds() {
        Set<String> replaced = new HashSet<>();
        Map<String, String> ids = new HashMap<>();
        for (KafkaPosition split : List.copyOf(positions.values())) {
            String id = ids.computeIfAbsent(split.topic(), this::idOf);
            if (id == null || id.equals(split.topicId())) {
                continue;
            }
            if (split.topicId() == null) {
                move(split.inTopic(id));
                continue;
            }
            // The offset at which a bounded read ends means nothing in another topic.
            boolean ends = split.stop() != KafkaPosition.NO_STOP;
            stopOrNote(KafkaLosses.replaced(rules.table(), split, id, ends), ends);
            move(split.inTopic(id).at(0, Optional.empty()).surveyed(0));
            seek(split.partition());
            replaced.add(split.splitId());
        }
        return replaced;
    }

    private @Nullable String idOf(String topic) {
        Uuid id = metadata.topicIds().get(topic);
        return id == null || id.equals(Uuid.ZERO_UUID) ? null : id.toString();
    }

    private void leaveGaps(OffsetOutOfRangeException refusal) {
        Set<TopicPartition> existing = positions.keySet().stream()
                .filter(partition -> refusal.partitions().contains(partition)
                        || metadata.currentLeader(partition).leader.isPresent())
                .collect(Collectors.toSet());
        Map<TopicPartition, Long> firstKept = uninterrupted(() -> consumer.beginningOffsets(existing));
        Map<KafkaPosition, Long> gaps = new HashMap<>();
        firstKept.forEach((partition, first) -> {
            KafkaPosition split = Objects.requireNonNull(positions.get(partition));
            if (refusal instanceof LogTruncationException || first <= split.offset()) {
                if (refusal.partitions().contains(partition)) {
                    long next = whereTheLogGoesOn(split, refusal, first);
                    stopOrNote(KafkaLosses.truncated(rules.table(), split, next), false);
                    move(split.at(next, Optional.empty()));
                }
            } else {
                gaps.put(split, first);
            }
        });
        if (!gaps.isEmpty()) {
            stopOrNote(KafkaLosses.expired(rules.table(), gaps), false);
            gaps.forEach((split, first) -> move(split.skippingTo(first)));
        }
    }

    /** A log that is not known to be the one that the job has read may be a new topic's, and is read whole. */
    private long whereTheLogGoesOn(KafkaPosition split, OffsetOutOfRangeException refusal, long first) {
        TopicPartition partition = split.partition();
        OffsetAndMetadata fork = refusal instanceof LogTruncationException truncation
                ? truncation.divergentOffsets().get(partition)
                : null;
        if (fork != null) {
            return fork.offset();
        }
        return split.leaderEpoch().isEmpty() && !restoredWithId.contains(partition)
                ? first
                : uninterrupted(() -> consumer.endOffsets(Set.of(partition))).getOrDefault(partition, first);
    }

    private void stopOrNote(SkepException loss, boolean always) {
        if (always || rules.failOnDataLoss()) {
            throw Failures.forFlink(loss);
        }
        LOG.warn("Going on, as {} is false: {} {}", DataLossOption.KEY, loss.summary(), loss.details());
    }

    private void move(KafkaPosition to) {
        positions.put(to.partition(), to);
        moved.add(to.partition());
    }

    private List<KafkaPosition> takeMoves() {
        List<KafkaPosition> moves =
                moved.stream().map(positions::get).filter(Objects::nonNull).toList();
        moved.clear();
        return moves;
    }

    /** With the epoch, the consumer asks the leader whether its log still holds the records before the offset. */
    private void seek(TopicPartition partition) {
        KafkaPosition split = positions.get(partition);
        if (split != null) {
            consumer.seek(partition, new OffsetAndMetadata(split.offset(), split.leaderEpoch(), ""));
        }
    }

    /** Flink wakes the consumer to end a poll, and that ends whichever call is under way or comes next. */
    private static <T> T uninterrupted(Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (WakeupException e) {
                LOG.debug("Repeating a call that was woken", e);
            }
        }
    }
}
