package dev.skep.flink.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.StoredForm;
import dev.skep.core.read.Follower;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.table.TableShape;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/**
 * A split, and how many of its live rows have been emitted. Rows in row groups that the filter skips are not counted.
 *
 * @param believesAllStatistics the count began in format version 1, which skipped more
 */
record SnapshotSplit(
        @JsonProperty("splitId") String splitId,
        @JsonProperty("files") ReadSplit files,
        @JsonProperty("emitted") long emitted,
        @JsonProperty("believesAllStatistics") boolean believesAllStatistics)
        implements SourceSplit {
    static final StoredForm<SnapshotSplit> FORM =
            new StoredForm<>("a split of the source", SnapshotSplit.class, 2, SnapshotSplit::migrateFirst);

    static SnapshotSplit unread(String splitId, ReadSplit files) {
        return new SnapshotSplit(splitId, files, 0, false);
    }

    private static void migrateFirst(ObjectNode split) {
        split.put("believesAllStatistics", split.required("emitted").asLong() > 0);
    }

    /** The splits that no reader has been given. None are known until the snapshot has been planned. */
    record Unassigned(
            @JsonProperty("planned") boolean planned,
            @JsonProperty("splits") List<SnapshotSplit> splits,
            @JsonProperty("position") @Nullable Position position) {
        static final StoredForm<Unassigned> FORM =
                new StoredForm<>("the source's saved state", Unassigned.class, 2, first -> {
                    first.required("splits").forEach(split -> migrateFirst((ObjectNode) split));
                    if (first.get("position") instanceof ObjectNode position) {
                        position.putNull("reader");
                    }
                });
    }

    /**
     * How far a source that follows its table has come.
     *
     * @param reader names its claim on the table's history. Null in a state of version 1.
     */
    record Position(
            @JsonProperty("table") TableShape table,
            @JsonProperty("cursor") Follower.Cursor cursor,
            @JsonProperty("reader") @Nullable UUID reader) {}
}
