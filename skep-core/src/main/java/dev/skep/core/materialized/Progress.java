package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a materialized table has followed its sources.
 *
 * @param commit the stream's last commit. The positions hold only while the ledger names the same
 * @param sources the write ids whose rows have all reached the table; null where the table is between two such states
 */
public record Progress(
        @JsonProperty("sinkId") String sinkId,
        @JsonProperty("commit") CommitPosition commit,
        @JsonProperty("sources") @Nullable Map<String, IdSnapshot> sources,
        @JsonProperty("epochMillis") long epochMillis) {}
