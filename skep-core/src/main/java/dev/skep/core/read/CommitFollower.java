package dev.skep.core.read;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.stream.LongStream;

/** Follows a transactional table by the difference between two snapshots, so commits may come in any order. */
final class CommitFollower implements Follower {
    private final Settings settings;

    /** When each partition that this job has seen was made, which tells one that was dropped and made again. */
    private final Map<String, Instant> created = new HashMap<>();

    private boolean hasLooked;

    CommitFollower(Settings settings) {
        this.settings = settings;
    }

    @Override
    public Round next(TableRead read, Cursor cursor) {
        long time = System.currentTimeMillis();
        boolean afterRestore = cursor.started() && !hasLooked;
        hasLooked = true;
        TableSnapshot snapshot = read.snapshot();
        IdSnapshot now = snapshot.writeIds();
        IdSnapshot known = cursor.writeIds();
        if (known == null
                && settings.startTime().isEmpty()
                && settings.firstWriteId().isEmpty()) {
            List<ReadSplit> everything = read.plan(settings.sizes(), parts -> {
                parts.forEach(part -> created.put(part.name(), part.created()));
                return settings.choice().apply(parts);
            });
            return new Round(everything, at(now, time, created.keySet()));
        }
        if (known != null && now.committedSince(known).isEmpty()) {
            return new Round(List.of(), cursor);
        }
        SplitPlanner planner = read.planner(now, settings.sizes());
        List<ReadSplit> splits = new ArrayList<>();
        List<TablePart> parts = read.describe(read.names());
        if (afterRestore
                && !cursor.partitions().isEmpty()
                && parts.stream()
                        .filter(part -> Settings.mayExpire(part.name()))
                        .noneMatch(part -> cursor.partitions().containsKey(part.name())
                                || part.created().toEpochMilli() <= cursor.horizon())) {
            settings.allPartitionsHaveGone();
        }
        for (TablePart part : settings.choice().apply(parts)) {
            Instant before = created.put(part.name(), part.created());
            if (before != null && !before.equals(part.created()) && settings.onChange() != OnChange.READ) {
                if (settings.onChange() == OnChange.FAIL) {
                    throw settings.changed(part, "has been dropped and made again");
                }
                continue;
            }
            try {
                PartitionListing listing = PartitionListing.of(read.storage(), part.location(), snapshot);
                IdSnapshot since = known != null ? known : start(listing, now);
                boolean isNew = known != null && part.created().toEpochMilli() > cursor.horizon();
                // While a job is down, the cleaner may remove every trace of what an overwrite replaced.
                boolean hadRows = listing.replacesAnything(since) || (afterRestore && !isNew);
                IdSnapshot alreadyRead = isNew && !hadRows ? IdSnapshot.upTo(0) : since;
                planner.plan(
                                part,
                                added(part, listing, alreadyRead, now.committedSince(since), hadRows, planner),
                                List.of())
                        .forEach(split -> splits.add(split.after(since)));
            } catch (IOException e) {
                throw Storage.failed("list " + part.location(), e);
            }
        }
        read.requireStillLocked();
        long skipped = settings.firstWriteId().orElse(0) - 1;
        return new Round(
                splits,
                at(
                        now.highWatermark() < skipped ? IdSnapshot.upTo(skipped) : now,
                        time,
                        parts.stream().map(TablePart::name).toList()));
    }

    private Cursor at(IdSnapshot writeIds, long time, Collection<String> partitions) {
        Map<String, Seen> newest = partitions.stream()
                .filter(Settings::mayExpire)
                .max(Comparator.comparing(name -> created.getOrDefault(name, Instant.MIN)))
                .map(name -> Map.of(name, new Seen(Map.of(), 0)))
                .orElse(Map.of());
        return new Cursor(true, writeIds, time, newest);
    }

    /** A commit's time is that of its directory, and is lost when the directory is compacted. */
    private IdSnapshot start(PartitionListing listing, IdSnapshot now) {
        if (settings.firstWriteId().isPresent()) {
            return IdSnapshot.upTo(settings.firstWriteId().getAsLong() - 1);
        }
        Instant time = settings.startTime().orElseThrow();
        List<AcidDirectory> later = listing.chosen().stream()
                .filter(directory -> !listing.modified(directory).isBefore(time))
                .toList();
        if (later.stream().anyMatch(listing::isCompacted)) {
            throw new SkepException(
                    ErrorCode.SOURCE_CHANGED,
                    "cannot tell which rows of %s were committed since %s"
                            .formatted(settings.table().name(), time),
                    "It has been compacted since. Start later, from a write id, or from the beginning.");
        }
        List<Long> unread = new ArrayList<>(now.open());
        later.forEach(directory -> LongStream.rangeClosed(directory.firstOwnWriteId(), directory.lastWriteId())
                .forEach(unread::add));
        return new IdSnapshot(now.highWatermark(), unread, now.aborted());
    }

    private List<DataFile> added(
            TablePart part,
            PartitionListing listing,
            IdSnapshot since,
            NavigableSet<Long> fresh,
            boolean hadRows,
            SplitPlanner planner)
            throws IOException {
        List<AcidDirectory> wanted = new ArrayList<>();
        for (AcidDirectory directory : listing.chosen()) {
            boolean overwrite = directory.kind() == AcidDirectory.Kind.BASE && !listing.isCompacted(directory);
            long first = overwrite ? directory.lastWriteId() : directory.firstWriteId();
            if (fresh.subSet(first, true, directory.lastWriteId(), true).isEmpty()) {
                continue;
            }
            if (overwrite && hadRows && settings.onChange() != OnChange.READ) {
                if (settings.onChange() == OnChange.FAIL) {
                    throw settings.changed(part, "has been overwritten or truncated");
                }
                continue;
            }
            if (settings.table().kind() == HiveTable.Kind.INSERT_ONLY
                    && since.anyCommitted(Math.max(1, first), directory.lastWriteId())) {
                throw new SkepException(
                                ErrorCode.SOURCE_CHANGED,
                                "cannot go on following %s: rows that are still to be read have been compacted"
                                        .formatted(settings.table().name()),
                                "In an insert-only table, nothing tells them from the older rows in " + directory.name()
                                        + ".")
                        .withAdvice("Start the job again without its state, and compact the table only behind it.");
            }
            wanted.add(directory);
        }
        PartitionFiles files = listing.files(wanted, false);
        if (settings.onChange() == OnChange.FAIL) {
            DeleteEvents.forEach(planner.orc(), files.deletes(), planner.writeIds(), (row, writeId) -> {
                if (fresh.contains(writeId)) {
                    throw settings.changed(part, "has had rows deleted or updated");
                }
            });
        }
        return files.rows();
    }
}
