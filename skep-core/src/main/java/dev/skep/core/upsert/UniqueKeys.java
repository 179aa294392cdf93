package dev.skep.core.upsert;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.key.KeyIndex;
import dev.skep.core.key.KeyReader;
import dev.skep.core.key.LocalStore;
import dev.skep.core.key.TableKey;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Refuses an overwrite or a MERGE that would leave a key in the table twice. Neither replaces rows by their keys. */
final class UniqueKeys {
    private static final byte[] AWAITED = {0};
    private static final byte[] SEEN = {1};

    private final Storage storage;
    private final HiveTable table;
    private final TableKey key;
    private final StagedBatch batch;
    private final boolean overwrites;

    UniqueKeys(Storage storage, HiveTable table, TableKey key, StagedBatch batch) {
        this.storage = storage;
        this.table = table;
        this.key = key;
        this.batch = batch;
        this.overwrites = !batch.deletes();
    }

    /** The files that have the keys which the statement brings. An update brings none. */
    List<StagedFile> newKeys() {
        return overwrites
                ? batch.files()
                : batch.files().stream()
                        .filter(file -> file.content() == StagedFile.Content.NEW_KEYS)
                        .toList();
    }

    /** An overwrite leaves no row in the partitions of its own. */
    boolean mayMeetStoredRows() {
        return overwrites
                ? !table.partitionKeys().stream()
                        .allMatch(column -> key.columns().contains(column.name()))
                : !newKeys().isEmpty();
    }

    void requireDistinct(String localDirectory) throws IOException {
        if (newKeys().isEmpty()) {
            return;
        }
        KeyReader reader = new KeyReader(storage, table, key);
        try (LocalStore keys = new LocalStore(localDirectory)) {
            if (!overwrites) {
                KeyResolver.forEachRow(
                        storage, newKeys(), reader, (keyBytes, version, file, row) -> keys.put(keyBytes, AWAITED));
            }
            List<StagedFile> files = batch.rowFiles();
            KeyResolver.forEachRow(storage, files, reader, (keyBytes, version, file, row) -> {
                byte[] known = keys.get(keyBytes);
                if (Arrays.equals(known, SEEN)) {
                    throw twice(reader, files.get(file), row, "The statement has two rows with it.");
                }
                if (overwrites || known != null) {
                    keys.put(keyBytes, SEEN);
                }
            });
        }
    }

    /** The index is up to date, and the given rows are those that the statement deletes by their ids. */
    void requireAbsent(KeyIndex index, RowsToDelete rowsToDelete) throws IOException {
        KeyReader reader = new KeyReader(storage, table, key);
        Set<String> replaced = overwrites ? Set.copyOf(batch.partitions()) : Set.of();
        List<StagedFile> files = newKeys();
        KeyResolver.forEachRow(storage, files, reader, (keyBytes, version, file, row) -> {
            for (KeyIndex.Match match : index.find(keyBytes)) {
                if (!replaced.contains(match.partition()) && !rowsToDelete.contains(match.partition(), match.id())) {
                    String where = match.partition().isEmpty() ? "" : ", in " + match.partition();
                    throw twice(reader, files.get(file), row, "The table has a row with it already" + where + ".");
                }
            }
        });
    }

    private SkepException twice(KeyReader reader, StagedFile file, int row, String cause) throws IOException {
        return new SkepException(
                ErrorCode.DUPLICATE_KEY,
                "%s would hold the key %s twice".formatted(table.name(), reader.describe(file.whole(storage), row)),
                cause,
                "Nothing was changed. Give each key one row, or use INSERT INTO, which replaces rows by their keys.");
    }
}
