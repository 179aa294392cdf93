package dev.skep.doris;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** A writer's transactions of one checkpoint, in the order in which they must appear. Savepoints hold this as JSON. */
record Transactions(@JsonProperty("waiting") List<Waiting> waiting) {
    /** @param copy of its rows, among the {@link KeptLoads}. Null if the job has no directory for checkpoints. */
    record Waiting(
            @JsonProperty("id") long id,
            @JsonProperty("copy") @Nullable String copy,
            @JsonProperty("headers") Map<String, String> headers) {}

    /** Version 1 has only the ids, each in eight bytes, the highest first. */
    static final class Serializer implements SimpleVersionedSerializer<Transactions> {
        private static final ObjectMapper JSON = new ObjectMapper();

        @Override
        public int getVersion() {
            return 2;
        }

        @Override
        public byte[] serialize(Transactions transactions) throws IOException {
            return JSON.writeValueAsBytes(transactions);
        }

        @Override
        public Transactions deserialize(int version, byte[] bytes) throws IOException {
            if (version > getVersion()) {
                throw new IOException("A newer Skep wrote this state of the Doris sink, in version " + version + ".");
            }
            if (version > 1) {
                return JSON.readValue(bytes, Transactions.class);
            }
            List<Waiting> waiting = new ArrayList<>();
            for (ByteBuffer ids = ByteBuffer.wrap(bytes); ids.hasRemaining(); ) {
                waiting.add(new Waiting(ids.getLong(), null, Map.of()));
            }
            return new Transactions(waiting);
        }
    }
}
