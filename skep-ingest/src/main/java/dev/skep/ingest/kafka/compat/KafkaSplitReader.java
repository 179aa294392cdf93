package dev.skep.ingest.kafka.compat;

import dev.skep.ingest.compat.KafkaInternals;
import dev.skep.ingest.kafka.GaplessReader;
import dev.skep.ingest.kafka.KafkaPosition;
import java.io.IOException;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The connector's split reader, with a {@link GaplessReader} around each of its calls. */
final class KafkaSplitReader extends KafkaPartitionSplitReader {
    private final GaplessReader reader;

    KafkaSplitReader(
            GaplessReader.Rules rules,
            Properties given,
            SourceReaderContext context,
            KafkaSourceReaderMetrics metrics) {
        super(GaplessReader.withoutReset(given), context, metrics);
        this.reader = new GaplessReader(rules, given, new Inherited(), KafkaInternals.consumerOf(this));
    }

    private final class Inherited implements GaplessReader.Connector {
        @Override
        public void assign(List<KafkaPosition> positions) {
            KafkaSplitReader.super.handleSplitsChanges(new SplitsAddition<>(
                    positions.stream().<KafkaPartitionSplit>map(KafkaSplit::new).toList()));
        }

        @Override
        public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> poll() throws IOException {
            return KafkaSplitReader.super.fetch();
        }
    }

    @Override
    public void handleSplitsChanges(SplitsChange<KafkaPartitionSplit> change) {
        reader.add(change.splits().stream().map(KafkaSplit::positionOf).toList());
    }

    @Override
    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        return reader.fetch();
    }

    @Override
    public void close() throws Exception {
        try {
            reader.close();
        } finally {
            super.close();
        }
    }
}
