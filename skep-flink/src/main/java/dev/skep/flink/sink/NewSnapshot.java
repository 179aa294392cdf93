package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.key.SnapshotStarts;
import dev.skep.core.key.SnapshotStarts.Start;
import dev.skep.core.key.TableKey;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.read.TableBatches;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Keeps a stream that begins with a snapshot off the rows that an earlier stream of the same source has left. Rows that
 * were in the table before any such stream are its history, and may stay.
 *
 * @param accepted the user has said that old rows may stay
 */
record NewSnapshot(List<String> sources, List<String> columns, boolean accepted) implements Serializable {

    static NewSnapshot of(List<String> sources, HiveTable table, TableKey key, boolean accepted) {
        List<String> columns = table.columns().stream()
                .map(Column::name)
                .filter(name -> key.rules().writes(name) && !key.columns().contains(name))
                .toList();
        return new NewSnapshot(sources, columns.isEmpty() ? key.columns() : columns, accepted);
    }

    /** @param restored the job goes on from its state, and so takes no snapshot */
    void admit(HiveSettings hive, HiveTable table, String sinkId, boolean restored) {
        SnapshotStarts starts = new SnapshotStarts(new Storage(hive), table);
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            Map<String, Start> earlier = starts.read();
            if (earlier.containsKey(sinkId)) {
                return;
            }
            long lastWriteId = restored
                    ? 0
                    : new Snapshots(metastore).of(table.name()).writeIds().highWatermark();
            Start own = new Start(sources, columns, lastWriteId);
            OptionalLong since = earlier.values().stream()
                    .filter(own::overlaps)
                    .mapToLong(Start::afterWriteId)
                    .min();
            if (!restored
                    && !accepted
                    && since.isPresent()
                    && new TableBatches(hive, table).hasRowsWrittenAfter(since.getAsLong())) {
                throw refusal(table);
            }
            starts.note(sinkId, own);
        } catch (IOException e) {
            throw Storage.failed("note the start of a stream into " + table.name(), e);
        }
    }

    private SkepException refusal(HiveTable table) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_OPERATION,
                "another stream has filled %s from %s".formatted(table.name(), String.join(" and ", sources)),
                "This job begins with a new snapshot, which would leave the rows that have been deleted there since.",
                "To start over, first run TRUNCATE TABLE %s.".formatted(table.name()),
                "If those rows may stay, or the other stream has other keys, set '%s' = 'true'."
                        .formatted(SinkOptions.ACCEPT_DROPPED_DELETES.key()));
    }
}
