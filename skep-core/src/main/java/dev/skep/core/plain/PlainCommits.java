package dev.skep.core.plain;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.core.batch.CommitHistory;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.ledger.Turns;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The commits of all sinks to one plain table, as directories under its staging root. A decided commit only goes
 * forward, and anyone may finish it, since a file can be moved out only once.
 */
public record PlainCommits(Storage storage, HiveTable table, Path root, Runnable fileMoved) {
    static final String WORK = "work-";

    private static final String MANIFEST = "_manifest";
    private static final String FINISHED = "_finished";
    private static final String CLAIM = "_overwrites";
    private static final Duration WHOLE_INPUT_RETENTION = Duration.ofDays(30);
    private static final Pattern OWN_FILE = Pattern.compile("[0-9]+_0_copy_1[0-9]{9}(\\..*)?");

    /**
     * What a commit does.
     *
     * @param createTime the table's
     * @param targets for each directory beside the manifest, where its files go
     * @param replaced what an overwrite deletes first, with its time: a later file may have the same name
     */
    record Manifest(
            @JsonProperty("createTime") int createTime,
            @JsonProperty("history") String history,
            @JsonProperty("targets") Map<String, String> targets,
            @JsonProperty("replaced") Map<String, Long> replaced) {
        static final StoredForm<Manifest> FORM = new StoredForm<>("the record of a commit", Manifest.class, 1);

        static Manifest of(Storage storage, Path commit) throws IOException {
            return FORM.read(storage.read(new Path(commit, MANIFEST)));
        }

        void putInto(Storage storage, Path work) throws IOException {
            storage.write(new Path(work, MANIFEST), FORM.write(this));
        }
    }

    /** The commit in a directory that is the ledger of a job without checkpoints, which expires by itself. */
    public static Optional<Manifest> ofWholeInput(Storage storage, Path ledger) throws IOException {
        Path first = new Path(ledger, "1");
        try {
            return Optional.ofNullable(storage.exists(first) ? Manifest.of(storage, first) : null)
                    .filter(manifest ->
                            CommitHistory.parse(manifest.history()).last().equals(CommitPosition.WHOLE_INPUT));
        } catch (FileNotFoundException movedOn) {
            return Optional.empty();
        }
    }

    /**
     * Finishes what jobs without checkpoints have decided, since an overwrite that stopped halfway holds the only copy
     * of its rows.
     */
    public void finishDecided() throws IOException {
        finishDecided(null);
    }

    /** @param turns if given, each commit is finished in a turn */
    void finishDecided(@Nullable Turns turns) throws IOException {
        for (FileStatus ledger : storage.listIfPresent(root)) {
            Optional<Manifest> manifest = ofWholeInput(storage, ledger.getPath());
            if (manifest.isEmpty()) {
                continue;
            }
            Path commit = new Path(ledger.getPath(), "1");
            if (manifest.get().createTime() == table.createTime() && !isFinished(commit)) {
                try (Turns.Turn turn = turns == null ? null : turns.take()) {
                    if (!isFinished(commit)) {
                        requireNotRedone(commit, manifest.get());
                        finish(commit, manifest.get());
                    }
                }
            }
            expire(ledger, commit);
        }
    }

    private boolean isFinished(Path commit) throws IOException {
        return storage.exists(new Path(commit, FINISHED));
    }

    /** A job without checkpoints needs its manifest only until it has been rerun after a crash. */
    private void expire(FileStatus ledger, Path commit) throws IOException {
        // An object store has no time for a directory.
        FileStatus dated =
                storage.isObjectStore(commit) ? storage.of(commit).getFileStatus(new Path(commit, MANIFEST)) : ledger;
        if (dated.getModificationTime()
                < Instant.now().minus(WHOLE_INPUT_RETENTION).toEpochMilli()) {
            storage.delete(ledger.getPath());
        }
    }

    /** If someone has mended the partition by other means, the remaining files would double its rows. */
    private void requireNotRedone(Path commit, Manifest manifest) throws IOException {
        long decided =
                storage.of(commit).getFileStatus(new Path(commit, MANIFEST)).getModificationTime();
        for (String target : manifest.targets().values()) {
            boolean dropped = !storage.exists(new Path(target))
                    && manifest.replaced().keySet().stream().anyMatch(old -> old.startsWith(target + "/"));
            if (dropped
                    || PlainFiles.list(storage, new Path(target)).stream()
                            .anyMatch(file -> file.getModificationTime() > decided
                                    && !OWN_FILE.matcher(file.getPath().getName())
                                            .matches())) {
                throw new SkepException(
                                ErrorCode.OVERWRITE_CONFLICT,
                                "a write to %s stopped halfway, and another program has changed %s since"
                                        .formatted(table.name(), target),
                                "The files that it had still to add are in %s, whose %s says where they belong."
                                        .formatted(commit, MANIFEST))
                        .withAdvice("Move any that you want into the table, and then delete that directory.");
            }
        }
    }

    /**
     * Makes sure that no other overwrite of these directories is between listing their files and replacing them.
     * Each puts up its claim before it looks for others, so of any two at least one sees the other. It then takes
     * the other's work away, or finishes its commit if that has been decided.
     */
    void claim(Path work, Collection<String> targets) throws IOException {
        storage.write(new Path(work, CLAIM), String.join("\n", targets).getBytes(StandardCharsets.UTF_8));
        for (FileStatus ledger : storage.listIfPresent(root)) {
            if (ledger.getPath().getName().equals(work.getParent().getName())) {
                continue;
            }
            for (FileStatus entry : storage.listIfPresent(ledger.getPath())) {
                if (entry.getPath().getName().startsWith(WORK)) {
                    takeAwayIfRival(entry.getPath(), targets);
                }
            }
        }
        finishDecided();
    }

    private void takeAwayIfRival(Path work, Collection<String> targets) throws IOException {
        Path claim = new Path(work, CLAIM);
        if (!storage.exists(claim)) {
            // If it comes now, its owner will see ours.
            return;
        }
        try {
            if (new String(storage.read(claim), StandardCharsets.UTF_8).lines().anyMatch(targets::contains)) {
                // A rename, unlike a delete, cannot leave its owner half of the files to commit.
                Path taken = work.suffix("-taken");
                storage.rename(work, taken);
                storage.delete(taken);
            }
        } catch (IOException e) {
            if (storage.exists(claim)) {
                throw e;
            }
        }
    }

    /** Only on an object store can a commit's directory be without its manifest. */
    boolean isDecided(Path commit) throws IOException {
        return storage.exists(storage.isObjectStore(commit) ? new Path(commit, MANIFEST) : commit);
    }

    /** Takes one step, which is the rename, or on an object store the arrival of the manifest after all the files. */
    void decide(Path work, Path commit, Runnable lastCheck) throws IOException {
        if (!storage.isObjectStore(work) || isDecided(commit)) {
            storage.rename(work, commit);
            return;
        }
        byte[] manifest = storage.read(new Path(work, MANIFEST));
        storage.delete(new Path(work, MANIFEST));
        storage.delete(commit);
        storage.rename(work, commit);
        lastCheck.run();
        storage.write(new Path(commit, MANIFEST), manifest);
    }

    boolean holdsClaim(Path work) throws IOException {
        return storage.exists(new Path(work, CLAIM));
    }

    void finish(Path commit, Manifest manifest) throws IOException {
        if (isFinished(commit)) {
            return;
        }
        // In this order, a directory comes after all that it holds.
        for (Map.Entry<String, Long> old :
                new TreeMap<>(manifest.replaced()).descendingMap().entrySet()) {
            discard(new Path(old.getKey()), old.getValue());
        }
        for (Map.Entry<String, String> target : manifest.targets().entrySet()) {
            Path location = new Path(target.getValue());
            storage.of(location).mkdirs(location);
            for (FileStatus file : storage.listIfPresent(new Path(commit, target.getKey()))) {
                moveIn(file, location, manifest);
                fileMoved.run();
            }
        }
        storage.write(new Path(commit, FINISHED), new byte[0]);
    }

    private void discard(Path path, long time) throws IOException {
        try {
            FileStatus entry = storage.of(path).getFileStatus(path);
            // An object store may give milliseconds in a listing, and only seconds here.
            long unit = storage.isObjectStore(path) ? 1000 : 1;
            if (entry.isDirectory()
                    ? PlainFiles.entries(storage, path).isEmpty()
                    : entry.getModificationTime() / unit == time / unit) {
                storage.discard(path, table.parameters());
            }
        } catch (IOException e) {
            if (storage.exists(path)) {
                throw e;
            }
        }
    }

    /** Hive takes the lowest free copy number, so a high and random one meets neither Hive's nor another sink's. */
    private void moveIn(FileStatus built, Path location, Manifest manifest) throws IOException {
        Path file = built.getPath();
        String name = file.getName();
        int bucket = BucketFiles.bucketOf(name).orElseThrow();
        String ending = name.contains(".") ? name.substring(name.indexOf('.')) : "";
        // On an object store a move can stop after its copy, so every try must choose the same names.
        boolean copies = storage.isObjectStore(file);
        Random numbers = copies
                ? new Random(UUID.nameUUIDFromBytes((file + manifest.history()).getBytes(StandardCharsets.UTF_8))
                        .getLeastSignificantBits())
                : ThreadLocalRandom.current();
        Path target;
        do {
            target = new Path(
                    location, BucketFiles.plainName(bucket, numbers.nextInt(1_000_000_000, 2_000_000_000)) + ending);
            if (copies
                    && storage.exists(target)
                    && storage.of(target).getFileStatus(target).getLen() == built.getLen()) {
                storage.delete(file);
                return;
            }
        } while (storage.exists(target));
        try {
            storage.publish(file, target);
        } catch (IOException e) {
            if (storage.exists(file)) {
                throw e;
            }
        }
    }
}
