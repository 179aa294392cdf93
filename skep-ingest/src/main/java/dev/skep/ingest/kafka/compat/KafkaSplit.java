package dev.skep.ingest.kafka.compat;

import dev.skep.ingest.kafka.KafkaPosition;
import java.io.IOException;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Carries a {@link KafkaPosition} through the connector, and into its checkpoints. */
final class KafkaSplit extends KafkaPartitionSplit {
    private final KafkaPosition position;

    KafkaSplit(KafkaPosition position) {
        super(position.partition(), position.offset(), position.stop());
        this.position = position;
    }

    static KafkaPosition positionOf(KafkaPartitionSplit split) {
        return split instanceof KafkaSplit own
                ? own.position
                : KafkaPosition.of(
                        split.getTopicPartition(),
                        split.getStartingOffset(),
                        split.getStoppingOffset().orElse(NO_STOPPING_OFFSET));
    }

    /** Version 0 is the connector's own form, which has the offsets alone. */
    static final class Serializer implements SimpleVersionedSerializer<KafkaPartitionSplit> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(KafkaPartitionSplit split) throws IOException {
            return positionOf(split).toBytes();
        }

        @Override
        public KafkaSplit deserialize(int version, byte[] bytes) throws IOException {
            return new KafkaSplit(
                    version == 0
                            ? positionOf(new KafkaPartitionSplitSerializer().deserialize(version, bytes))
                                    .surveyed(0)
                            : KafkaPosition.fromBytes(bytes));
        }
    }
}
