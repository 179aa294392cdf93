package dev.skep.ops.survey;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Retry;
import dev.skep.core.format.LineCount;
import dev.skep.core.format.RowFiles;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.Tables;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.survey.TableReading.Older;
import dev.skep.ops.survey.TableReading.Part;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;

/** Reads tables without a lock or a transaction, so it holds up nobody. For one thread. */
public final class TableReader {
    public static final int NEWEST_PARTITIONS = 60;

    /** Once a reading has opened this many footers, the older partitions are left to a later reading. */
    private static final int FOOTERS_PER_READING = 500;

    /** Reading this many bytes of a text file counts as opening one footer. */
    private static final int BYTES_PER_FOOTER = 256 << 10;

    private static final int SAMPLED_OLDER_PARTITIONS = 120;
    private static final long OLDER_PARTITIONS_INTERVAL = Duration.ofMinutes(1).toMillis();
    private static final int KNOWN_FOOTERS = 50_000;
    private static final int TRIES = 3;

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final Map<DataFile, Long> footers = new HashMap<>();
    private final int mostFooters;
    private int opened;

    public TableReader(MetastoreConnection metastore) {
        this(metastore, FOOTERS_PER_READING);
    }

    /** A reader that leaves no partition uncounted, however long that takes. */
    public static TableReader countingAll(MetastoreConnection metastore) {
        return new TableReader(metastore, Integer.MAX_VALUE);
    }

    private TableReader(MetastoreConnection metastore, int mostFooters) {
        this.mostFooters = mostFooters;
        this.metastore = metastore;
        this.storage = new Storage(metastore.settings());
    }

    /** The warehouse's tables, without those of Skep's and Hive's system databases. */
    public static List<TableName> names(MetastoreConnection metastore) {
        return new Databases(metastore)
                .names().stream()
                        .filter(database -> !List.of(metastore.settings().systemDatabase(), "sys", "information_schema")
                                .contains(database))
                        .sorted()
                        .flatMap(database -> new Tables(metastore)
                                .names(database).stream().sorted().map(table -> new TableName(database, table)))
                        .toList();
    }

    /** Empty for a view, and for a table of another connector or table format. */
    public static Optional<HiveTable> withFiles(TableDefinition stored, HiveVersion hive) {
        try {
            return !stored.storage().hasLocation() || stored.storage().columns().isEmpty()
                    ? Optional.empty()
                    : Optional.of(HiveTable.of(stored, hive));
        } catch (SkepException e) {
            if (e.code() == ErrorCode.UNSUPPORTED_TABLE || e.code() == ErrorCode.UNSUPPORTED_TYPE) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public List<String> partitions(HiveTable table) {
        return new PartitionTimeline(new TableParts(metastore, table).names(RowFilter.ANY)).newestFirst();
    }

    public TableReading read(TableDefinition stored, HiveTable table, Optional<TableReading> last, long now) {
        List<String> names = partitions(table);
        Map<String, Part> before = new HashMap<>();
        last.ifPresent(reading -> reading.parts().forEach(part -> before.put(part.name(), part)));
        List<Look> looks = look(table, names.stream().limit(NEWEST_PARTITIONS).toList(), before);

        long written = last.map(TableReading::written).orElse(0L);
        for (Look look : looks) {
            // An old partition comes into view when a newer one is dropped.
            if (last.isPresent()
                    && (before.containsKey(look.part().name())
                            || look.part().lastWrite() >= last.get().time() - 1000)) {
                written += look.gained();
            }
        }
        Optional<Instant> ledger =
                table.isTransactional() ? TableLedger.lastChange(metastore, storage, table) : Optional.empty();
        // A compaction's time stands in for a write's only where nothing else tells.
        long lastWrite = Math.max(
                looks.stream()
                        .filter(Look::dated)
                        .mapToLong(look -> look.part().lastWrite())
                        .max()
                        .orElse(0),
                ledger.map(Instant::toEpochMilli)
                        .or(() -> looks.stream()
                                .map(Look::part)
                                .max(Comparator.comparingLong(Part::lastWriteId))
                                .map(Part::lastWrite))
                        .orElse(0L));
        Older older = older(table, names.stream().skip(NEWEST_PARTITIONS).toList(), last, now);
        return new TableReading(
                table.name(),
                now,
                table.kind(),
                table.isPartitioned(),
                table.isPartitioned() ? names.size() : 0,
                looks.stream().map(Look::part).toList(),
                older,
                looks.stream().map(look -> look.part().accuracy()).reduce(older.accuracy(), Accuracy::and),
                lastWrite,
                written,
                MaterializedDefinition.of(stored).stream()
                        .map(MaterializedDefinition::sources)
                        .flatMap(sources -> Stream.of(sources.hive(), sources.others(), sources.streams())
                                .flatMap(List::stream))
                        .map(Object::toString)
                        .toList());
    }

    private Older older(HiveTable table, List<String> names, Optional<TableReading> last, long now) {
        if (names.isEmpty()) {
            return Older.NONE;
        }
        Optional<Older> known = last.map(TableReading::older)
                .filter(older -> older.partitions() == names.size() && now - older.time() < OLDER_PARTITIONS_INTERVAL);
        if (known.isPresent()) {
            return known.get();
        }
        int size = Math.min(SAMPLED_OLDER_PARTITIONS, names.size());
        List<Part> sample = parts(
                table,
                IntStream.range(0, size)
                        .mapToObj(i -> names.get((int) ((2L * i + 1) * names.size() / (2L * size))))
                        .toList());
        boolean counted = sample.stream().allMatch(part -> part.rows() != TableReading.UNCOUNTED);
        ToLongFunction<ToLongFunction<Part>> total = measure ->
                Math.round((double) sample.stream().mapToLong(measure).sum() * names.size() / size);
        return new Older(
                // The next reading goes on counting.
                counted ? now : 0,
                names.size(),
                counted ? total.applyAsLong(Part::rows) : TableReading.UNCOUNTED,
                total.applyAsLong(Part::files),
                total.applyAsLong(Part::bytes),
                sample.stream()
                        .map(Part::accuracy)
                        .reduce(size < names.size() ? Accuracy.ESTIMATE : Accuracy.EXACT, Accuracy::and));
    }

    public List<Part> parts(HiveTable table, List<String> names) {
        return look(table, names, Map.of()).stream().map(Look::part).toList();
    }

    /** @param dated false if only a compaction's time is known, which is later than the write's */
    private record Look(Part part, long gained, boolean dated) {}

    private List<Look> look(HiveTable table, List<String> names, Map<String, Part> before) {
        List<TablePart> parts = new TableParts(metastore, table)
                .describe(names).stream()
                        .sorted(Comparator.comparing(part -> names.indexOf(part.name())))
                        .toList();
        try {
            // The cleaner or an overwrite may remove a file meanwhile.
            return Retry.upTo(TRIES, e -> e instanceof IOException || e instanceof SkepException)
                    .run(number -> {
                        opened = 0;
                        TableSnapshot snapshot =
                                table.isTransactional() ? new Snapshots(metastore).of(table.name()) : null;
                        List<Look> looks = new ArrayList<>();
                        for (TablePart part : parts) {
                            looks.add(look(table, part, snapshot, before.get(part.name())));
                        }
                        return looks;
                    });
        } catch (IOException e) {
            throw Storage.failed("look at the files of " + table.name(), e);
        }
    }

    /** @param fresh the files that were written since the last reading, unless they have been compacted */
    private record Contents(
            List<DataFile> rows,
            List<DataFile> deletes,
            List<DataFile> fresh,
            int deltas,
            long lastWriteId,
            long lastWrite,
            boolean dated) {}

    private Contents contents(TablePart part, @Nullable TableSnapshot snapshot, @Nullable Part before)
            throws IOException {
        if (snapshot == null) {
            List<FileStatus> files = PlainFiles.list(storage, part.location());
            return new Contents(
                    files.stream().map(PlainFiles::dataFile).toList(),
                    List.of(),
                    List.of(),
                    0,
                    0,
                    files.stream()
                            .mapToLong(FileStatus::getModificationTime)
                            .max()
                            .orElse(0),
                    true);
        }
        PartitionListing listing = PartitionListing.of(storage, part.location(), snapshot);
        PartitionFiles files = listing.files();
        long known = before == null ? 0 : before.lastWriteId();
        List<AcidDirectory> fresh = listing.chosen().stream()
                .filter(directory -> directory.lastWriteId() > known && !listing.isCompacted(directory))
                .toList();
        Optional<AcidDirectory> newest =
                listing.chosen().stream().max(Comparator.comparingLong(AcidDirectory::lastWriteId));
        boolean unchanged = before != null
                && newest.filter(directory -> directory.lastWriteId() == known).isPresent();
        return new Contents(
                files.rows(),
                files.deletes(),
                files.rows().stream()
                        .filter(file -> fresh.stream()
                                .anyMatch(directory -> file.path().contains("/" + directory.name() + "/")))
                        .toList(),
                files.directories().deltas().size(),
                newest.map(AcidDirectory::lastWriteId).orElse(0L),
                before != null && unchanged
                        ? before.lastWrite()
                        : newest.map(listing::modified)
                                .orElse(files.rows().isEmpty() ? Instant.EPOCH : part.created())
                                .toEpochMilli(),
                newest.filter(listing::isCompacted).isEmpty());
    }

    private Look look(HiveTable table, TablePart part, @Nullable TableSnapshot snapshot, @Nullable Part before)
            throws IOException {
        Contents contents = contents(part, snapshot, before);
        List<DataFile> files = Stream.concat(contents.rows().stream(), contents.deletes().stream())
                .toList();
        String signature = UUID.nameUUIDFromBytes((files + " " + contents.lastWrite()).getBytes(StandardCharsets.UTF_8))
                .toString();
        long had = before == null ? 0 : before.rows();
        long rows = TableReading.UNCOUNTED;
        long gained = 0;
        if (before != null && before.signature().equals(signature) && had != TableReading.UNCOUNTED) {
            rows = had;
        } else if (opened < mostFooters || files.isEmpty()) {
            rows = Math.max(0, rows(table, part, contents.rows()) - rows(table, part, contents.deletes()));
            gained = had == TableReading.UNCOUNTED ? 0 : Math.max(rows - had, rows(table, part, contents.fresh()));
        }
        return new Look(
                new Part(
                        part.name(),
                        part.created().toEpochMilli(),
                        files.size(),
                        files.stream().mapToLong(DataFile::length).sum(),
                        contents.deltas(),
                        rows,
                        accuracyOf(part, files),
                        contents.lastWriteId(),
                        contents.lastWrite(),
                        signature),
                gained,
                contents.dated());
    }

    private static Accuracy accuracyOf(TablePart part, List<DataFile> files) {
        if (part.encoding().format() == StorageFormat.OTHER && !files.isEmpty()) {
            return Accuracy.GUESS;
        }
        return hasLines(part) && files.stream().anyMatch(file -> file.length() > LineCount.EXACT_BYTES)
                ? Accuracy.ESTIMATE
                : Accuracy.EXACT;
    }

    private static boolean hasLines(TablePart part) {
        return Set.of(StorageFormat.TEXT, StorageFormat.CSV, StorageFormat.JSON)
                .contains(part.encoding().format());
    }

    private long rows(HiveTable table, TablePart part, List<DataFile> files) throws IOException {
        long rows = 0;
        for (DataFile file : files) {
            Long count = footers.get(file);
            if (count == null) {
                opened += hasLines(part)
                        ? 1 + (int) (Math.min(file.length(), LineCount.EXACT_BYTES) / BYTES_PER_FOOTER)
                        : 1;
                count = rows(table, part, new Path(file.path()), file.length());
                if (footers.size() == KNOWN_FOOTERS) {
                    footers.clear();
                }
                footers.put(file, count);
            }
            rows += count;
        }
        return rows;
    }

    private long rows(HiveTable table, TablePart part, Path file, long length) throws IOException {
        if (part.encoding().format() != StorageFormat.ORC) {
            return RowFiles.of(storage, table, part.encoding()).estimateRows(file, length);
        }
        try (Reader reader = new OrcFiles(storage, table).open(file, length)) {
            return reader.getNumberOfRows();
        }
    }
}
