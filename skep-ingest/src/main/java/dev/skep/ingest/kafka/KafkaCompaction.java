package dev.skep.ingest.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells when compaction may have removed a delete that a reader has yet to see. Kafka keeps a tombstone for
 * {@code delete.retention.ms}, so a reader is safe while it reaches the log's end that often, or meets no gap.
 */
public final class KafkaCompaction {
    /** The consumer property in which the topics' shortest retention travels through Flink's connector. */
    public static final String PROPERTY = "skep.tombstone-retention-ms";

    /** A running reader may be this far behind, whatever the retention. Each transaction's marker is a gap too. */
    private static final Duration KEEPING_UP = Duration.ofMinutes(10);

    private static final Duration NOTE_INTERVAL = Duration.ofSeconds(1);

    /** Where a partition ended at a time. */
    private record End(long offset, long time) {}

    private final long retentionMillis;
    private final boolean deletesAreRecords;
    private final Map<TopicPartition, End> ends = new HashMap<>();
    private final Set<TopicPartition> resuming = new HashSet<>();

    /** @param deletesAreRecords for a changelog format, whose delete is a record that its own tombstone supersedes */
    KafkaCompaction(long retentionMillis, boolean deletesAreRecords) {
        this.retentionMillis = retentionMillis;
        this.deletesAreRecords = deletesAreRecords;
    }

    KafkaPosition begin(KafkaPosition split, long now) {
        if (split.caughtUpAt() == 0 || split.awaitsSurvey()) {
            return split.caughtUp(now);
        }
        resuming.add(split.partition());
        return split;
    }

    /** For one poll, which has given these records and has moved the position to {@code next}. */
    boolean mayHaveMissedADelete(
            KafkaPosition from, List<? extends ConsumerRecord<?, ?>> records, long next, long now) {
        long behind = now - from.caughtUpAt();
        if (behind < KEEPING_UP.toMillis() && !resuming.contains(from.partition())) {
            return false;
        }
        // A gap may have ended the poll before this one.
        long expected = from.offset() - (from.gaps().lastEnd() == from.offset() ? 1 : 0);
        for (ConsumerRecord<?, ?> record : records) {
            if (deletesAreRecords
                    && record.value() == null
                    && record.offset() > expected
                    && record.offset() >= from.gaps().compactedBefore()) {
                return true;
            }
            expected = record.offset() + 1;
        }
        return behind > retentionMillis && next - from.offset() > records.size();
    }

    /** A reader that is always somewhat behind still passes the end that the partition had earlier. */
    KafkaPosition afterPoll(KafkaPosition split, long lag, long now) {
        TopicPartition partition = split.partition();
        End current = new End(split.offset() + lag, now);
        End end = lag <= 0 ? current : ends.computeIfAbsent(partition, none -> current);
        if (split.offset() < end.offset) {
            return split;
        }
        ends.remove(partition);
        boolean resumed = resuming.remove(partition);
        return resumed || end.time - split.caughtUpAt() >= NOTE_INTERVAL.toMillis() ? split.caughtUp(end.time) : split;
    }
}
