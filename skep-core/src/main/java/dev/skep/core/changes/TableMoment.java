package dev.skep.core.changes;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFootprint;
import java.util.Map;

/**
 * A table at one moment, with enough to read it again later, or to know that this is no longer possible.
 *
 * @param transaction every lower one had ended
 */
public record TableMoment(
        @JsonProperty("writeIds") IdSnapshot writeIds,
        @JsonProperty("transaction") long transaction,
        @JsonProperty("partitions") Map<String, PartitionFootprint> partitions) {
    /** Before the first row. */
    static final TableMoment EMPTY = new TableMoment(IdSnapshot.upTo(0), 0, Map.of());
}
