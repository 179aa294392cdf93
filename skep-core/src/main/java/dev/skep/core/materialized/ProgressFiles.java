package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The directory in which a stream says how far it has come. Each source leaves its position ahead of a checkpoint's
 * barrier, and the committer joins them once it has committed that checkpoint. None of it is needed for recovery.
 */
public final class ProgressFiles {
    private static final StoredForm<Progress> PROGRESS =
            new StoredForm<>("a materialized table's progress", Progress.class, 1);
    private static final StoredForm<SourcePosition> POSITION =
            new StoredForm<>("a source's position", SourcePosition.class, 1);
    private static final StoredForm<Baselines> BASELINES =
            new StoredForm<>("the record of what a materialized table's sources held", Baselines.class, 1);
    private static final StoredForm<Failure> FAILURE =
            new StoredForm<>("a materialized table's failure", Failure.class, 1);
    private static final StoredForm<VouchedWrites> VOUCHED =
            new StoredForm<>("the record of a materialized table's checked refreshes", VouchedWrites.class, 1);
    private static final String VOUCHED_FILE = "vouched-";
    private static final String PROGRESS_FILE = "progress-";
    private static final String BASELINES_FILE = "baselines-";
    private static final String FAILURE_FILE = "failure-";

    record SourcePosition(
            @JsonProperty("table") String table,
            @JsonProperty("writeIds") IdSnapshot writeIds) {}

    private final Storage storage;
    private final Path directory;
    private final Path positions;

    public ProgressFiles(Storage storage, Path directory) {
        this.storage = storage;
        this.directory = directory;
        this.positions = new Path(directory, "positions");
    }

    public Path directory() {
        return directory;
    }

    /** For a source that has given exactly the rows of these write ids. */
    public void notePosition(long checkpoint, String reader, TableName table, IdSnapshot writeIds) throws IOException {
        storage.write(
                new Path(positions, checkpoint + "_" + reader),
                POSITION.write(new SourcePosition(table.qualified(), writeIds)));
    }

    /** A restored job may number its checkpoints as an earlier one did. */
    public void forgetPositions() throws IOException {
        storage.delete(positions);
    }

    /** Empty unless that many readers have left one, and those of one table agree. */
    public Optional<Map<String, IdSnapshot>> takePositions(long checkpoint, int readers) throws IOException {
        List<SourcePosition> found = new ArrayList<>();
        for (FileStatus file : storage.listIfPresent(positions)) {
            long own = Long.parseLong(file.getPath().getName().split("_", 2)[0]);
            if (own == checkpoint) {
                found.add(POSITION.read(storage.read(file.getPath())));
            }
            if (own <= checkpoint) {
                storage.delete(file.getPath());
            }
        }
        Map<String, IdSnapshot> byTable = new TreeMap<>();
        found.forEach(position -> byTable.put(position.table(), position.writeIds()));
        boolean agree =
                found.stream().allMatch(position -> isLevel(position.writeIds(), byTable.get(position.table())));
        return found.size() == readers && agree ? Optional.of(byTable) : Optional.empty();
    }

    private static boolean isLevel(IdSnapshot one, @Nullable IdSnapshot other) {
        return other != null
                && one.committedSince(other).isEmpty()
                && other.committedSince(one).isEmpty();
    }

    public void publish(Progress progress) throws IOException {
        publish(PROGRESS_FILE, PROGRESS.write(progress));
    }

    public Optional<Progress> latest() {
        return latest(PROGRESS_FILE, PROGRESS);
    }

    /** Those of other partitions stay. */
    public void noteBaselines(Baselines newer) throws IOException {
        if (!newer.partitions().isEmpty()) {
            Map<String, Map<String, Baselines.Baseline>> all =
                    new TreeMap<>(baselines().partitions());
            all.putAll(newer.partitions());
            publish(BASELINES_FILE, BASELINES.write(new Baselines(all)));
        }
    }

    public Baselines baselines() {
        return latest(BASELINES_FILE, BASELINES).orElse(new Baselines(Map.of()));
    }

    public void noteVouched(VouchedWrites newer) throws IOException {
        if (!newer.partitions().isEmpty()) {
            publish(VOUCHED_FILE, VOUCHED.write(vouched().and(newer)));
        }
    }

    /** The refreshes of final partitions whose sources had lost nothing. */
    public VouchedWrites vouched() {
        return latest(VOUCHED_FILE, VOUCHED).orElse(VouchedWrites.NONE);
    }

    public void noteFailure(String cause) throws IOException {
        publish(FAILURE_FILE, FAILURE.write(new Failure(cause, progressMillis())));
    }

    /** Its cause, unless the table has made progress since. */
    public Optional<String> failure() {
        return latest(FAILURE_FILE, FAILURE)
                .filter(failure -> failure.progressMillis() == progressMillis())
                .map(Failure::cause);
    }

    private long progressMillis() {
        return latest().map(Progress::epochMillis).orElse(0L);
    }

    /** Under a new name each time, since not every file system can replace a file in one step. */
    private void publish(String prefix, byte[] bytes) throws IOException {
        List<Path> older = published(prefix);
        long number =
                older.isEmpty() ? 1 : 1 + Long.parseLong(older.get(0).getName().substring(prefix.length()));
        Path draft = new Path(directory, "draft-" + prefix);
        storage.write(draft, bytes);
        storage.rename(draft, new Path(directory, String.format(Locale.ROOT, "%s%019d", prefix, number)));
        for (Path file : older.stream().skip(1).toList()) {
            storage.delete(file);
        }
    }

    private <T> Optional<T> latest(String prefix, StoredForm<T> form) {
        try {
            List<Path> files = published(prefix);
            return files.isEmpty() ? Optional.empty() : Optional.of(form.read(storage.read(files.get(0))));
        } catch (IOException e) {
            throw Storage.failed("read " + directory, e);
        }
    }

    /** Newest first. */
    private List<Path> published(String prefix) throws IOException {
        return storage.listIfPresent(directory).stream()
                .map(FileStatus::getPath)
                .filter(file -> file.getName().startsWith(prefix))
                .sorted(Comparator.comparing(Path::getName).reversed())
                .toList();
    }

    public void delete() {
        try {
            storage.delete(directory);
        } catch (IOException e) {
            throw Storage.failed("delete " + directory, e);
        }
    }
}
