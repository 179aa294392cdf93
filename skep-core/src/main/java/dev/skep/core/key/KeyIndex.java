package dev.skep.core.key;

import dev.skep.core.HiveVersion;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionFootprint;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Renumbering;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.DeleteEvents;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where in a table each key's rows are. It is a cache on the local disk, and never the truth:
 *
 * <ul>
 *   <li>It holds only what has committed, as of one snapshot, and moves to the next by reading the deltas between.
 *   <li>A partition whose changes cannot all be read as deltas is read again in full.
 *   <li>What takes no write id, such as a rebalance, is found by {@link #confirm}.
 *   <li>After a failure it starts again from nothing.
 * </ul>
 */
public final class KeyIndex implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KeyIndex.class);
    private static final long SPLIT_BYTES = 32L << 20;

    /** A live row. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Match(String partition, RowId id, byte[] version) {}

    /** A partition as last seen. Transactions from {@code since} on may have changed it. */
    private record Known(int number, PartitionFootprint footprint, long since, LongAdder rows) {}

    /** The reading that brings one partition up to date. */
    private record Update(String partition, Known known, List<ReadSplit> rows, List<DataFile> deletes) {}

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final TableKey key;
    private final String directory;
    private final Map<String, Known> partitions = new HashMap<>();
    private final Map<Integer, String> names = new HashMap<>();
    private final Set<String> confirmed = new HashSet<>();
    private @Nullable KeyEntries entries;
    private IdSnapshot indexed = IdSnapshot.upTo(0);
    private int nextNumber;
    private long rowsRead;
    private Predicate<byte[]> wanted = any -> true;

    public KeyIndex(MetastoreConnection metastore, Storage storage, TableKey key, String directory) {
        this.metastore = metastore;
        this.storage = storage;
        this.key = key;
        this.directory = directory;
    }

    public TableKey key() {
        return key;
    }

    /** Empties it first if most of it is obsolete. */
    public boolean needsReading() {
        if (entries != null && entries.isMostlyObsolete()) {
            close();
        }
        return entries == null;
    }

    /** How many keys it has read from the table's files, in all. */
    public long rowsRead() {
        return rowsRead;
    }

    /** From now until it is closed, other keys may be missing from it. Many threads call the test at once. */
    public void keepOnly(Predicate<byte[]> keys) {
        wanted = keys;
    }

    /** The caller keeps the snapshot's files from the cleaner. */
    public void catchUp(HiveTable table, TableSnapshot snapshot) throws IOException {
        if (entries == null) {
            entries = new KeyEntries(directory);
        }
        Set<String> present = Set.copyOf(new TableParts(metastore, table).names(RowFilter.ANY));
        List.copyOf(partitions.keySet()).stream()
                .filter(name -> !present.contains(name))
                .forEach(this::forget);
        // The metastore does not tell which partitions a write id has changed.
        boolean othersWrote = partitions.isEmpty()
                || !snapshot.writeIds().committedSince(indexed).isEmpty();
        confirmed.clear();
        refresh(
                table,
                snapshot,
                present.stream()
                        .filter(name -> othersWrote || !partitions.containsKey(name))
                        .toList());
        indexed = snapshot.writeIds();
    }

    /** Looks at the partitions' directories. If it returns false, what was found before may have been out of date. */
    public boolean confirm(HiveTable table, TableSnapshot snapshot, Collection<String> some) throws IOException {
        int before = nextNumber;
        int count = partitions.size();
        refresh(
                table,
                snapshot,
                some.stream()
                        .filter(name -> partitions.containsKey(name) && !confirmed.contains(name))
                        .toList());
        return nextNumber == before && partitions.size() == count;
    }

    /** Different keys may be looked up at once. */
    public List<Match> find(byte[] keyBytes) throws IOException {
        return entries().find(keyBytes, names::containsKey).stream()
                .map(entry ->
                        new Match(Objects.requireNonNull(names.get(entry.partition())), entry.id(), entry.version()))
                .toList();
    }

    /**
     * Takes in the caller's own commit at once, before a compaction can fold it into a base, and without a look at
     * the other partitions.
     *
     * @param written the files that it has put into each partition
     */
    public void add(HiveTable table, long writeId, List<Written> written) throws IOException {
        IdSnapshot after = indexed.with(writeId);
        SplitPlanner planner = planner(table, after);
        List<Update> updates = new ArrayList<>();
        for (Written files : written) {
            Known known = partitions.get(files.partition());
            // A new partition is read in full at the next commit.
            if (known != null) {
                PartitionFootprint footprint = known.footprint();
                for (AcidDirectory added : files.directories()) {
                    footprint = footprint.with(added);
                }
                updates.add(new Update(
                        files.partition(),
                        new Known(known.number(), footprint, known.since(), known.rows()),
                        planner.planWithIds(files.partition(), files.rows(), List.of()),
                        files.deletes()));
            }
        }
        apply(table, updates, after);
        indexed = after;
    }

    /** What a commit has put into one partition. */
    public record Written(
            String partition, List<AcidDirectory> directories, List<DataFile> rows, List<DataFile> deletes) {}

    private void refresh(HiveTable table, TableSnapshot snapshot, List<String> some) throws IOException {
        if (some.isEmpty()) {
            return;
        }
        NavigableSet<Long> fresh =
                partitions.isEmpty() ? new TreeSet<>() : snapshot.writeIds().committedSince(indexed);
        List<Update> updates = new ArrayList<>();
        Set<String> gone = new HashSet<>(some);
        for (TablePart part : new TableParts(metastore, table).describe(some)) {
            gone.remove(part.name());
            updates.add(plan(table, part, snapshot, fresh));
        }
        gone.forEach(this::forget);
        apply(table, updates, snapshot.writeIds());
        confirmed.addAll(some);
    }

    private Update plan(HiveTable table, TablePart part, TableSnapshot snapshot, NavigableSet<Long> fresh)
            throws IOException {
        PartitionListing listing = PartitionListing.of(storage, part.location(), snapshot);
        Known known = partitions.get(part.name());
        boolean again = known == null || !canGoOn(table, part, listing, known, fresh);
        PartitionFiles files = again ? listing.files() : listing.files(listing.holding(fresh), false);
        if (table.hive() != HiveVersion.HIVE_4) {
            // Hive 3's cleaner does not wait for a writer's lock.
            listing.requireUncleaned(part.location(), snapshot);
        }
        PartitionFootprint footprint = PartitionFootprint.of(part.incarnation(), listing);
        long since = snapshot.transactions().firstUndecided();
        SplitPlanner planner = planner(table, snapshot.writeIds());
        if (known == null || again) {
            return new Update(
                    part.name(),
                    new Known(nextNumber++, footprint, since, new LongAdder()),
                    planner.planWithIds(part.name(), files.rows(), files.deletes()),
                    List.of());
        }
        return new Update(
                part.name(),
                new Known(known.number(), footprint, since, known.rows()),
                planner.planWithIds(part.name(), files.rows(), List.of()).stream()
                        .map(split -> split.after(indexed))
                        .toList(),
                files.deletes());
    }

    private boolean canGoOn(
            HiveTable table, TablePart part, PartitionListing listing, Known known, NavigableSet<Long> fresh) {
        PartitionFootprint before = known.footprint();
        return before.incarnation().equals(part.incarnation())
                && before.isWholeIn(part.incarnation(), listing)
                && (before.originals() || !listing.readsOriginals())
                && listing.base()
                        .filter(base -> !before.has(base))
                        .filter(base -> fresh.floor(base.lastWriteId()) != null
                                || new Renumbering(metastore, table).isPossible(part.name(), base, known.since()))
                        .isEmpty();
    }

    private SplitPlanner planner(HiveTable table, IdSnapshot writeIds) {
        return new SplitPlanner(new OrcFiles(storage, table), writeIds, SPLIT_BYTES, 0);
    }

    private void apply(HiveTable table, List<Update> updates, IdSnapshot writeIds) throws IOException {
        KeyReader reader = new KeyReader(storage, table, key);
        LongAdder read = new LongAdder();
        List<Parallel.Task<KeyEntries>> tasks = new ArrayList<>();
        for (Update update : updates) {
            Known known = update.known();
            Known former = partitions.get(update.partition());
            if (former != null && former.number() != known.number()) {
                LOG.info("Reading the keys of {} {} again", table.name(), update.partition());
                forget(update.partition());
            }
            partitions.put(update.partition(), known);
            names.put(known.number(), update.partition());
            update.rows()
                    .forEach(split -> tasks.add(into -> reader.forEach(split, (rowKey, version, id) -> {
                        if (wanted.test(rowKey)) {
                            into.add(rowKey, new KeyEntries.Entry(known.number(), id, version));
                            known.rows().increment();
                        }
                        read.increment();
                    })));
            update.deletes().forEach(file -> tasks.add(into -> markDeleted(reader.orc(), file, writeIds, known)));
        }
        try {
            Parallel.forEach(tasks, task -> task.run(entries()));
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        rowsRead += read.sum();
    }

    private void markDeleted(OrcFiles orc, DataFile file, IdSnapshot writeIds, Known known) {
        DeleteEvents.forEach(orc, List.of(file), writeIds, (id, writeId) -> {
            if (!indexed.isCommitted(writeId)) {
                entries().markDeleted(known.number(), id);
                known.rows().decrement();
            }
        });
    }

    private void forget(String partition) {
        Known known = partitions.remove(partition);
        if (known != null) {
            names.remove(known.number());
            entries().noteObsolete(known.rows().sum());
        }
    }

    private KeyEntries entries() {
        return Objects.requireNonNull(entries);
    }

    /** Empties it. It can be used again. */
    @Override
    public void close() {
        if (entries != null) {
            entries.close();
        }
        entries = null;
        wanted = any -> true;
        partitions.clear();
        names.clear();
        confirmed.clear();
        indexed = IdSnapshot.upTo(0);
    }
}
