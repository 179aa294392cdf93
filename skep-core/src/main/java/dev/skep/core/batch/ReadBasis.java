package dev.skep.core.batch;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.Path;

/**
 * What a table held before a statement read it in order to write to it.
 *
 * @param writeIds of a transactional table
 * @param transaction the first that was still open
 * @param epochMillis a plain table's files of a later time are new
 * @param partitions of a plain table
 */
public record ReadBasis(IdSnapshot writeIds, long transaction, long epochMillis, Set<String> partitions)
        implements Serializable {
    public static ReadBasis now(HiveSettings hive, HiveTable table) {
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            if (table.isTransactional()) {
                TableSnapshot snapshot = new Snapshots(metastore).of(table.name());
                return new ReadBasis(
                        snapshot.writeIds(),
                        snapshot.transactions().firstUndecided(),
                        System.currentTimeMillis(),
                        Set.of());
            }
            return new ReadBasis(
                    IdSnapshot.EVERYTHING,
                    0,
                    dividingTime(new Storage(hive), new Path(table.location())),
                    Set.copyOf(new TableParts(metastore, table).names(RowFilter.ANY)));
        } catch (IOException e) {
            throw Storage.failed("look at the files of " + table.name(), e);
        }
    }

    /** Only files that are written from now on are dated later. An object store may date them in whole seconds. */
    private static long dividingTime(Storage storage, Path location) throws IOException {
        if (!storage.isObjectStore(location)) {
            return System.currentTimeMillis();
        }
        long endOfSecond = System.currentTimeMillis() / 1000 * 1000 + 999;
        while (System.currentTimeMillis() <= endOfSecond) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        return endOfSecond;
    }

    /** The error of an overwrite whose partition has been written to since its basis. */
    public static SkepException conflict(TableName table, String partition) {
        return new SkepException(
                        ErrorCode.OVERWRITE_CONFLICT,
                        "%s%s was written to while this overwrite read it"
                                .formatted(partition.isEmpty() ? "" : partition + " of ", table),
                        "Going on would lose those rows, so nothing was changed.")
                .withAdvice("Run the statement again when nothing else writes there.");
    }
}
