package dev.skep.core.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.StoredForm;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;

/**
 * The versions of a table's deleted keys, in a hidden directory of the table that readers, compactions and cleaners
 * pass over. It holds to these:
 *
 * <ul>
 *   <li>A commit's file is named after its write id, and counts only once that has committed.
 *   <li>A merged file holds only what had committed. It is in place before its inputs go, and no entry does harm by
 *       being there twice.
 *   <li>Files are added and removed only under the lock that shuts out other commits by key.
 * </ul>
 *
 * <p>Once Hive has forgotten an aborted write id, its file counts. That is harmless: a tombstone says nothing about a
 * key that has a row.
 */
public final class TombstoneFiles {
    private static final String DIRECTORY = "_skep_deleted_keys";
    private static final Pattern NAME = Pattern.compile("(\\p{XDigit}{8})_(commit|merge)_(\\d{1,18})_(\\d{1,18})");
    private static final int FORMAT_VERSION = 1;
    private static final int END = -1;
    private static final int MOST_SMALL_FILES = 16;

    /** A larger file is left alone until it expires, which bounds the time that a merge adds to a commit. */
    private static final long SMALL_FILE_BYTES = 16L << 20;

    private static final long LONGEST_RETENTION_MILLIS = 1L << 50;

    /** What is done with each deleted key. Keys and versions are those of a {@link KeyReader}. */
    @FunctionalInterface
    public interface Action {
        void accept(byte[] key, byte[] version, long expires) throws IOException;
    }

    /**
     * One file.
     *
     * @param layout tells the files of one key and version column from those of another
     * @param expires when its last entry does, in milliseconds since the epoch
     */
    public record Name(String layout, boolean merged, long writeId, long expires) {
        static Optional<Name> parse(String text) {
            Matcher parts = NAME.matcher(text);
            return parts.matches()
                    ? Optional.of(new Name(
                            parts.group(1),
                            parts.group(2).equals("merge"),
                            Long.parseLong(parts.group(3)),
                            Long.parseLong(parts.group(4))))
                    : Optional.empty();
        }

        boolean counts(IdSnapshot writeIds, long now) {
            return expires > now && (merged || writeIds.isCommitted(writeId));
        }

        String fileName() {
            return layout + (merged ? "_merge_" : "_commit_") + writeId + "_" + expires;
        }
    }

    private record Listed(Name name, long bytes) {}

    private final Storage storage;
    private final Path directory;
    private final String layout;
    private final long retentionMillis;

    public TombstoneFiles(Storage storage, HiveTable table, TableKey key) {
        this.storage = storage;
        this.directory = new Path(table.location(), DIRECTORY);
        this.retentionMillis = Math.min(key.rules().deleteRetentionMillis(), LONGEST_RETENTION_MILLIS);
        String columns = Stream.concat(key.columns().stream(), Stream.of(Objects.requireNonNull(key.version())))
                .map(column -> layoutOf(table, column))
                .collect(Collectors.joining(","));
        this.layout = UUID.nameUUIDFromBytes(columns.getBytes(UTF_8)).toString().substring(0, 8);
    }

    /** The same after a column is renamed, or widened in a way that leaves the bytes of its values alone. */
    private static String layoutOf(HiveTable table, String column) {
        int index = table.indexOf(column);
        if (index >= table.columns().size()) {
            return column;
        }
        TypeDescription type = table.columns().get(index).type();
        return index + " "
                + switch (type.getCategory()) {
                    case BYTE, SHORT, INT, LONG -> "integer";
                    case STRING, VARCHAR, CHAR -> "text";
                    case DECIMAL -> "decimal " + type.getScale();
                    default -> type.toString();
                };
    }

    /** For a table that has been emptied, and is to take any row again. */
    public static void forgetAll(Storage storage, HiveTable table) throws IOException {
        storage.delete(new Path(table.location(), DIRECTORY));
    }

    List<Name> inForce(IdSnapshot writeIds, long now) throws IOException {
        return list().stream()
                .map(Listed::name)
                .filter(name -> name.layout().equals(layout) && name.counts(writeIds, now))
                .toList();
    }

    private List<Listed> list() throws IOException {
        List<Listed> files = new ArrayList<>();
        for (FileStatus file : storage.listIfPresent(directory)) {
            Name.parse(file.getPath().getName()).ifPresent(name -> files.add(new Listed(name, file.getLen())));
        }
        return files;
    }

    void read(Name name, Action action) throws IOException {
        Path file = pathOf(name);
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(storage.of(file).open(file)))) {
            StoredForm.requireKnown(file.toString(), in.readInt(), FORMAT_VERSION);
            for (int length = in.readInt(); length != END; length = in.readInt()) {
                action.accept(in.readNBytes(length), in.readNBytes(in.readInt()), in.readLong());
            }
        }
    }

    /** Writes a commit's file where no reader looks. The store has each key's version under the prefix. */
    public Name draft(LocalStore versions, byte[] prefix, long writeId, Path workDirectory) throws IOException {
        Name name = new Name(layout, false, writeId, System.currentTimeMillis() + retentionMillis);
        write(
                new Path(workDirectory, name.fileName()),
                out -> versions.forEachKey(prefix, rest -> {
                    byte[] key = new byte[rest.remaining()];
                    rest.get(key);
                    out.accept(
                            key, Objects.requireNonNull(versions.get(LocalStore.joined(prefix, key))), name.expires());
                }));
        return name;
    }

    public void publish(Name draft, Path workDirectory) throws IOException {
        storage.of(directory).mkdirs(directory);
        storage.publish(new Path(workDirectory, draft.fileName()), pathOf(draft));
    }

    /** Removes the files that have expired or were never committed, and merges the small ones if they are many. */
    public void tidy(IdSnapshot writeIds, long writeId, Path workDirectory) throws IOException {
        long now = System.currentTimeMillis();
        List<Listed> small = new ArrayList<>();
        for (Listed file : list()) {
            Name name = file.name();
            // An id that is not known to have aborted may be a successor's, if this committer has lost its lock.
            if (name.expires() <= now || (!name.merged() && writeIds.aborted().contains(name.writeId()))) {
                storage.delete(pathOf(name));
            } else if (name.layout().equals(layout) && name.counts(writeIds, now) && file.bytes() < SMALL_FILE_BYTES) {
                small.add(file);
            }
        }
        if (small.size() >= MOST_SMALL_FILES) {
            merge(smallestOf(small), now, writeId, workDirectory);
        }
    }

    /** Half of them, and then each that is no larger than all before it, so that an entry is seldom copied. */
    private static List<Name> smallestOf(List<Listed> files) {
        files.sort(Comparator.comparingLong(Listed::bytes));
        List<Name> chosen = new ArrayList<>();
        long bytes = 0;
        for (Listed file : files) {
            if (chosen.size() < files.size() / 2 || file.bytes() <= bytes) {
                chosen.add(file.name());
                bytes += file.bytes();
            }
        }
        return chosen;
    }

    private void merge(List<Name> inputs, long now, long writeId, Path workDirectory) throws IOException {
        Name merged = new Name(
                layout,
                true,
                writeId,
                inputs.stream().mapToLong(Name::expires).max().orElseThrow());
        write(new Path(workDirectory, merged.fileName()), out -> {
            for (Name input : inputs) {
                read(input, (key, version, expires) -> {
                    if (expires > now) {
                        out.accept(key, version, expires);
                    }
                });
            }
        });
        publish(merged, workDirectory);
        for (Name input : inputs) {
            storage.delete(pathOf(input));
        }
    }

    private void write(Path file, Parallel.Task<Action> entries) throws IOException {
        try (DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(storage.of(file).create(file, false)))) {
            out.writeInt(FORMAT_VERSION);
            entries.run((key, version, expires) -> {
                out.writeInt(key.length);
                out.write(key);
                out.writeInt(version.length);
                out.write(version);
                out.writeLong(expires);
            });
            out.writeInt(END);
        }
    }

    private Path pathOf(Name name) {
        return new Path(directory, name.fileName());
    }
}
