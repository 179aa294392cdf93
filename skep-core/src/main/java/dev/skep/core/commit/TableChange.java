package dev.skep.core.commit;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.DirectoryBuilder;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.key.KeyIndex;
import dev.skep.core.key.TableKey;
import dev.skep.core.key.TombstoneFiles;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.WriteEvents;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.upsert.KeyResolver;
import dev.skep.core.upsert.NamedRows;
import dev.skep.core.upsert.Resolution;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** What one attempt does to the table's partitions, from the checks to the renames. */
final class TableChange implements AutoCloseable {
    /** A finished directory, and what it will be called in its partition. */
    private record Draft(String partition, AcidDirectory name, Path path, List<FileStatus> files) {}

    private final Storage storage;
    private final TargetTable target;
    private final WriteKind kind;
    private final StagedBatch batch;
    private final long writeId;
    private final List<Draft> drafts = new ArrayList<>();
    private @Nullable Resolution resolution;
    private @Nullable TombstoneFiles tombstones;
    private @Nullable Path tombstoneDrafts;
    private Optional<TombstoneFiles.Name> newTombstones = Optional.empty();
    private IdSnapshot writeIds = IdSnapshot.upTo(0);
    private Map<String, Path> partitions = Map.of();
    private Map<String, Long> heldBack = Map.of();
    private long transactionId;

    TableChange(Storage storage, TargetTable target, WriteKind kind, StagedBatch batch, long writeId) {
        this.storage = storage;
        this.target = target;
        this.kind = kind;
        this.batch = batch;
        this.writeId = writeId;
    }

    /** All that an attempt may have put into a partition. */
    static List<AcidDirectory> directoriesOf(long writeId, WriteKind kind) {
        return kind.overwrites()
                ? List.of(AcidDirectory.base(writeId))
                : List.of(AcidDirectory.delta(writeId), AcidDirectory.deleteDelta(writeId));
    }

    /** Works out the rows to delete, and refuses a write id under which the change would not hold. */
    void decide(TableSnapshot snapshot, KeyResolver keys, String localDirectory, Set<String> sealed)
            throws IOException {
        HiveTable table = target.table();
        batch.shape().requireStillTrueOf(table);
        ReadBasis basis = kind.basis();
        if (basis != null && kind.overwrites()) {
            target.firstChangedSince(basis.writeIds(), batch.partitions(), snapshot, storage)
                    .ifPresent(partition -> {
                        throw ReadBasis.conflict(table.name(), partition);
                    });
        }
        if (basis != null && kind instanceof WriteKind.Refresh) {
            target.firstChangedSince(basis.writeIds(), batch.partitions(), snapshot, storage)
                    .ifPresent(partition -> {
                        throw new SkepException(
                                ErrorCode.WRITE_CONFLICT,
                                (table.name() + " " + partition).strip() + " was written to during its refresh",
                                "Nothing was changed. Refresh it again.");
                    });
        }
        if (!batch.upserts()) {
            requireNotOvertaken(batch.partitions(), snapshot);
        }
        TableKey key = batch.key();
        if (key != null && batch.upserts()) {
            resolution = keys.resolve(batch, key, target, snapshot);
            writeIds = snapshot.writeIds();
            tombstones = key.keepsDeletedVersions() ? new TombstoneFiles(storage, table, key) : null;
        } else if (batch.deletes()) {
            requireNoNewColumns(table);
            resolution = new Resolution(batch, localDirectory);
            NamedRows.collect(storage, batch, resolution.rowsToDelete());
            NamedRows.requireStillThere(
                    storage, target, resolution.rowsToDelete(), snapshot, basis == null ? 0 : basis.transaction());
        }
        if (key != null && !batch.upserts()) {
            try (Resolution none = new Resolution(batch, localDirectory)) {
                keys.requireUnique(
                        batch,
                        key,
                        table,
                        snapshot,
                        Objects.requireNonNullElse(resolution, none).rowsToDelete());
            }
        }
        if (resolution != null && batch.upserts()) {
            // A row that keeps its partition is staged for another.
            requireNotOvertaken(resolution.partitions(), snapshot);
        }
        if (resolution != null) {
            heldBack = resolution.leaveOut(sealed);
        } else {
            heldBack = batch.files().stream()
                    .filter(file -> sealed.contains(file.partition()))
                    .collect(Collectors.groupingBy(StagedFile::partition, Collectors.summingLong(StagedFile::rows)));
        }
        // Hive 4 applies a delete only to rows of lower write ids.
        if (resolution != null && resolution.rowsToDelete().highestWriteId() > writeId) {
            throw new SkepException(
                    ErrorCode.TRANSACTION_LOST,
                    "a write to " + table.name() + " overtook this commit, and made a row that it has to delete");
        }
    }

    private void requireNotOvertaken(List<String> names, TableSnapshot snapshot) throws IOException {
        HiveTable table = target.table();
        if (target.isOvertaken(writeId, kind.overwrites(), names, snapshot, storage)) {
            throw new SkepException(
                    ErrorCode.TRANSACTION_LOST,
                    kind.overwrites()
                            ? "a write to " + table.name() + " overtook this overwrite, and would outlive it"
                            : "an overwrite of " + table.name() + " overtook this commit, and would hide its rows");
        }
    }

    /** An update writes whole rows, and has not read such a column. */
    private void requireNoNewColumns(HiveTable table) {
        if (!batch.rowFiles().isEmpty()
                && table.columns().size() > batch.shape().columns().size()) {
            throw new SkepException(
                    ErrorCode.WRITE_CONFLICT,
                    table.name() + " has gained a column since this statement began",
                    "Going on would lose its values, so nothing was written. Run the statement again.");
        }
    }

    /** For each sealed partition that the batch would have changed, the number of rows. */
    Map<String, Long> heldBack() {
        return heldBack;
    }

    /** Returns the directory of each partition that will change. */
    Map<String, Path> register(HiveTransaction transaction, TableSnapshot snapshot) throws IOException {
        List<String> names = resolution == null
                ? batch.partitions().stream()
                        .filter(name -> !heldBack.containsKey(name))
                        .toList()
                : resolution.partitions();
        CompactionGuard guard = new CompactionGuard(target.metastore(), target.table());
        // First by the names, so that a refusal leaves no empty partition.
        boolean guarded =
                guard.beforeWriting(names.stream().map(name -> target.table().location() + "/" + name));
        partitions = target.register(names, kind.overwrites(), batch.deletes(), transaction, writeId, snapshot);
        if (!guarded) {
            guard.beforeWriting(partitions.values().stream().map(Path::toString));
        }
        transactionId = transaction.id();
        target.removeAbortedBases(partitions.values(), snapshot, storage);
        return partitions;
    }

    void build(Path workDirectory) throws IOException {
        List<StagedFile> inserts = batch.files().stream()
                .filter(file -> !heldBack.containsKey(file.partition()))
                .toList();
        if (resolution != null) {
            OrcFiles orc = new OrcFiles(storage, target.table());
            inserts = resolution.inserts(orc, workDirectory);
            note(resolution.rowsToDelete().write(orc, writeId, workDirectory), AcidDirectory.deleteDelta(writeId));
            if (tombstones != null) {
                tombstones.tidy(writeIds, writeId, workDirectory);
                newTombstones = resolution.draftTombstones(tombstones, writeId, workDirectory);
                tombstoneDrafts = workDirectory;
            }
        }
        note(
                DirectoryBuilder.of(storage, target.table(), writeId, kind, workDirectory)
                        .build(inserts),
                directoriesOf(writeId, kind).get(0));
    }

    private void note(Map<String, Path> built, AcidDirectory name) throws IOException {
        for (Map.Entry<String, Path> directory : built.entrySet()) {
            List<FileStatus> files = batch.upserts() ? storage.list(directory.getValue()) : List.of();
            drafts.add(new Draft(directory.getKey(), name, directory.getValue(), files));
        }
    }

    void publish(Runnable afterEach) throws IOException {
        for (Draft draft : drafts) {
            Path place = placeOf(draft);
            storage.of(place).mkdirs(place.getParent());
            storage.publish(draft.path(), place);
            afterEach.run();
        }
        WriteEvents events =
                new WriteEvents(target.metastore(), storage, target.table().name());
        if (events.areWanted()) {
            for (Map.Entry<String, List<Path>> partition : drafts.stream()
                    .collect(Collectors.groupingBy(
                            Draft::partition, Collectors.mapping(this::placeOf, Collectors.toList())))
                    .entrySet()) {
                events.ofTransaction(
                        transactionId, writeId, partition.getKey(), partition.getValue(), kind.overwrites());
            }
        }
        if (tombstones != null && newTombstones.isPresent()) {
            tombstones.publish(newTombstones.get(), Objects.requireNonNull(tombstoneDrafts));
            afterEach.run();
        }
    }

    private Path placeOf(Draft draft) {
        return new Path(
                Objects.requireNonNull(partitions.get(draft.partition())),
                draft.name().name());
    }

    List<String> partitionOfEachDirectory() {
        return drafts.stream().map(Draft::partition).toList();
    }

    /** For the index of keys. */
    List<KeyIndex.Written> written() {
        return drafts.stream().collect(Collectors.groupingBy(Draft::partition)).entrySet().stream()
                .map(partition -> new KeyIndex.Written(
                        partition.getKey(),
                        partition.getValue().stream().map(Draft::name).toList(),
                        filesOf(partition.getValue(), AcidDirectory.Kind.DELTA),
                        filesOf(partition.getValue(), AcidDirectory.Kind.DELETE_DELTA)))
                .toList();
    }

    private List<DataFile> filesOf(List<Draft> some, AcidDirectory.Kind wanted) {
        List<DataFile> files = new ArrayList<>();
        for (Draft draft : some) {
            for (FileStatus file : draft.name().kind() == wanted ? draft.files() : List.<FileStatus>of()) {
                String name = file.getPath().getName();
                BucketFiles.bucketOf(name)
                        .ifPresent(bucket -> files.add(new DataFile(
                                new Path(placeOf(draft), name).toString(), file.getLen(), bucket, writeId, 0)));
            }
        }
        return files;
    }

    @Override
    public void close() {
        if (resolution != null) {
            resolution.close();
        }
    }
}
