package dev.skep.core.upsert;

import dev.skep.core.SkepException;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.DeletedVersions;
import dev.skep.core.key.KeyFilter;
import dev.skep.core.key.KeyIndex;
import dev.skep.core.key.KeyReader;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.read.ReadSession;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TableRead;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the stored rows that have a batch's keys, and keeps what it has read of the table for the next batch. */
public final class KeyResolver implements AutoCloseable {
    /** What is done with each staged row. */
    @FunctionalInterface
    interface RowAction {
        void accept(byte[] key, byte[] version, int file, int row) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(KeyResolver.class);

    /** Their filter takes 40 MB of heap. */
    private static final long MOST_KEYS_TO_FILTER = 20_000_000;

    /** Indexing all keys costs about as much as reading them this often, and a job that ends may need fewer. */
    private static final int PASSES_BEFORE_INDEX = 8;

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final String localDirectory;
    private @Nullable KeyIndex index;
    private @Nullable DeletedVersions deleted;
    private int passesLeft = PASSES_BEFORE_INDEX;

    /** If the index has only one batch's keys: that batch. */
    private @Nullable StagedBatch only;

    public KeyResolver(MetastoreConnection metastore, Storage storage, String localDirectory) {
        this.metastore = metastore;
        this.storage = storage;
        this.localDirectory = localDirectory;
    }

    /**
     * Reads the table's keys if it has to, under a lock that holds up no writer.
     *
     * @param next the batch that they are wanted for, or null for all that may come
     */
    public void warmUp(HiveTable table, TableKey key, @Nullable StagedBatch next) throws IOException {
        List<StagedFile> files = next == null ? List.of() : next.files();
        if (next != null && !next.upserts()) {
            UniqueKeys unique = new UniqueKeys(storage, table, key, next);
            unique.requireDistinct(localDirectory);
            if (!unique.mayMeetStoredRows()) {
                return;
            }
            files = unique.newKeys();
        }
        KeyIndex keys = index(key, next);
        if (next == null) {
            passesLeft = 0;
        }
        if (keys.needsReading()) {
            if (next != null
                    && passesLeft > 0
                    && files.stream().mapToLong(StagedFile::rows).sum() <= MOST_KEYS_TO_FILTER) {
                passesLeft--;
                only = next;
                KeyFilter filter = keysOf(files, new KeyReader(storage, table, key));
                keys.keepOnly(filter::mayHave);
                deleted().keepOnly(filter::mayHave);
            }
            try (ReadSession session = new ReadSession(metastore.settings())) {
                TableRead read = session.read(table, RowFilter.ANY);
                keys.catchUp(table, read.snapshot());
                read.requireStillLocked();
                readDeletedVersions(table, read.snapshot());
            } catch (IOException | RuntimeException e) {
                close();
                throw e;
            }
        }
    }

    private void readDeletedVersions(HiveTable table, TableSnapshot snapshot) throws IOException {
        try {
            deleted().catchUp(table, snapshot.writeIds());
        } catch (FileNotFoundException e) {
            LOG.debug("Another job has merged the deleted keys of {}. The commit will read them", table.name(), e);
        }
    }

    private DeletedVersions deleted() {
        return Objects.requireNonNull(deleted);
    }

    private KeyFilter keysOf(List<StagedFile> files, KeyReader reader) throws IOException {
        KeyFilter filter =
                new KeyFilter(files.stream().mapToLong(StagedFile::rows).sum());
        for (StagedFile file : files) {
            reader.forEach(file.whole(storage), (key, version, id) -> filter.add(key));
        }
        return filter;
    }

    /** A restored batch may have been staged under another key than the job now has. */
    private KeyIndex index(TableKey key, @Nullable StagedBatch batch) {
        if (index == null || !index.key().equals(key) || (only != null && !only.equals(batch))) {
            close();
            index = new KeyIndex(metastore, storage, key, localDirectory);
            deleted = new DeletedVersions(storage, key, localDirectory);
        }
        return index;
    }

    public long keysRead() {
        return index == null ? 0 : index.rowsRead();
    }

    /** Under the lock that shuts out other updates. */
    public Resolution resolve(StagedBatch batch, TableKey key, TargetTable target, TableSnapshot snapshot)
            throws IOException {
        HiveTable table = target.table();
        KeyIndex keys = index(key, batch);
        keys.catchUp(table, snapshot);
        // So that the index knows what these held before the commit adds to them.
        keys.confirm(table, snapshot, batch.partitions());
        deleted().catchUp(table, snapshot.writeIds());
        KeyReader reader = new KeyReader(storage, table, key);
        KeptColumns kept = new KeptColumns(storage, target, batch, key);
        while (true) {
            Resolution resolution = new Resolution(batch, localDirectory);
            try {
                KeyReplay replay = new KeyReplay(batch.files(), keys, deleted(), resolution, kept.exist());
                forEachRow(storage, batch.files(), reader, replay::change);
                if (keys.confirm(table, snapshot, replay.consulted())) {
                    if (kept.exist()) {
                        kept.fillIn(replay, resolution, snapshot, localDirectory);
                    }
                    if (keys.confirm(table, snapshot, resolution.partitions())) {
                        return resolution;
                    }
                }
            } catch (IOException | RuntimeException e) {
                resolution.close();
                throw e;
            }
            resolution.close();
        }
    }

    /** Under the same lock. The given rows are those that the batch deletes by their ids. */
    public void requireUnique(
            StagedBatch batch, TableKey key, HiveTable table, TableSnapshot snapshot, RowsToDelete rowsToDelete)
            throws IOException {
        UniqueKeys unique = new UniqueKeys(storage, table, key, batch);
        if (unique.mayMeetStoredRows()) {
            KeyIndex keys = index(key, batch);
            keys.catchUp(table, snapshot);
            keys.confirm(table, snapshot, rowsToDelete.partitions());
            unique.requireAbsent(keys, rowsToDelete);
        }
    }

    /** Each thread takes a share of the keys, so one key's rows stay in order. */
    static void forEachRow(Storage storage, List<StagedFile> files, KeyReader reader, RowAction action)
            throws IOException {
        Parallel.forEach(IntStream.range(0, Parallel.THREADS).boxed().toList(), share -> {
            for (int i = 0; i < files.size(); i++) {
                int number = i;
                reader.forEach(files.get(number).whole(storage), (key, version, id) -> {
                    if (Math.floorMod(Arrays.hashCode(key), Parallel.THREADS) == share) {
                        action.accept(key, version, number, Math.toIntExact(id.number()));
                    }
                });
            }
        });
    }

    /** The commit stands whatever happens here. */
    public void committed(HiveTable table, long writeId, List<KeyIndex.Written> written) {
        if (index == null || only != null || index.key().rules().kind() == KeyRules.Kind.UNIQUE) {
            close();
            return;
        }
        try {
            index.add(table, writeId, written);
        } catch (IOException | SkepException e) {
            LOG.warn("The keys of {} will be read again", table.name(), e);
        }
    }

    @Override
    public void close() {
        only = null;
        if (index != null) {
            index.close();
            deleted().close();
        }
    }
}
