package dev.skep.core.changes;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFootprint;
import java.util.Map;

/**
 * A table at one moment, with enough to read it again later, or to know that this is no longer possible.
 *
 * @param transaction every lower one had ended
 */
public record TableMoment(IdSnapshot writeIds, long transaction, Map<String, PartitionFootprint> partitions) {
    /** Before the first row. */
    static final TableMoment EMPTY = new TableMoment(IdSnapshot.upTo(0), 0, Map.of());
}
