package dev.skep.core.batch;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.key.TableKey;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.ledger.Seals;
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
import org.jspecify.annotations.Nullable;

/**
 * How a batch enters its partitions.
 *
 * @param overwrite it replaces what they hold
 * @param basis for an overwrite or an update that reads its own table: what the table held before it was read
 * @param fileBytes staged files are joined up to this size, except in a full ACID table, which has one to a bucket
 * @param key if given, each row replaces those that have its key
 * @param exclusive it fails if a partition that it adds to has been written to since the basis
 * @param sealedFor the definition of the materialized table whose {@link Seals} it heeds
 */
public record Placement(
        boolean overwrite,
        @Nullable Basis basis,
        long fileBytes,
        @Nullable TableKey key,
        boolean exclusive,
        @Nullable String sealedFor)
        implements Serializable {
    public static final Placement APPEND = new Placement(false, null, 128L << 20);

    /** As a size: the files are the user's own, and keep their bytes and the ending of their names. */
    public static final long WHOLE_FILES = -1;

    public Placement(boolean overwrite, @Nullable Basis basis, long fileBytes) {
        this(overwrite, basis, fileBytes, null);
    }

    public Placement(boolean overwrite, @Nullable Basis basis, long fileBytes, @Nullable TableKey key) {
        this(overwrite, basis, fileBytes, key, false, null);
    }

    /** The write ids and first open transaction of a transactional table, and the time and the partitions of a plain one. */
    public record Basis(IdSnapshot writeIds, long transaction, long epochMillis, Set<String> partitions)
            implements Serializable {
        public static Basis now(HiveSettings hive, HiveTable table) {
            try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
                if (table.isTransactional()) {
                    TableSnapshot snapshot = new Snapshots(metastore).of(table.name());
                    return new Basis(
                            snapshot.writeIds(),
                            snapshot.transactions().firstUndecided(),
                            System.currentTimeMillis(),
                            Set.of());
                }
                return new Basis(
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
    }

    public static SkepException conflict(TableName table, String partition) {
        return new SkepException(
                ErrorCode.OVERWRITE_CONFLICT,
                "%s%s was written to while this overwrite read it"
                        .formatted(partition.isEmpty() ? "" : partition + " of ", table),
                "Going on would lose those rows, so nothing was changed.",
                "Run the statement again when nothing else writes there.");
    }
}
