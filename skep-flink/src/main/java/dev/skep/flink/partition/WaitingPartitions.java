package dev.skep.flink.partition;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.table.TableShape;

/** What a checkpoint holds of partition commit, with the table as it was when the partitions' files were written. */
public record WaitingPartitions(
        @JsonProperty("table") TableShape table,
        @JsonProperty("location") String location,
        @JsonProperty("readiness") Readiness.State readiness) {
    public static final StoredForm<WaitingPartitions> FORM =
            new StoredForm<>("the sink's waiting partitions", WaitingPartitions.class, 1);
}
