package dev.skep.core.compact;

import dev.skep.core.HiveSettings;
import dev.skep.core.concurrent.Retry;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** Compacts the partitions of one table, one at a time. Not for use by several threads. */
public final class Compactor implements AutoCloseable {
    private static final int LISTING_TRIES = 3;

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final HiveTable table;
    private final Dispatcher dispatcher;

    /** What a compaction did. The files are those that a query opens. */
    public record Result(
            String partition,
            CompactionKind type,
            int filesBefore,
            int filesAfter,
            long bytes,
            Duration time,
            Worker by) {}

    public Compactor(HiveSettings settings, HiveTable table, Path stagingRoot, MergeRunner runner) {
        this.metastore = new MetastoreConnection(settings);
        this.storage = new Storage(settings);
        this.table = table;
        this.dispatcher = new Dispatcher(metastore, new OwnWorker(metastore, storage, stagingRoot, runner));
    }

    public List<String> partitions() {
        return table.isPartitioned() ? new Partitions(metastore, table.name()).names() : List.of("");
    }

    /** Compacts now, and waits. Empty if there was nothing to merge. */
    public Optional<Result> compact(String partition, boolean major) {
        return compact(partition, major, Instant.MAX);
    }

    /**
     * The same, within a time.
     *
     * @param deadline when to stop waiting for Hive's worker
     */
    public Optional<Result> compact(String partition, boolean major, Instant deadline) {
        return compact(
                partition,
                deadline,
                0,
                plan -> Optional.of(major ? CompactionKind.MAJOR : CompactionKind.MINOR)
                        .filter(type -> plan.hasWork(major)));
    }

    /** Where a major compaction would take history from a change stream, more deltas than are tolerated get a minor one. */
    Optional<Result> compact(
            String partition, Instant deadline, int tolerated, Function<MergePlan, Optional<CompactionKind>> choice) {
        long start = System.nanoTime();
        try {
            OptionalLong limit = new HistoryClaims(storage, table).highestFoldable();
            Optional<CompactionTarget> found = target(partition, limit.isPresent());
            if (found.isEmpty()) {
                return Optional.empty();
            }
            CompactionTarget target = found.get();
            MergePlan plan = look(snapshot -> MergePlan.of(storage, target.location(), snapshot));
            Optional<CompactionKind> type = choice.apply(plan);
            if (limit.isPresent()
                    && type.isPresent()
                    && !(type.get() == CompactionKind.MAJOR && canFold(target, plan, limit.getAsLong()))) {
                type = Optional.of(CompactionKind.MINOR)
                        .filter(minor -> plan.deltaCount() > tolerated
                                && plan.withoutOldestMerge().hasWork(false));
            }
            if (type.isEmpty()) {
                return Optional.empty();
            }
            int before = files(target).size();
            Worker by = dispatcher.compact(target, type.get(), deadline);
            List<DataFile> after = files(target);
            return Optional.of(new Result(
                    partition,
                    type.get(),
                    before,
                    after.size(),
                    after.stream().mapToLong(DataFile::length).sum(),
                    Duration.ofNanos(System.nanoTime() - start),
                    by));
        } catch (IOException e) {
            throw Storage.failed("compact " + table.name() + (partition.isEmpty() ? "" : "/" + partition), e);
        }
    }

    /** Only Skep's own worker can stop at the limit. A small share is not worth rewriting the base for. */
    private boolean canFold(CompactionTarget target, MergePlan whole, long limit) throws IOException {
        if (whole.staysWithin(limit) || !dispatcher.canWork()) {
            return whole.staysWithin(limit);
        }
        MergePlan part = look(snapshot -> MergePlan.of(storage, target.location(), snapshot, limit));
        return part.hasWork(true) && part.deltaBytes() >= whole.deltaBytes() / 4;
    }

    private Optional<CompactionTarget> target(String partition, boolean claimed) {
        if (!table.isPartitioned()) {
            return Optional.of(new CompactionTarget(table, "", new Path(table.location()), claimed));
        }
        return new Partitions(metastore, table.name())
                .get(List.of(partition)).stream()
                        .findFirst()
                        .map(found -> new CompactionTarget(
                                table, partition, new Path(found.storage().location()), claimed));
    }

    private List<DataFile> files(CompactionTarget target) throws IOException {
        PartitionFiles files = look(snapshot -> PartitionFiles.list(storage, target.location(), snapshot));
        return Stream.concat(files.rows().stream(), files.deletes().stream()).toList();
    }

    @FunctionalInterface
    private interface Listing<T> {
        T of(TableSnapshot snapshot) throws IOException;
    }

    /** Only counts depend on this, so it takes no lock, and tries again if the cleaner gets in the way. */
    private <T> T look(Listing<T> listing) throws IOException {
        Snapshots snapshots = new Snapshots(metastore);
        return Retry.upTo(LISTING_TRIES, FileNotFoundException.class::isInstance)
                .run(number -> {
                    IdSnapshot transactions = snapshots.transactions();
                    return listing.of(new TableSnapshot(transactions, snapshots.writeIds(table.name(), transactions)));
                });
    }

    @Override
    public void close() {
        metastore.close();
    }
}
