package dev.skep.core.read;

import dev.skep.core.HiveVersion;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.SparkFiles;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Renumbering;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileStatus;

/**
 * A table, locked if it is transactional, from which the partitions that a filter wants can be planned.
 *
 * <p>A plan names every file. If the lock is lost later, a reader finds either the same file or
 * none, and none is an error.
 */
public final class TableRead implements AutoCloseable {
    private final MetastoreConnection metastore;
    private final Storage storage;
    private final HiveTable table;
    private final RowFilter filter;
    private final Supplier<TableSnapshot> moment;
    private final TableParts parts;
    private final Optional<HiveTransaction> transaction;

    TableRead(
            MetastoreConnection metastore,
            Storage storage,
            HiveTable table,
            RowFilter filter,
            Supplier<TableSnapshot> moment) {
        this.metastore = metastore;
        this.storage = storage;
        this.table = table;
        this.filter = filter;
        this.moment = moment;
        this.parts = new TableParts(metastore, table);
        this.transaction = table.isTransactional()
                ? Optional.of(HiveTransaction.forReading(metastore, "read of " + table.name()))
                : Optional.empty();
    }

    /** In one request, since a second could queue behind someone who waits for the first. */
    void lock() {
        boolean byPartition = table.isPartitioned() && table.hive() != HiveVersion.HIVE_4;
        transaction.ifPresent(
                open -> open.lock(TableLock.toRead(table.name(), byPartition ? parts.names(filter) : List.of())));
    }

    public List<ReadSplit> plan(SplitSizes sizes) {
        return plan(sizes, all -> all);
    }

    /** The choice picks among the parts that the filter leaves. */
    public List<ReadSplit> plan(SplitSizes sizes, UnaryOperator<List<TablePart>> choice) {
        return plan(sizes, choice, false);
    }

    /** For a reader that needs each row's id. */
    public List<ReadSplit> planWithIds(SplitSizes sizes) {
        return plan(sizes, all -> all, true);
    }

    /** The table as it was at earlier write ids. It fails if a compaction has merged them with later ones. */
    public List<ReadSplit> planAsOf(SplitSizes sizes, IdSnapshot writeIds) {
        return plan(
                sizes,
                all -> all,
                false,
                Optional.of(new TableSnapshot(snapshot().transactions(), writeIds)));
    }

    private List<ReadSplit> plan(SplitSizes sizes, UnaryOperator<List<TablePart>> choice, boolean withIds) {
        return plan(sizes, choice, withIds, transaction.map(open -> snapshot()));
    }

    private List<ReadSplit> plan(
            SplitSizes sizes,
            UnaryOperator<List<TablePart>> choice,
            boolean withIds,
            Optional<TableSnapshot> snapshot) {
        SplitPlanner planner = planner(snapshot.map(TableSnapshot::writeIds).orElse(IdSnapshot.EVERYTHING), sizes);
        List<ReadSplit> splits = new ArrayList<>();
        // Partitions are listed after the snapshot, so none that a committed write made can be missing.
        for (TablePart part : choice.apply(describe(names()))) {
            try {
                if (snapshot.isPresent()) {
                    PartitionFiles files = PartitionFiles.list(storage, part.location(), snapshot.get());
                    splits.addAll(
                            withIds
                                    ? planner.planWithIds(part.name(), files.rows(), files.deletes())
                                    : planner.plan(part, files.rows(), files.deletes()));
                } else {
                    splits.addAll(planner.plan(part, plainFiles(part)));
                }
            } catch (IOException e) {
                throw Storage.failed("list " + part.location(), e);
            }
        }
        requireStillLocked();
        return splits;
    }

    public TableSnapshot snapshot() {
        return moment.get();
    }

    public List<String> names() {
        return parts.names(filter);
    }

    public List<TablePart> describe(List<String> names) {
        SparkFiles.requireNoStreamLog(storage, table);
        return parts.describe(names);
    }

    List<FileStatus> plainFiles(TablePart part) throws IOException {
        return SparkFiles.list(storage, table, part.location());
    }

    SplitPlanner planner(IdSnapshot writeIds, SplitSizes sizes) {
        return new SplitPlanner(new OrcFiles(storage, table), writeIds, sizes.bytes(), sizes.fileOpenCost());
    }

    public Storage storage() {
        return storage;
    }

    public Renumbering renumbering() {
        return new Renumbering(metastore, table);
    }

    /** Only a transaction that is still open proves that nothing was cleaned during a listing. */
    public void requireStillLocked() {
        transaction.ifPresent(HiveTransaction::heartbeat);
    }

    @Override
    public synchronized void close() {
        transaction.ifPresent(HiveTransaction::close);
    }
}
