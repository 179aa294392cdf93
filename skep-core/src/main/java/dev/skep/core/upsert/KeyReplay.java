package dev.skep.core.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.batch.StagedFile;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.DeletedVersions;
import dev.skep.core.key.KeyIndex;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.LocalStore;
import dev.skep.core.key.TableKey;
import dev.skep.core.orc.RowId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Plays a batch's changes against the table, in the order in which they were staged. A change takes effect unless
 * its key has a higher version, so the outcome does not depend on where checkpoints fall.
 */
final class KeyReplay {
    /** In place of a staged file's number. */
    static final int DELETED = -1;

    private static final int STORED = -2;
    private static final char LATEST = 'k';
    private static final byte[] NO_VERSION = {};
    private static final Comparator<KeyIndex.Match> OLDEST_FIRST = Comparator.comparing(
                    KeyIndex.Match::version, Arrays::compareUnsigned)
            .thenComparing(KeyIndex.Match::id);

    /** A row of the table. */
    record StoredRow(String partition, RowId id) {}

    /**
     * What a key has come to.
     *
     * @param base the row that has the columns which the statement does not write
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Latest(
            int file, int row, byte[] version, @Nullable StoredRow base) {
        byte[] toBytes() {
            byte[] partition = base == null ? new byte[0] : base.partition().getBytes(UTF_8);
            ByteBuffer bytes = ByteBuffer.allocate(
                            3 * Integer.BYTES + version.length + (base == null ? 0 : RowId.BYTES + partition.length))
                    .putInt(file)
                    .putInt(row)
                    .putInt(version.length)
                    .put(version);
            return (base == null ? bytes : base.id().putInto(bytes).put(partition)).array();
        }

        static Latest of(byte[] stored) {
            ByteBuffer bytes = ByteBuffer.wrap(stored);
            int file = bytes.getInt();
            int row = bytes.getInt();
            byte[] version = new byte[bytes.getInt()];
            bytes.get(version);
            if (!bytes.hasRemaining()) {
                return new Latest(file, row, version, null);
            }
            RowId id = RowId.takeFrom(bytes);
            return new Latest(
                    file, row, version, new StoredRow(UTF_8.decode(bytes).toString(), id));
        }
    }

    private final List<StagedFile> files;
    private final TableKey key;
    private final KeyIndex index;
    private final DeletedVersions deleted;
    private final Resolution resolution;
    private final boolean keepsColumns;
    private final boolean writesVersion;
    private final Set<String> consulted = ConcurrentHashMap.newKeySet();

    KeyReplay(
            List<StagedFile> files,
            KeyIndex index,
            DeletedVersions deleted,
            Resolution resolution,
            boolean keepsColumns) {
        this.files = files;
        this.key = index.key();
        this.index = index;
        this.deleted = deleted;
        this.resolution = resolution;
        this.keepsColumns = keepsColumns;
        this.writesVersion = key.version() != null && key.rules().writes(key.version());
    }

    /** Different keys may change at once. */
    void change(byte[] keyBytes, byte[] version, int file, int row) throws IOException {
        boolean deletes = files.get(file).content() == StagedFile.Content.DELETED_KEYS;
        boolean versioned = deletes ? version.length > 0 : writesVersion;
        byte[] place = LocalStore.under(LATEST, keyBytes);
        byte[] known = resolution.store().get(place);
        List<KeyIndex.Match> matches = known == null ? index.find(keyBytes) : List.of();
        matches.forEach(match -> consulted.add(match.partition()));
        Latest before = known == null ? inTable(keyBytes, matches) : Latest.of(known);
        if (versioned && Arrays.compareUnsigned(version, before.version()) < 0) {
            if (!deletes) {
                resolution.supersede(files.get(file), row);
            }
            return;
        }
        // Hive does not enforce a key, so several rows may have it. They all go.
        for (KeyIndex.Match match : matches) {
            resolution.rowsToDelete().add(match.partition(), match.id());
        }
        if (before.file() >= 0) {
            resolution.supersede(files.get(before.file()), before.row());
        }
        Latest after;
        if (deletes) {
            after = delete(keyBytes, versioned ? version : before.version(), before);
        } else {
            byte[] kept = before.file() == DELETED ? NO_VERSION : before.version();
            after = new Latest(file, row, versioned ? version : kept, before.base());
        }
        resolution.store().put(place, after.toBytes());
    }

    private Latest inTable(byte[] keyBytes, List<KeyIndex.Match> matches) throws IOException {
        if (matches.isEmpty()) {
            return new Latest(DELETED, 0, deleted.versionOf(keyBytes), null);
        }
        KeyIndex.Match newest = matches.stream().max(OLDEST_FIRST).orElseThrow();
        return new Latest(
                STORED, 0, newest.version(), keepsColumns ? new StoredRow(newest.partition(), newest.id()) : null);
    }

    private Latest delete(byte[] keyBytes, byte[] version, Latest before) throws IOException {
        byte[] kept = key.keepsDeletedVersions() ? version : NO_VERSION;
        if (kept.length > 0) {
            resolution.keepVersion(keyBytes, kept);
        }
        // A query may take a row back only to give its successor.
        return new Latest(DELETED, 0, kept, key.rules().kind() == KeyRules.Kind.RESULT ? before.base() : null);
    }

    /** The partitions in which a key was found. */
    Set<String> consulted() {
        return consulted;
    }

    /** Once all the changes have been played. */
    void forEachOutcome(Parallel.Task<Latest> action) throws IOException {
        LocalStore store = resolution.store();
        store.forEachKey(LocalStore.under(LATEST, new byte[0]), rest -> {
            byte[] keyBytes = new byte[rest.remaining()];
            rest.get(keyBytes);
            action.run(Latest.of(Objects.requireNonNull(store.get(LocalStore.under(LATEST, keyBytes)))));
        });
    }
}
