package dev.skep.core.changes;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionFootprint;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.read.DeleteEvents;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableRead;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans the difference between two marks. A row goes if the earlier one sees it and the later does not, which holds
 * for a delete, an update and an overwrite alike, and needs no delete event to have outlived a compaction.
 */
final class RoundPlanner {
    private final HiveTable table;
    private final TableRead read;
    private final TableSnapshot present;
    private final OrcFiles orc;
    private final TableMoment from;
    private final SortedMap<StreamPosition.Step, ChangeRound.Reading> readings = new TreeMap<>();
    private final Set<String> renumbered = new TreeSet<>();

    RoundPlanner(HiveTable table, TableRead read, TableMoment from) {
        this.table = table;
        this.read = read;
        this.present = read.snapshot();
        this.orc = new OrcFiles(read.storage(), table);
        this.from = from;
    }

    /** Up to the present. */
    ChangeRound next(List<TablePart> parts) throws IOException {
        requireNoneDropped(from, parts);
        Map<String, PartitionFootprint> footprints = new HashMap<>();
        for (TablePart part : parts) {
            PartitionListing after = PartitionListing.of(read.storage(), part.location(), present);
            PartitionFootprint footprint = PartitionFootprint.of(part.incarnation(), after);
            footprints.put(part.name(), footprint);
            if (!footprint.equals(from.partitions().get(part.name())) || sharesDeltas(after)) {
                Optional<PartitionListing> before = asOf(from, part);
                if (before.isPresent()
                        && !after.base().equals(before.get().base())
                        && mayBeRenumbered(part, after, from)) {
                    renumbered.add(part.name());
                }
                compare(part.name(), before, after, present.writeIds());
            }
        }
        TableMoment to =
                new TableMoment(present.writeIds(), present.transactions().firstUndecided(), footprints);
        return new ChangeRound(new StreamPosition(from, to, renumbered, null), readings);
    }

    /** Hive's streaming ingest commits several writes into one directory. */
    private boolean sharesDeltas(PartitionListing listing) {
        return listing.chosen().stream()
                .anyMatch(
                        directory -> directory.lastWriteId() >= from.writeIds().firstUndecided());
    }

    /** The rest of a round that was interrupted, from whatever files hold its rows now. */
    ChangeRound resume(List<TablePart> parts, StreamPosition place, TableMoment to) throws IOException {
        requireNoneDropped(to, parts);
        renumbered.addAll(place.renumbered());
        for (TablePart part : parts) {
            Optional<PartitionListing> after = asOf(to, part);
            if (after.isPresent()) {
                if (mayBeRenumbered(part, after.get(), to)) {
                    throw gone(part.name(), "may have been rebalanced while the job was stopped");
                }
                compare(part.name(), asOf(from, part), after.get(), to.writeIds());
            }
        }
        StreamPosition.Change last = place.last();
        return new ChangeRound(place, last == null ? readings : readings.tailMap(last.step()));
    }

    private void requireNoneDropped(TableMoment mark, List<TablePart> parts) {
        Set<String> names = parts.stream().map(TablePart::name).collect(Collectors.toSet());
        mark.partitions().forEach((name, footprint) -> {
            if (!names.contains(name) && !footprint.isEmpty()) {
                throw gone(name, "has been dropped or renamed");
            }
        });
    }

    private Optional<PartitionListing> asOf(TableMoment mark, TablePart part) throws IOException {
        PartitionFootprint footprint = mark.partitions().get(part.name());
        if (footprint == null || (footprint.isEmpty() && mark.equals(from))) {
            return Optional.empty();
        }
        PartitionListing listing = PartitionListing.remainsOf(
                read.storage(), part.location(), new TableSnapshot(present.transactions(), mark.writeIds()));
        if (!footprint.isWholeIn(part.incarnation(), listing)) {
            throw gone(part.name(), "has been overwritten, truncated or compacted, and its earlier files are gone");
        }
        return Optional.of(listing);
    }

    private boolean mayBeRenumbered(TablePart part, PartitionListing listing, TableMoment since) {
        PartitionFootprint footprint = Objects.requireNonNull(since.partitions().get(part.name()));
        return listing.base()
                .filter(base -> !footprint.has(base))
                .filter(base -> read.renumbering().isPossible(part.name(), base, since.transaction()))
                .isPresent();
    }

    private void compare(String partition, Optional<PartitionListing> earlier, PartitionListing after, IdSnapshot now)
            throws IOException {
        if (earlier.isEmpty() || renumbered.contains(partition)) {
            if (earlier.isPresent()) {
                retract(partition, earlier.get().files(), null, now, bucket -> true);
            }
            insert(partition, after.files(), now, null);
            return;
        }
        PartitionListing before = earlier.get();
        PartitionFiles added = after.files(after.holding(now.committedSince(from.writeIds())), false);
        insert(partition, added, now, from.writeIds());
        if (!after.base().equals(before.base())) {
            retract(partition, before.files(), after.files(), now, bucket -> true);
            return;
        }
        NavigableSet<Long> origins = new TreeSet<>();
        Set<Integer> buckets = new HashSet<>();
        DeleteEvents.forEach(orc, added.deletes(), now, (row, writeId) -> {
            if (!from.writeIds().isCommitted(writeId) && from.writeIds().isCommitted(row.writeId())) {
                origins.add(row.writeId());
                buckets.add(row.bucket());
            }
        });
        if (!origins.isEmpty()) {
            PartitionFiles holders =
                    before.files(before.holding(origins), before.readsOriginals() && origins.contains(0L));
            retract(
                    partition,
                    new PartitionFiles(holders.rows(), before.files().deletes(), holders.directories()),
                    new PartitionFiles(holders.rows(), added.deletes(), holders.directories()),
                    now,
                    buckets::contains);
        }
    }

    private void insert(String partition, PartitionFiles files, IdSnapshot now, @Nullable IdSnapshot since)
            throws IOException {
        for (int bucket : bucketsOf(files)) {
            ReadSplit rows = inOrder(partition, files, now, bucket);
            readings.put(
                    new StreamPosition.Step(true, partition, bucket),
                    new ChangeRound.Reading(since == null ? rows : rows.after(since), null));
        }
    }

    private void retract(
            String partition, PartitionFiles old, @Nullable PartitionFiles staying, IdSnapshot now, IntPredicate wanted)
            throws IOException {
        for (int bucket : bucketsOf(old)) {
            if (wanted.test(bucket)) {
                readings.put(
                        new StreamPosition.Step(false, partition, bucket),
                        new ChangeRound.Reading(
                                inOrder(partition, old, from.writeIds(), bucket),
                                staying == null ? null : inOrder(partition, staying, now, bucket)));
            }
        }
    }

    private static List<Integer> bucketsOf(PartitionFiles files) {
        files.rows().forEach(DataFile::requireBucket);
        return files.rows().stream().map(DataFile::bucket).distinct().toList();
    }

    private ReadSplit inOrder(String partition, PartitionFiles files, IdSnapshot writeIds, int bucket)
            throws IOException {
        return new SplitPlanner(orc, writeIds, Long.MAX_VALUE, 0).inOrderOfIds(partition, files, bucket);
    }

    private SkepException gone(String partition, String how) {
        return new SkepException(
                ErrorCode.HISTORY_GONE,
                "cannot go on with the changes of %s: %s %s"
                        .formatted(table.name(), partition.isEmpty() ? "it" : partition, how),
                "The rows that the stream would have to take back can no longer be read. Nothing was skipped.",
                "Empty what the job writes to, and start it without its state (skep run --fresh): it begins with a new snapshot.");
    }
}
