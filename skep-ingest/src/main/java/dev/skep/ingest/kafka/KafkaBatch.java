package dev.skep.ingest.kafka;

import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The records of one poll, followed by the positions that those records do not imply. */
public final class KafkaBatch implements RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> {
    /** Poses as a record, so that it reaches the checkpointed state only after the records before it. */
    public static final class Move extends ConsumerRecord<byte[], byte[]> {
        public final KafkaPosition to;

        Move(KafkaPosition to) {
            super(to.topic(), to.partition().partition(), to.offset(), null, null);
            this.to = to;
        }
    }

    private final RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> polled;
    private final Set<String> discarded;
    private final Iterator<KafkaPosition> moves;
    private boolean inPolled = true;
    private @Nullable Move move;

    /** @param discarded the splits whose records are passed over */
    KafkaBatch(
            RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> polled,
            Set<String> discarded,
            List<KafkaPosition> moves) {
        this.polled = polled;
        this.discarded = discarded;
        this.moves = moves.iterator();
    }

    static KafkaBatch of(List<KafkaPosition> moves) {
        return new KafkaBatch(new RecordsBySplits.Builder<ConsumerRecord<byte[], byte[]>>().build(), Set.of(), moves);
    }

    @Override
    public @Nullable String nextSplit() {
        while (inPolled) {
            String split = polled.nextSplit();
            if (split == null) {
                inPolled = false;
            } else if (!discarded.contains(split)) {
                return split;
            }
        }
        move = moves.hasNext() ? new Move(moves.next()) : null;
        return move == null ? null : move.to.splitId();
    }

    @Override
    public @Nullable ConsumerRecord<byte[], byte[]> nextRecordFromSplit() {
        if (inPolled) {
            return polled.nextRecordFromSplit();
        }
        Move only = move;
        move = null;
        return only;
    }

    @Override
    public Set<String> finishedSplits() {
        return polled.finishedSplits();
    }
}
