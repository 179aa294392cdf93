package dev.skep.ingest.kafka.compat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.ingest.kafka.KafkaPosition;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class KafkaSplitTest {
    private static final TopicPartition PARTITION = new TopicPartition("orders", 3);

    private final KafkaSplit.Serializer serializer = new KafkaSplit.Serializer();

    @Test
    void positionsUseTheConnectorsMarkersAndNames() {
        assertThat(List.of(KafkaPosition.EARLIEST, KafkaPosition.OF_GROUP, KafkaPosition.NO_STOP))
                .as("the markers of KafkaPartitionSplit")
                .containsExactly(
                        KafkaPartitionSplit.EARLIEST_OFFSET,
                        KafkaPartitionSplit.COMMITTED_OFFSET,
                        KafkaPartitionSplit.NO_STOPPING_OFFSET);
        assertThat(KafkaPosition.of(PARTITION, 5, 9).splitId())
                .isEqualTo(new KafkaPartitionSplit(PARTITION, 5).splitId());
    }

    @Test
    void aCheckpointKeepsTheWholePosition() throws IOException {
        KafkaPosition position =
                new KafkaPosition(PARTITION, 5, 9, "id", Optional.of(2), 3, 4, true, new KafkaPosition.Gaps(1, 0));

        KafkaSplit restored =
                serializer.deserialize(serializer.getVersion(), serializer.serialize(new KafkaSplit(position)));

        assertThat(KafkaSplit.positionOf(restored)).isEqualTo(position);
        assertThat(restored.getStoppingOffset()).contains(9L);
    }

    @Test
    void aCheckpointOfFlinksOwnConnectorIsRead() throws IOException {
        KafkaPartitionSplitSerializer flinks = new KafkaPartitionSplitSerializer();

        KafkaSplit restored =
                serializer.deserialize(flinks.getVersion(), flinks.serialize(new KafkaPartitionSplit(PARTITION, 5)));

        assertThat(KafkaSplit.positionOf(restored))
                .isEqualTo(KafkaPosition.of(PARTITION, 5, KafkaPosition.NO_STOP).surveyed(0));
    }
}
