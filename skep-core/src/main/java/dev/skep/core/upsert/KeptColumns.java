package dev.skep.core.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.LocalStore;
import dev.skep.core.key.TableKey;
import dev.skep.core.key.ValueBytes;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.read.AscendingIds;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.SplitRows;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Gives a batch's rows the columns that its statement does not write, from the rows that they replace. Those are the
 * columns that it does not list, and those that the table has gained since it began.
 */
final class KeptColumns {
    private final Storage storage;
    private final TargetTable target;
    private final HiveTable table;
    private final StagedBatch batch;
    private final TableKey key;

    /** Positions in the table, of columns and of partition keys. */
    private final List<Integer> kept;

    KeptColumns(Storage storage, TargetTable target, StagedBatch batch, TableKey key) {
        this.storage = storage;
        this.target = target;
        this.table = target.table();
        this.batch = batch;
        this.key = key;
        List<String> names =
                table.allColumns().stream().map(column -> column.name()).toList();
        this.kept = IntStream.range(0, names.size())
                .filter(i -> !key.rules().writes(names.get(i))
                        || (i >= batch.shape().columns().size()
                                && i < table.columns().size()))
                .boxed()
                .toList();
    }

    boolean exist() {
        return !kept.isEmpty();
    }

    /** Puts whole rows in the place of the staged ones. They may belong to other partitions and buckets. */
    void fillIn(KeyReplay replay, Resolution resolution, TableSnapshot snapshot, String localDirectory)
            throws IOException {
        try (LocalStore ids = new LocalStore(localDirectory);
                LocalStore oldValues = new LocalStore(localDirectory);
                LocalRows rows = new LocalRows(table, localDirectory)) {
            RowsToDelete bases = new RowsToDelete(ids);
            Map<String, NavigableSet<Long>> writeIds = new HashMap<>();
            boolean clears =
                    key.rules().kind() == KeyRules.Kind.RESULT && key.rules().written() != null;
            replay.forEachOutcome(latest -> {
                KeyReplay.StoredRow base = latest.base();
                if (base != null && (clears || latest.file() != KeyReplay.DELETED)) {
                    bases.add(base.partition(), base.id(), place(latest.file(), latest.row()));
                    writeIds.computeIfAbsent(base.partition(), unused -> new TreeSet<>())
                            .add(base.id().writeId());
                }
            });
            if (writeIds.isEmpty()) {
                return;
            }
            readBases(bases, filesHolding(writeIds, snapshot), snapshot, oldValues, rows);
            Scan written = scanOf(dataColumns().filter(column -> !kept.contains(column)));
            Parallel.forEach(
                    IntStream.range(0, batch.files().size()).boxed().toList(),
                    file -> complete(file, written, resolution, oldValues, rows));
            resolution.replaceRows(rows.stage(storage, resolution.localFiles()));
        }
    }

    private static byte[] place(int file, int row) {
        return ByteBuffer.allocate(2 * Integer.BYTES).putInt(file).putInt(row).array();
    }

    private IntStream dataColumns() {
        return IntStream.range(0, table.columns().size());
    }

    private Scan scanOf(IntStream columns) {
        return Scan.of(storage, table, columns.boxed().toList(), RowFilter.ANY);
    }

    /** Without the deletes, since the wanted rows are known to be alive. */
    private Map<String, PartitionFiles> filesHolding(Map<String, NavigableSet<Long>> writeIds, TableSnapshot snapshot)
            throws IOException {
        Map<String, PartitionFiles> files = new HashMap<>();
        for (Map.Entry<String, Path> partition :
                target.locate(List.copyOf(writeIds.keySet())).entrySet()) {
            NavigableSet<Long> wanted = Objects.requireNonNull(writeIds.get(partition.getKey()));
            PartitionListing listing = PartitionListing.of(storage, partition.getValue(), snapshot);
            PartitionFiles found =
                    listing.files(listing.holding(wanted), listing.readsOriginals() && wanted.contains(0L));
            files.put(partition.getKey(), new PartitionFiles(found.rows(), List.of(), found.directories()));
        }
        return files;
    }

    private void readBases(
            RowsToDelete bases,
            Map<String, PartitionFiles> files,
            TableSnapshot snapshot,
            LocalStore oldValues,
            LocalRows rows)
            throws IOException {
        List<Integer> keyColumns = key.columns().stream().map(table::indexOf).toList();
        Scan scan = scanOf(dataColumns().filter(column -> kept.contains(column) || keyColumns.contains(column)));
        SplitPlanner planner = new SplitPlanner(scan.orc(), snapshot.writeIds(), Long.MAX_VALUE, 0);
        Parallel.forEach(bases.buckets(), bucket -> {
            String partition = bucket.partition();
            PartitionFiles itsFiles = files.get(partition);
            if (itsFiles == null) {
                throw gone();
            }
            try (AscendingIds stored =
                    new AscendingIds(scan.open(planner.inOrderOfIds(partition, itsFiles, bucket.number())))) {
                bases.forEach(bucket, id -> {
                    Parallel.stopIfInterrupted();
                    if (!stored.advanceTo(id)) {
                        throw gone();
                    }
                    List<byte @Nullable []> values = new ArrayList<>(Collections.<byte @Nullable []>nCopies(
                            table.columns().size(), null));
                    copy(scan, stored.batch(), stored.position(), values);
                    byte[] successor = bases.noteOf(partition, id);
                    if (ByteBuffer.wrap(successor).getInt() != KeyReplay.DELETED) {
                        values.add(partition.getBytes(UTF_8));
                        oldValues.put(successor, ValueBytes.join(values));
                    } else if (keepsAnyValue(partition, values)) {
                        rows.add(partition, values);
                    }
                });
            }
        });
    }

    private SkepException gone() {
        return new SkepException(
                ErrorCode.TRANSACTION_LOST, "rows of " + table.name() + " went away while a commit read them");
    }

    private static void copy(Scan scan, LiveRows from, int position, List<byte @Nullable []> values) {
        for (int column : scan.columns()) {
            values.set(column, ValueBytes.of(from.column(column), position));
        }
    }

    /** Whether the row holds more than the query had put there. */
    private boolean keepsAnyValue(String partition, List<byte @Nullable []> values) {
        List<String> partitionValues = PartitionNames.valuesOf(partition);
        return kept.stream()
                .anyMatch(column -> column < values.size()
                        ? values.get(column) != null
                        : !partitionValues.get(column - values.size()).equals(PartitionNames.DEFAULT_VALUE));
    }

    private void complete(int number, Scan written, Resolution resolution, LocalStore oldValues, LocalRows rows)
            throws IOException {
        StagedFile file = batch.files().get(number);
        if (file.content() != StagedFile.Content.ROWS) {
            return;
        }
        ReadSplit whole = file.whole(storage);
        try (SplitRows staged = written.open(whole)) {
            for (LiveRows some = staged.next(); some != null; some = staged.next()) {
                Parallel.stopIfInterrupted();
                for (int i = 0; i < some.count(); i++) {
                    int row = Math.toIntExact(some.id(i).number());
                    if (resolution.isSuperseded(file, row)) {
                        continue;
                    }
                    byte[] old = oldValues.get(place(number, row));
                    List<byte @Nullable []> values = old == null
                            ? new ArrayList<>(Collections.<byte @Nullable []>nCopies(
                                    table.columns().size(), null))
                            : ValueBytes.split(old);
                    String partition = old == null
                            ? file.partition()
                            : partitionOf(
                                    file.partition(),
                                    new String(Objects.requireNonNull(values.remove(values.size() - 1)), UTF_8));
                    copy(written, some, some.position(i), values);
                    rows.add(partition, values);
                }
            }
        }
    }

    private String partitionOf(String staged, String old) {
        int first = table.columns().size();
        List<Integer> keptKeys = kept.stream().filter(column -> column >= first).toList();
        if (keptKeys.isEmpty() || keptKeys.size() == table.partitionKeys().size()) {
            return keptKeys.isEmpty() ? staged : old;
        }
        List<String> values = new ArrayList<>(PartitionNames.valuesOf(staged));
        List<String> oldValues = PartitionNames.valuesOf(old);
        keptKeys.forEach(column -> values.set(column - first, oldValues.get(column - first)));
        return PartitionNames.of(table.partitionKeys(), values);
    }
}
