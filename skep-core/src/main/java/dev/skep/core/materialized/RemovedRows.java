package dev.skep.core.materialized;

import dev.skep.core.HiveSettings;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.DeleteEvents;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSession;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.SplitRows;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableRead;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Tells the rows that have left a full ACID table from those that were only updated, or moved to another partition. */
public final class RemovedRows implements AutoCloseable {
    /** Beyond this, rows are not followed by their keys, and one that has moved counts as removed. */
    private static final int MOST_KEYS = 200_000;

    /**
     * What some partitions have lost.
     *
     * @param rows those that are known to be gone
     * @param byWrite for each write id that deleted more rows from a partition than it inserted, the difference
     * @param historyKept false if an overwrite or a major compaction may hide more
     * @param compacted whether a major compaction is among those
     */
    public record Removal(long rows, Map<Long, Long> byWrite, boolean historyKept, boolean compacted) {}

    private final ReadSession session;
    private final TableRead read;
    private final TableSnapshot snapshot;
    private final HiveTable table;
    private final List<Integer> key;
    private final Scan scan;

    /** @param key empty if the table has none */
    public RemovedRows(HiveSettings hive, HiveTable table, List<String> key) {
        this.table = table;
        this.key = key.stream().map(table::indexOf).filter(index -> index >= 0).toList();
        session = new ReadSession(hive);
        try {
            read = session.read(table, RowFilter.ANY);
            snapshot = read.snapshot();
            scan = Scan.of(
                    read.storage(),
                    table,
                    this.key.stream().filter(this::isInFiles).sorted().toList(),
                    RowFilter.ANY);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private boolean isInFiles(int column) {
        return column < table.columns().size();
    }

    /** How many rows of the writes up to this one are still there. A compaction keeps each row's write id. */
    public long survivorsOf(long writeId, Collection<String> partitions) {
        AtomicLong survivors = new AtomicLong();
        try {
            for (TablePart part : read.describe(List.copyOf(partitions))) {
                PartitionFiles files = listingOf(part).files();
                forEach(part, files.rows(), files.deletes(), (id, text) -> {
                    if (id.writeId() <= writeId) {
                        survivors.incrementAndGet();
                    }
                });
            }
        } catch (IOException e) {
            throw Storage.failed("read the files of " + table.name(), e);
        }
        return survivors.get();
    }

    /** By the writes after this id, except those that are vouched for. */
    public Removal since(long after, VouchedWrites vouched, Collection<String> partitions) {
        try {
            List<TablePart> parts = read.describe(List.copyOf(partitions));
            Map<Long, Long> byWrite = new HashMap<>();
            Set<String> keys = new HashSet<>();
            boolean historyKept = true;
            boolean compacted = false;
            boolean byKey = !key.isEmpty();
            for (TablePart part : parts) {
                PartitionListing listing = listingOf(part);
                Optional<AcidDirectory> newBase = listing.base().filter(base -> base.lastWriteId() > after);
                historyKept &= newBase.isEmpty();
                compacted |= newBase.filter(listing::isCompacted).isPresent();
                PartitionFiles later = filesAfter(after, listing);
                Map<Long, Long> net = new HashMap<>();
                Set<RowId> deleted = new HashSet<>();
                DeleteEvents.forEach(scan.orc(), later.deletes(), snapshot.writeIds(), (row, writeId) -> {
                    if (after < writeId && !vouched.covers(part.name(), writeId)) {
                        net.merge(writeId, 1L, Long::sum);
                        // A row that a refresh has written may stand for an older one.
                        boolean old = row.writeId() <= after || vouched.covers(part.name(), row.writeId());
                        if (old && deleted.size() <= MOST_KEYS) {
                            deleted.add(row);
                        }
                    }
                });
                if (net.isEmpty()) {
                    continue;
                }
                forEach(
                        part,
                        later.rows(),
                        List.of(),
                        (id, text) -> net.computeIfPresent(id.writeId(), (w, n) -> n - 1));
                net.values().removeIf(rows -> rows <= 0);
                net.forEach((writeId, rows) -> byWrite.merge(writeId, rows, Long::sum));
                byKey &= keys.size() + deleted.size() <= MOST_KEYS;
                if (byKey && !deleted.isEmpty()) {
                    forEach(part, listing.files().rows(), List.of(), (id, text) -> {
                        if (deleted.contains(id)) {
                            keys.add(text.get());
                        }
                    });
                }
            }
            // Without an earlier state, there are no keys to miss.
            if (!byKey || after == 0) {
                return new Removal(
                        byWrite.values().stream().mapToLong(Long::longValue).sum(), byWrite, historyKept, compacted);
            }
            strikeOffPresent(keys, after, parts);
            boolean canMove = key.stream().filter(column -> !isInFiles(column)).count()
                    < table.partitionKeys().size();
            if (canMove && !keys.isEmpty()) {
                strikeOffPresent(
                        keys,
                        after,
                        read.describe(read.names().stream()
                                .filter(Predicate.not(partitions::contains))
                                .toList()));
            }
            return new Removal(keys.size(), byWrite, historyKept, compacted);
        } catch (IOException e) {
            throw Storage.failed("read the files of " + table.name(), e);
        }
    }

    private void strikeOffPresent(Set<String> keys, long after, List<TablePart> parts) throws IOException {
        for (TablePart part : parts) {
            if (!keys.isEmpty()) {
                PartitionFiles later = filesAfter(after, listingOf(part));
                forEach(part, later.rows(), later.deletes(), (id, text) -> keys.remove(text.get()));
            }
        }
    }

    private PartitionListing listingOf(TablePart part) throws IOException {
        return PartitionListing.of(read.storage(), part.location(), snapshot);
    }

    private static PartitionFiles filesAfter(long writeId, PartitionListing listing) throws IOException {
        return listing.files(
                listing.chosen().stream()
                        .filter(directory -> directory.lastWriteId() > writeId)
                        .toList(),
                false);
    }

    /** Gives each row's id, and its key as a text. */
    private void forEach(
            TablePart part, List<DataFile> rows, List<DataFile> deletes, BiConsumer<RowId, Supplier<String>> action)
            throws IOException {
        List<String> values = PartitionNames.valuesOf(part.name());
        SplitPlanner planner = new SplitPlanner(scan.orc(), snapshot.writeIds(), Long.MAX_VALUE, 0);
        for (ReadSplit split : planner.planWithIds(part.name(), rows, deletes)) {
            try (SplitRows open = scan.open(split)) {
                for (LiveRows next = open.next(); next != null; next = open.next()) {
                    LiveRows batch = next;
                    for (int i = 0; i < batch.count(); i++) {
                        int position = batch.position(i);
                        action.accept(batch.id(i), () -> keyOf(batch, position, values));
                    }
                }
            }
        }
    }

    private String keyOf(LiveRows batch, int position, List<String> partition) {
        StringBuilder text = new StringBuilder();
        for (int column : key) {
            if (isInFiles(column)) {
                batch.column(column).stringifyValue(text, position);
            } else {
                text.append(partition.get(column - table.columns().size()));
            }
            text.append('\0');
        }
        return text.toString();
    }

    @Override
    public void close() {
        session.close();
    }
}
