package dev.skep.core.upsert;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.Renumbering;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.AscendingIds;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.Path;

/**
 * The rows that an UPDATE, DELETE or MERGE has named by their ids. It read them without a writer's lock, so it
 * commits only if each is still there.
 */
public final class NamedRows {
    private NamedRows() {}

    /** The staged file is the ids, one after another. */
    public static void stage(Storage storage, List<RowId> ids, Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(ids.size() * RowId.BYTES);
        ids.forEach(id -> id.putInto(bytes));
        storage.write(file, bytes.array());
    }

    public static void collect(Storage storage, StagedBatch batch, RowsToDelete rowsToDelete) throws IOException {
        for (StagedFile file : batch.files()) {
            if (file.content() != StagedFile.Content.DELETED_IDS) {
                continue;
            }
            ByteBuffer ids = ByteBuffer.wrap(storage.read(new Path(file.path())));
            for (long row = 0; row < file.rows(); row++) {
                RowId id = RowId.takeFrom(ids);
                if (rowsToDelete.contains(file.partition(), id)) {
                    throw new SkepException(
                            ErrorCode.AMBIGUOUS_MERGE,
                            "a row of %s matches more than one row of the source"
                                    .formatted(batch.shape().table()),
                            "Nothing was changed. Reduce the source to one row for each, or narrow the ON condition.");
                }
                rowsToDelete.add(file.partition(), id);
            }
        }
    }

    /** No transaction below {@code since} can have changed the table after the statement read it. */
    public static void requireStillThere(
            Storage storage, TargetTable target, RowsToDelete rowsToDelete, TableSnapshot snapshot, long since)
            throws IOException {
        HiveTable table = target.table();
        Scan ids = Scan.of(storage, table, List.of(), RowFilter.ANY);
        SplitPlanner planner = new SplitPlanner(ids.orc(), snapshot.writeIds(), Long.MAX_VALUE, 0);
        Map<String, Path> locations = target.locate(rowsToDelete.partitions());
        Map<String, PartitionFiles> files = new HashMap<>();
        for (String partition : rowsToDelete.partitions()) {
            Path location = locations.get(partition);
            if (location == null) {
                throw conflict(table, partition);
            }
            PartitionListing listing = PartitionListing.of(storage, location, snapshot);
            if (listing.base()
                    .filter(base -> base.compactor() >= since
                            && new Renumbering(target.metastore(), table).isPossible(partition, base, since))
                    .isPresent()) {
                throw conflict(table, partition);
            }
            files.put(partition, listing.files());
            if (table.hive() != HiveVersion.HIVE_4) {
                listing.requireUncleaned(location, snapshot);
            }
        }
        Parallel.forEach(rowsToDelete.buckets(), bucket -> {
            ReadSplit rows = planner.inOrderOfIds(
                    bucket.partition(), Objects.requireNonNull(files.get(bucket.partition())), bucket.number());
            try (AscendingIds live = new AscendingIds(ids.open(rows))) {
                rowsToDelete.forEach(bucket, id -> {
                    if (!live.advanceTo(id)) {
                        throw conflict(table, bucket.partition());
                    }
                });
            }
        });
    }

    private static SkepException conflict(HiveTable table, String partition) {
        return new SkepException(
                ErrorCode.WRITE_CONFLICT,
                "rows of %s%s were changed by another writer after this statement read them"
                        .formatted(partition.isEmpty() ? "" : partition + " of ", table.name()),
                "Going on would undo that change, so nothing was written. Run the statement again.");
    }
}
