package dev.skep.ingest.kafka.compat;

import dev.skep.ingest.kafka.KafkaBatch;
import dev.skep.ingest.kafka.KafkaPosition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaRecordEmitter;
import org.apache.flink.connector.kafka.source.reader.KafkaSourceReader;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The connector's reader, whose checkpoints hold a {@link KafkaPosition} for each partition. */
final class KafkaReader extends KafkaSourceReader<RowData> {
    private final LongCounter skipped;
    private final Set<String> assigned = new HashSet<>();

    /** @param skipped gets the offsets that were passed over, since the start of the run */
    KafkaReader(
            KafkaSourceFetcherManager fetchers,
            KafkaRecordEmitter<RowData> rows,
            Configuration properties,
            SourceReaderContext context,
            KafkaSourceReaderMetrics metrics,
            LongCounter skipped) {
        super(
                new FutureCompletingBlockingQueue<>(),
                fetchers,
                new Emitter(
                        rows, skipped, context.metricGroup().getIOMetricGroup().getNumRecordsInCounter()),
                properties,
                context,
                metrics);
        this.skipped = skipped;
    }

    /** If two slow rounds of discovery overlap, the connector assigns a partition twice, each time at its start. */
    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        List<KafkaPartitionSplit> unknown = new ArrayList<>();
        for (KafkaPartitionSplit split : splits) {
            if (assigned.add(split.splitId())) {
                unknown.add(split);
            }
        }
        if (!unknown.isEmpty()) {
            super.addSplits(unknown);
        }
    }

    @Override
    protected KafkaPartitionSplitState initializedState(KafkaPartitionSplit split) {
        Progress progress = new Progress(KafkaSplit.positionOf(split));
        skipped.add(progress.lastMove.skipped());
        return progress;
    }

    @Override
    protected KafkaPartitionSplit toSplitType(String id, KafkaPartitionSplitState state) {
        Progress progress = (Progress) state;
        return new KafkaSplit(progress.lastMove.at(progress.getCurrentOffset(), progress.leaderEpoch));
    }

    private static final class Progress extends KafkaPartitionSplitState {
        KafkaPosition lastMove;
        Optional<Integer> leaderEpoch;

        Progress(KafkaPosition split) {
            super(new KafkaSplit(split));
            this.lastMove = split;
            this.leaderEpoch = split.leaderEpoch();
        }
    }

    private record Emitter(KafkaRecordEmitter<RowData> rows, LongCounter skipped, Counter recordsIn)
            implements RecordEmitter<ConsumerRecord<byte[], byte[]>, RowData, KafkaPartitionSplitState> {
        @Override
        public void emitRecord(
                ConsumerRecord<byte[], byte[]> record, SourceOutput<RowData> output, KafkaPartitionSplitState state)
                throws Exception {
            Progress progress = (Progress) state;
            if (record instanceof KafkaBatch.Move move) {
                recordsIn.dec();
                skipped.add(move.to.skipped() - progress.lastMove.skipped());
                progress.lastMove = move.to;
                progress.leaderEpoch = move.to.leaderEpoch();
                progress.setCurrentOffset(move.to.offset());
            } else {
                rows.emitRecord(record, output, state);
                progress.leaderEpoch = record.leaderEpoch();
            }
        }
    }
}
