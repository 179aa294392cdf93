package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.key.MirrorStarts;
import dev.skep.core.key.MirrorStarts.Start;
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
import org.jspecify.annotations.Nullable;

/**
 * A stream that keeps a table equal to its sources. If it begins with a snapshot, it must not meet the rows that an earlier
 * stream of one of them has left. Rows that were in the table before any such stream are its history, and may stay.
 *
 * @param snapshots those of the sources of whose earlier deletes it would not learn
 */
record Mirror(List<String> sources, List<String> snapshots, List<String> columns) implements Serializable {

    /** @param accepted the user has said that old rows may stay */
    static @Nullable Mirror of(List<KeySource> sources, HiveTable table, TableKey key, boolean accepted) {
        List<SourceFacts> mirrored = sources.stream()
                .filter(source ->
                        !source.key().isEmpty() && !source.facts().name().isEmpty())
                .map(KeySource::facts)
                .toList();
        List<String> columns = table.columns().stream()
                .map(Column::name)
                .filter(name -> key.rules().writes(name) && !key.columns().contains(name))
                .toList();
        return mirrored.isEmpty()
                ? null
                : new Mirror(
                        mirrored.stream().map(SourceFacts::name).distinct().toList(),
                        mirrored.stream()
                                .filter(source -> source.beginsWithSnapshot() && !accepted)
                                .map(SourceFacts::name)
                                .distinct()
                                .toList(),
                        columns.isEmpty() ? key.columns() : columns);
    }

    /** For a job that starts without state. */
    void requireNoEarlierRows(HiveSettings hive, HiveTable table, String sinkId) {
        OptionalLong since = read(new MirrorStarts(new Storage(hive), table), table).entrySet().stream()
                .filter(other ->
                        !other.getKey().equals(sinkId) && other.getValue().overlaps(snapshots, columns))
                .mapToLong(other -> other.getValue().afterWriteId())
                .min();
        if (since.isPresent() && new TableBatches(hive, table).hasRowsWrittenAfter(since.getAsLong())) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "another stream has filled %s from %s"
                                    .formatted(table.name(), String.join(" and ", snapshots)),
                            "This job begins with what is there now, and would leave the rows that have been deleted since.")
                    .withAdvice(
                            "To start over, first run TRUNCATE TABLE %s. Only what the source still has comes back."
                                    .formatted(table.name()),
                            "If those rows may stay, or the other stream has other keys, set '%s' = 'true'."
                                    .formatted(SinkOptions.ACCEPT_DROPPED_DELETES.key()));
        }
    }

    /**
     * Puts the stream on record, before it commits a row.
     *
     * @param hasCommitted it has done so without a record, so any row may be its own
     */
    void note(HiveSettings hive, HiveTable table, String sinkId, boolean hasCommitted) {
        MirrorStarts starts = new MirrorStarts(new Storage(hive), table);
        if (read(starts, table).containsKey(sinkId)) {
            return;
        }
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            long lastWriteId = hasCommitted
                    ? 0
                    : new Snapshots(metastore).of(table.name()).writeIds().highWatermark();
            starts.note(sinkId, new Start(sources, columns, lastWriteId));
        } catch (IOException e) {
            throw Storage.failed("note the start of a stream into " + table.name(), e);
        }
    }

    private static Map<String, Start> read(MirrorStarts starts, HiveTable table) {
        try {
            return starts.read();
        } catch (IOException e) {
            throw Storage.failed("look for earlier streams into " + table.name(), e);
        }
    }
}
