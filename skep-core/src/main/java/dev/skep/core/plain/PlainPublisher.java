package dev.skep.core.plain;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitHistory;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.DirectoryBuilder;
import dev.skep.core.batch.Publisher;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.layout.SparkFiles;
import dev.skep.core.ledger.Divergence;
import dev.skep.core.ledger.Turns;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.plain.PlainCommits.Manifest;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Commits one sink's batches to a table that has no transactions. The file system is the ledger:
 *
 * <ul>
 *   <li>A batch is decided when a directory of its finished files is renamed to its sequence number. That
 *       can happen only once, and the directory's manifest says by whom.
 *   <li>A commit is {@linkplain PlainCommits finished} before the next is decided, and the last manifest stays.
 * </ul>
 */
public final class PlainPublisher implements Publisher {
    private static final String ALIVE = "_alive";

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final CommitSettings settings;
    private final TableName name;
    private final Path ledger;
    private final PlainCommits commits;
    private final Turns turns;
    private final PlainEvents events;

    public PlainPublisher(MetastoreConnection metastore, Storage storage, CommitSettings settings, String sinkId)
            throws IOException {
        this.metastore = metastore;
        this.storage = storage;
        this.settings = settings;
        this.name = settings.table().name();
        this.ledger = settings.staging().attempts(sinkId);
        this.turns = new Turns(metastore, storage, name, ledger);
        this.events = new PlainEvents(metastore, storage, name);
        this.commits = new PlainCommits(
                storage,
                settings.table(),
                ledger.getParent(),
                () -> settings.progress().accept(CommitStep.PUBLISHED));
    }

    @Override
    public String ledgerName() {
        return ledger.toString();
    }

    @Override
    public void prepare() throws IOException {
        SparkFiles.requireWritable(storage, settings.table());
        turns.endAbandoned();
        // On an object store, a copy that two make at once could arrive after the next overwrite has listed the
        // partition.
        commits.finishDecided(storage.isObjectStore(ledger) ? turns : null);
    }

    @Override
    public void noteAlive() throws IOException {
        storage.write(new Path(ledger, ALIVE), new byte[0]);
    }

    @Override
    public CommitHistory history() throws IOException {
        Optional<Path> last = lastCommit();
        if (last.isEmpty()) {
            return CommitHistory.EMPTY;
        }
        Manifest manifest = Manifest.of(storage, last.get());
        commits.finish(last.get(), manifest);
        events.announce(last.get(), manifest.targets().values());
        return CommitHistory.parse(manifest.history());
    }

    private Optional<Path> lastCommit() throws IOException {
        List<Path> newestFirst = storage.listIfPresent(ledger).stream()
                .map(FileStatus::getPath)
                .filter(path -> path.getName().matches("[0-9]+"))
                .sorted(Comparator.comparingLong(path -> -Long.parseLong(path.getName())))
                .toList();
        for (Path commit : newestFirst) {
            if (!storage.isObjectStore(commit) || commits.isDecided(commit)) {
                return Optional.of(commit);
            }
        }
        return Optional.empty();
    }

    @Override
    public List<String> publish(StagedBatch batch) throws IOException {
        CommitHistory history;
        // Where a rename is a copy, one overwrite cannot take another's work away in one step.
        try (Turns.Turn turn = settings.kind().overwrites() && storage.isObjectStore(ledger) ? turns.take() : null) {
            history = history();
            if (history.last().equals(batch.previous())) {
                decide(batch, history, turn == null ? () -> {} : turn::requireHeld);
                history = history();
            }
        }
        if (!history.last().equals(batch.position())) {
            throw Divergence.of(name, ledgerName(), batch.previous(), history.last());
        }
        settings.progress().accept(CommitStep.COMMITTED);
        for (FileStatus entry : storage.list(ledger)) {
            String entryName = entry.getPath().getName();
            // A second job from the same savepoint may be ahead by now, and its entries are not ours to remove.
            String sequence = entryName.replaceFirst(PlainCommits.WORK + "([0-9]+)-.*", "$1");
            if (sequence.matches("[0-9]+")
                    && Long.parseLong(sequence)
                            < batch.position().sequence() + (entryName.startsWith(PlainCommits.WORK) ? 1 : 0)) {
                storage.delete(entry.getPath());
            }
        }
        return batch.partitions();
    }

    private void decide(StagedBatch batch, CommitHistory history, Runnable requireTurn) throws IOException {
        boolean overwrite = settings.kind().overwrites();
        TargetTable target = TargetTable.load(metastore, name);
        batch.shape().requireStillTrueOf(target.table());
        target.requireStillAt(settings.table().location());
        Map<String, Path> locations = target.preparePlain(batch, overwrite);
        settings.progress().accept(CommitStep.REGISTERED);

        Path work = new Path(ledger, PlainCommits.WORK + batch.position().sequence() + "-" + UUID.randomUUID());
        Map<String, String> targets = build(batch, locations, work);
        events.expect(batch.position().sequence(), locations, overwrite);
        Map<String, Long> replaced = new TreeMap<>();
        try {
            if (overwrite) {
                commits.claim(work, Set.copyOf(targets.values()));
                for (Map.Entry<String, Path> partition : locations.entrySet()) {
                    replaced.putAll(contents(partition.getKey(), partition.getValue()));
                }
            }
            new Manifest(
                            settings.table().createTime(),
                            history.then(batch.position()).toText(),
                            targets,
                            replaced)
                    .putInto(storage, work);
        } catch (IOException e) {
            // A rival can take the directory away as soon as the claim is in it. A batch without targets has no rival.
            if (overwrite && !targets.isEmpty() && !storage.exists(work)) {
                requireClaim(work, e);
            }
            throw e;
        }
        settings.progress().accept(CommitStep.STAMPED);

        Path commit = new Path(ledger, String.valueOf(batch.position().sequence()));
        try {
            if (overwrite) {
                // Writing the manifest may have made anew a directory that a rival had taken away.
                requireClaim(work, null);
                target.giveTablesColumns(batch);
            }
            commits.decide(work, commit, requireTurn);
        } catch (IOException | SkepException e) {
            if (!commits.isDecided(commit)) {
                if (overwrite) {
                    requireClaim(work, e);
                }
                throw e;
            }
        }
        settings.progress().accept(CommitStep.MARKED);
    }

    /** Joins the batch's files, and says for each directory that it has made where its files belong. */
    private Map<String, String> build(StagedBatch batch, Map<String, Path> locations, Path work) throws IOException {
        Map<String, Path> built = DirectoryBuilder.of(storage, settings.table(), 0, settings.kind(), work)
                .build(batch.files());
        Map<String, String> targets = new TreeMap<>();
        for (Map.Entry<String, Path> partition : locations.entrySet()) {
            requireReachable(partition.getValue());
            Path directory = Objects.requireNonNull(built.get(partition.getKey()));
            targets.put(directory.getName(), partition.getValue().toString());
            if (batch.files().stream()
                    .noneMatch(file -> file.rows() > 0 && file.partition().equals(partition.getKey()))) {
                storage.delete(directory);
            }
        }
        return targets;
    }

    private void requireClaim(Path work, @Nullable Exception failure) throws IOException {
        if (!commits.holdsClaim(work)) {
            throw new SkepException(
                    ErrorCode.OVERWRITE_CONFLICT,
                    failure,
                    "another overwrite of %s replaced the same rows at the same time".formatted(name),
                    "This one changed nothing. Run it again if it is the one that should stand.");
        }
    }

    private void requireReachable(Path location) throws IOException {
        if (!storage.of(location).getUri().equals(storage.of(ledger).getUri())) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot write to %s of %s".formatted(location, name),
                    "It is on another file system than the table, so files cannot be moved there.");
        }
    }

    private Map<String, Long> contents(String partition, Path location) throws IOException {
        // Listed first, so that a file that arrives after the check is not among them.
        List<FileStatus> entries = PlainFiles.tree(storage, location);
        ReadBasis basis = settings.kind().basis();
        if (basis != null && storage.exists(location)) {
            if (!basis.partitions().contains(partition) && !entries.isEmpty()) {
                throw new SkepException(
                                ErrorCode.OVERWRITE_CONFLICT,
                                "%s of %s has files, and was not in the metastore when this overwrite began"
                                        .formatted(partition, name),
                                "Its rows have not been read, and going on would lose them, so nothing was changed.")
                        .withAdvice("Wait until a stream has committed the partition, or add it with ALTER TABLE.");
            }
            boolean directoriesHaveTimes = !storage.isObjectStore(location);
            if (Stream.concat(entries.stream(), Stream.of(storage.of(location).getFileStatus(location)))
                    .filter(entry -> entry.isFile() || directoriesHaveTimes)
                    .anyMatch(entry -> entry.getModificationTime() > basis.epochMillis())) {
                throw ReadBasis.conflict(name, partition);
            }
        }
        return entries.stream()
                .collect(Collectors.toMap(entry -> entry.getPath().toString(), FileStatus::getModificationTime));
    }
}
