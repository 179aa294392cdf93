package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;

/**
 * What the sources held when each partition of a materialized table was last refreshed. A later refresh learns from it
 * whether they have lost rows.
 *
 * @param partitions by the table's partition, and then by the source's name
 */
public record Baselines(@JsonProperty("partitions") Map<String, Map<String, Baseline>> partitions) {
    /**
     * The part of one source from which one partition is computed.
     *
     * @param aligned that part is the partitions with the same values, and not the whole source
     * @param writeId every write up to this one was read
     * @param partitions how many partitions the part had
     * @param newestCreated when the last of them was created, by the metastore's clock, in milliseconds
     */
    public record Baseline(
            @JsonProperty("aligned") boolean aligned,
            @JsonProperty("writeId") long writeId,
            @JsonProperty("rows") long rows,
            @JsonProperty("partitions") int partitions,
            @JsonProperty("newestCreated") long newestCreated) {}
}
