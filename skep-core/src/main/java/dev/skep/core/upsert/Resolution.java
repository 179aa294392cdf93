package dev.skep.core.upsert;

import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.LocalStore;
import dev.skep.core.key.TombstoneFiles;
import dev.skep.core.orc.OrcFiles;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

/** What a batch comes to, given what the table holds: the staged rows that are inserted, and the rows that are deleted. */
public final class Resolution implements AutoCloseable {
    private static final char DELETED_VERSIONS = 't';

    private final LocalStore store;
    private final LocalStore deleteStore;
    private final RowsToDelete rowsToDelete;
    private final File localFiles;
    private final Map<StagedFile, BitSet> superseded = new ConcurrentHashMap<>();
    private List<StagedFile> staged;
    private volatile boolean keepsVersions;

    public Resolution(StagedBatch batch, String localDirectory) throws IOException {
        this.store = new LocalStore(localDirectory);
        this.deleteStore = new LocalStore(localDirectory);
        this.rowsToDelete = new RowsToDelete(deleteStore);
        this.staged = batch.rowFiles();
        this.localFiles = new File(localDirectory, "skep-rows-" + UUID.randomUUID());
    }

    LocalStore store() {
        return store;
    }

    public RowsToDelete rowsToDelete() {
        return rowsToDelete;
    }

    /** Leaves a staged row out. */
    void supersede(StagedFile file, int row) {
        superseded.compute(file, (unused, known) -> {
            BitSet rows = known == null ? new BitSet() : known;
            rows.set(row);
            return rows;
        });
    }

    boolean isSuperseded(StagedFile file, int row) {
        BitSet rows = superseded.get(file);
        return rows != null && rows.get(row);
    }

    /** A directory for files that end with this. */
    Path localFiles() {
        return new Path("file", null, localFiles.getAbsolutePath());
    }

    /** Inserts these, and none of the staged rows. */
    void replaceRows(List<StagedFile> files) {
        staged = files;
        superseded.clear();
    }

    /** Notes the version of a key that is deleted. */
    void keepVersion(byte[] key, byte[] version) throws IOException {
        store.put(LocalStore.under(DELETED_VERSIONS, key), version);
        keepsVersions = true;
    }

    public Optional<TombstoneFiles.Name> draftTombstones(TombstoneFiles files, long writeId, Path workDirectory)
            throws IOException {
        return keepsVersions
                ? Optional.of(
                        files.draft(store, LocalStore.under(DELETED_VERSIONS, new byte[0]), writeId, workDirectory))
                : Optional.empty();
    }

    /** Spares these partitions, and returns how many rows would have changed in each. A replaced row counts once. */
    public Map<String, Long> leaveOut(Set<String> partitions) throws IOException {
        Map<String, Long> changes = new HashMap<>();
        for (StagedFile file : remaining()) {
            if (partitions.contains(file.partition())) {
                BitSet rows = superseded.computeIfAbsent(file, unused -> new BitSet());
                changes.merge(file.partition(), file.rows() - rows.cardinality(), Long::sum);
                rows.set(0, Math.toIntExact(file.rows()));
            }
        }
        for (String partition : rowsToDelete.partitions()) {
            if (partitions.contains(partition)) {
                changes.merge(partition, rowsToDelete.spare(partition), Math::max);
            }
        }
        return changes;
    }

    private List<StagedFile> remaining() {
        return staged.stream()
                .filter(file -> file.rows()
                        > superseded.getOrDefault(file, new BitSet()).cardinality())
                .toList();
    }

    /** Those that gain or lose a row. */
    public List<String> partitions() {
        return Stream.concat(remaining().stream().map(StagedFile::partition), rowsToDelete.partitions().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The files to insert. One with superseded rows is replaced by a copy without them. */
    public List<StagedFile> inserts(OrcFiles orc, Path workDirectory) throws IOException {
        List<StagedFile> files = Collections.synchronizedList(new ArrayList<>());
        Parallel.forEach(remaining(), file -> {
            BitSet rows = superseded.get(file);
            Path copy = new Path(workDirectory, new Path(file.path()).getName());
            files.add(
                    rows == null
                            ? file
                            : new StagedFile(
                                    file.partition(),
                                    file.bucket(),
                                    copy.toString(),
                                    orc.copyWithout(new Path(file.path()), rows, copy)));
        });
        return files;
    }

    @Override
    public void close() {
        try (deleteStore) {
            store.close();
        }
        FileUtil.fullyDelete(localFiles);
    }
}
