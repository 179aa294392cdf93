package dev.skep.core.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The directories in one partition of a transactional table, and which of them a snapshot sees. */
public final class PartitionListing {
    private static final String METADATA_FILE = "_metadata_acid";

    private final Storage storage;
    private final Map<AcidDirectory, FileStatus> present = new HashMap<>();
    private final Set<AcidDirectory> compactedBases = new HashSet<>();
    private final List<FileStatus> originals = new ArrayList<>();
    private final DirectorySelection selection;

    private PartitionListing(Storage storage, Path partition, TableSnapshot snapshot) throws IOException {
        this.storage = storage;
        for (FileStatus entry : PlainFiles.entries(storage, partition)) {
            Optional<AcidDirectory> parsed = entry.isDirectory() ? parse(entry.getPath()) : Optional.empty();
            if (parsed.isEmpty()) {
                originals.add(entry);
                continue;
            }
            AcidDirectory directory = parsed.get();
            present.put(directory, entry);
            if (directory.kind() == AcidDirectory.Kind.BASE
                    && (directory.compactor() != 0 || isMarkedCompacted(storage, entry.getPath()))) {
                compactedBases.add(directory);
            }
        }
        selection = DirectorySelection.of(
                List.copyOf(present.keySet()), !originals.isEmpty(), snapshot, compactedBases::contains);
    }

    public static PartitionListing of(Storage storage, Path partition, TableSnapshot snapshot) throws IOException {
        PartitionListing listing = new PartitionListing(storage, partition, snapshot);
        if (listing.selection.historyLost()) {
            throw new SkepException(
                    ErrorCode.SNAPSHOT_GONE,
                    "cannot read " + partition + " as it was when the query began",
                    "A compaction has since merged it with later changes. Run the query again.");
        }
        return listing;
    }

    /** As an old snapshot would see what is left. Only its {@link PartitionFootprint} can tell whether that is all. */
    public static PartitionListing remainsOf(Storage storage, Path partition, TableSnapshot snapshot)
            throws IOException {
        return new PartitionListing(storage, partition, snapshot);
    }

    /** For a caller that does not hold off the cleaner, which acts only after a compaction's output has appeared. */
    public void requireUncleaned(Path partition, TableSnapshot snapshot) throws IOException {
        PartitionListing again = remainsOf(storage, partition, snapshot);
        if (!again.chosen().equals(chosen())
                || again.compactedBases.stream()
                        .anyMatch(base ->
                                base.lastWriteId() >= snapshot.writeIds().firstUndecided())) {
            throw new SkepException(ErrorCode.TRANSACTION_LOST, partition + " was compacted while a commit read it");
        }
    }

    private static Optional<AcidDirectory> parse(Path directory) {
        try {
            return AcidDirectory.parse(directory.getName());
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.UNREADABLE_FILE,
                    e,
                    "cannot tell what " + directory + " holds",
                    e.getMessage() + " that Skep knows.");
        }
    }

    public static boolean isMarkedCompacted(Storage storage, Path base) throws IOException {
        Path mark = new Path(base, METADATA_FILE);
        return storage.exists(mark) && new String(storage.read(mark), UTF_8).contains("\"compacted\"");
    }

    /** The base, and then the deltas. */
    public List<AcidDirectory> chosen() {
        return Stream.concat(selection.base().stream(), selection.deltas().stream())
                .toList();
    }

    public Optional<AcidDirectory> base() {
        return selection.base();
    }

    public boolean readsOriginals() {
        return selection.base().isEmpty() && !originals.isEmpty();
    }

    /** Those of the chosen directories that may hold events of the given writes. */
    public List<AcidDirectory> holding(NavigableSet<Long> writeIds) {
        return chosen().stream()
                .filter(directory -> !writeIds.subSet(
                                isCompacted(directory) ? directory.firstWriteId() : directory.firstOwnWriteId(),
                                true,
                                directory.lastWriteId(),
                                true)
                        .isEmpty())
                .toList();
    }

    public boolean isCompacted(AcidDirectory directory) {
        return directory.kind() == AcidDirectory.Kind.BASE
                ? compactedBases.contains(directory)
                : directory.statement() == AcidDirectory.NO_STATEMENT;
    }

    public Instant modified(AcidDirectory directory) {
        FileStatus entry = Objects.requireNonNull(present.get(directory));
        try {
            List<FileStatus> dated =
                    storage.isObjectStore(entry.getPath()) ? storage.list(entry.getPath()) : List.of(entry);
            return Instant.ofEpochMilli(dated.stream()
                    .filter(file -> file.isFile() || file.equals(entry))
                    .mapToLong(FileStatus::getModificationTime)
                    .max()
                    .orElse(0));
        } catch (IOException e) {
            throw Storage.failed("list " + entry.getPath(), e);
        }
    }

    /** Whether anything is still here that an earlier snapshot saw. */
    public boolean replacesAnything(IdSnapshot earlier) {
        return !originals.isEmpty()
                || present.keySet().stream()
                        .anyMatch(directory ->
                                earlier.anyCommitted(directory.firstOwnWriteId(), directory.lastWriteId()));
    }

    /** All that the snapshot sees. */
    public PartitionFiles files() throws IOException {
        return files(chosen(), selection.base().isEmpty());
    }

    public PartitionFiles files(List<AcidDirectory> directories, boolean withOriginals) throws IOException {
        List<DataFile> rows = new ArrayList<>();
        List<DataFile> deletes = new ArrayList<>();
        if (withOriginals) {
            collect(originals, 0, 0, rows);
        }
        for (AcidDirectory directory : directories) {
            collect(
                    storage.list(Objects.requireNonNull(present.get(directory)).getPath()),
                    directory.firstOwnWriteId(),
                    Math.max(0, directory.statement()),
                    directory.kind() == AcidDirectory.Kind.DELETE_DELTA ? deletes : rows);
        }
        return new PartitionFiles(List.copyOf(rows), List.copyOf(deletes), selection);
    }

    private void collect(List<FileStatus> entries, long writeId, int statement, List<DataFile> into)
            throws IOException {
        Set<String> names =
                entries.stream().map(entry -> entry.getPath().getName()).collect(Collectors.toSet());
        for (FileStatus entry : entries) {
            Path path = entry.getPath();
            String name = path.getName();
            if (BucketFiles.isHidden(name) || name.endsWith(BucketFiles.FLUSH_LENGTH_SUFFIX)) {
                continue;
            }
            if (entry.isDirectory()) {
                collect(storage.list(path), writeId, statement, into);
                continue;
            }
            long length = names.contains(name + BucketFiles.FLUSH_LENGTH_SUFFIX) ? flushedLength(path) : entry.getLen();
            if (length > 0) {
                into.add(new DataFile(
                        path.toString(), length, BucketFiles.bucketOf(name).orElse(-1), writeId, statement));
            }
        }
    }

    /** The side file is a list of lengths, of which the last whole one counts. */
    private long flushedLength(Path file) throws IOException {
        Path side = file.suffix(BucketFiles.FLUSH_LENGTH_SUFFIX);
        try {
            ByteBuffer lengths = ByteBuffer.wrap(storage.read(side));
            int whole = lengths.capacity() / Long.BYTES;
            return whole == 0 ? 0 : lengths.getLong((whole - 1) * Long.BYTES);
        } catch (IOException e) {
            if (storage.exists(side)) {
                throw e;
            }
            // The writer has closed the file since it was listed.
            return storage.of(file).getFileStatus(file).getLen();
        }
    }
}
