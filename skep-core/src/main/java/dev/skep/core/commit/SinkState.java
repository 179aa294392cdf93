package dev.skep.core.commit;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.StoredForm;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.table.TableShape;
import java.util.List;

/**
 * What a sink keeps in a checkpoint.
 *
 * @param committed the last commit that was known to have succeeded
 * @param pending later batches in order, each of which may or may not have been committed since
 * @param stagingDirectories where this job and its forerunners put their files
 */
public record SinkState(
        @JsonProperty("sinkId") String sinkId,
        @JsonProperty("table") TableShape table,
        @JsonProperty("committed") CommitPosition committed,
        @JsonProperty("pending") List<StagedBatch> pending,
        @JsonProperty("stagingDirectories") List<String> stagingDirectories) {
    public static final StoredForm<SinkState> FORM =
            new StoredForm<>("the sink's saved state", SinkState.class, 2, SinkState::addKeyRules);

    public SinkState {
        pending = List.copyOf(pending);
        stagingDirectories = List.copyOf(stagingDirectories);
    }

    private static void addKeyRules(ObjectNode state) {
        for (JsonNode batch : state.path("pending")) {
            if (batch.get("key") instanceof ObjectNode key) {
                key.putObject("rules").put("kind", "CHANGES").putNull("written").put("deleteRetentionMillis", 0);
            }
        }
    }
}
