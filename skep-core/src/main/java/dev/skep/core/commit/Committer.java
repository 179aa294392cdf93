package dev.skep.core.commit;

import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitHistory;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.Publisher;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.key.TableKey;
import dev.skep.core.ledger.Divergence;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.plain.PlainPublisher;
import dev.skep.core.storage.ListingConsistency;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import dev.skep.core.table.TableShape;
import dev.skep.core.upsert.KeyResolver;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sink's line of commits. The engine says when: it hands over staged files, batches them at each
 * checkpoint, stores the state, and reports the checkpoints that complete.
 *
 * <p>Nothing is committed before its checkpoint is durable, and no Hive transaction is open between
 * commits. So an outage of any length loses nothing.
 */
public final class Committer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

    private final CommitSettings settings;
    private final TableName name;
    private final TableShape shape;
    private final MetastoreConnection metastore;
    private final Storage storage;
    private final KeyResolver keys;
    private final PartitionLimit partitionLimit;

    private final String token = UUID.randomUUID().toString();
    private final List<StagedFile> unbatched = new ArrayList<>();
    private final Deque<StagedBatch> pending = new ArrayDeque<>();
    private final Set<String> forerunnersDirectories = new LinkedHashSet<>();
    private String sinkId;
    private CommitPosition committed = CommitPosition.START;
    private @Nullable Publisher publisher;
    private long firstOwnCheckpoint = Long.MAX_VALUE;
    private boolean mayHaveOrphans = true;
    private Instant nextSignOfLife = Instant.MIN;
    private long commits;
    private long committedRows;
    private volatile long lastCommitMillis;
    private volatile long lastCommitEnd = System.nanoTime();

    /** The sink id must be the same for every start of the job that has no state to restore. */
    public Committer(CommitSettings settings, String sinkId) {
        this.settings = settings;
        this.name = settings.table().name();
        this.shape = TableShape.of(settings.table());
        this.metastore = new MetastoreConnection(settings.hive());
        this.storage = new Storage(settings.hive());
        this.keys = new KeyResolver(metastore, storage, settings.localDirectory());
        this.partitionLimit = new PartitionLimit(settings.hive(), name);
        this.sinkId = sinkId;
    }

    /** Begins a job that takes checkpoints and has none yet. */
    public void start() {
        restore(new SinkState(sinkId, shape, CommitPosition.START, List.of(), List.of()));
    }

    /** Begins a job without checkpoints. Its ledger is made now, since that is how its leftovers are found. */
    public void startWithoutCheckpoints() {
        try {
            publisher().prepare();
        } catch (IOException e) {
            throw Storage.failed("prepare to write to " + name, e);
        }
    }

    /** Goes on from a completed checkpoint, and commits whatever of it is not yet in the table. */
    public void restore(SinkState state) {
        state.table().requireSameTable(settings.table());
        sinkId = state.sinkId();
        committed = state.committed();
        pending.addAll(state.pending());
        forerunnersDirectories.addAll(state.stagingDirectories());
        forerunnersDirectories.remove(settings.staging().files().toString());
        try {
            CommitHistory history = publisher().history();
            CommitPosition last = history.last();
            if (Stream.concat(Stream.of(committed), pending.stream().map(StagedBatch::position))
                    .noneMatch(last::equals)) {
                branchOff(history);
            } else {
                while (!committed.equals(last)) {
                    finish(pending.getFirst());
                }
            }
            while (!pending.isEmpty()) {
                commitNext();
            }
        } catch (IOException e) {
            throw Storage.failed("recover the commits to " + name, e);
        }
    }

    /** For a job that may run for ever. It is best done before the job runs, when no checkpoint can time out. */
    public void readKeys() {
        TableKey key = key();
        if (key != null) {
            try {
                keys.warmUp(settings.table(), key, null);
            } catch (IOException e) {
                throw Storage.failed("read the keys of " + name, e);
            }
        }
    }

    /** Starts a new line of commits under a new id, if the user has accepted what that means. */
    private void branchOff(CommitHistory history) throws IOException {
        CommitPosition last = history.last();
        if (!settings.acceptDuplicates()) {
            throw Divergence.of(name, publisher().ledgerName(), tip(), last);
        }
        LOG.warn("Going on from commit {} although {} has commit {}: rows may be doubled", tip(), name, last);
        pending.removeIf(batch -> history.includes(batch.position()));

        List<StagedBatch> restored = List.copyOf(pending);
        pending.clear();
        forerunnersDirectories.clear();
        sinkId = UUID.randomUUID().toString();
        committed = CommitPosition.START;
        publisher = null;
        for (StagedBatch batch : restored) {
            pending.add(new StagedBatch(
                    tip(), tip().next(token), batch.checkpoint(), batch.shape(), batch.files(), batch.key()));
        }
    }

    public void add(StagedFile file) {
        if (file.content() == StagedFile.Content.ROWS) {
            partitionLimit.admit(file.partition());
        }
        unbatched.add(file);
    }

    /** Makes one batch of the files added since the last checkpoint, and returns the state to store. */
    public SinkState checkpoint(long checkpoint) {
        firstOwnCheckpoint = Math.min(firstOwnCheckpoint, checkpoint);
        if (!unbatched.isEmpty()) {
            try {
                storage.syncNames(settings.staging().files());
            } catch (IOException e) {
                throw Storage.failed("stage rows for " + name, e);
            }
            pending.add(following(checkpoint));
            unbatched.clear();
            partitionLimit.beginCommit();
        }
        List<String> directories = new ArrayList<>(forerunnersDirectories);
        directories.add(settings.staging().files().toString());
        return new SinkState(sinkId, shape, committed, List.copyOf(pending), directories);
    }

    private StagedBatch following(long checkpoint) {
        return new StagedBatch(tip(), tip().next(token), checkpoint, shape, unbatched, key());
    }

    private @Nullable TableKey key() {
        return settings.kind().key();
    }

    private CommitPosition tip() {
        return pending.isEmpty() ? committed : pending.getLast().position();
    }

    /**
     * Commits a completed checkpoint, after any earlier ones that were aborted or went unreported. Returns for each
     * commit the partition of each directory that it has added.
     */
    public List<List<String>> commitThrough(long checkpoint) {
        try {
            List<List<String>> batches = new ArrayList<>();
            while (!pending.isEmpty() && pending.getFirst().checkpoint() <= checkpoint) {
                batches.add(commitNext());
            }
            boolean wrote = !batches.isEmpty();
            if (wrote) {
                // No other job can commit in this line any more, so no other needs those files.
                for (String directory : forerunnersDirectories) {
                    storage.delete(new Path(directory));
                }
                forerunnersDirectories.clear();
            }
            if (checkpoint >= firstOwnCheckpoint && (wrote || mayHaveOrphans)) {
                deleteOrphans(checkpoint);
            }
            noteAlive();
            return batches;
        } catch (IOException e) {
            throw Storage.failed("commit to " + name, e);
        }
    }

    private void noteAlive() {
        if (!committed.equals(CommitPosition.START) && Instant.now().isAfter(nextSignOfLife)) {
            try {
                publisher().noteAlive();
            } catch (IOException | SkepException e) {
                LOG.warn("Could not note that the job that writes to {} is alive: {}", name, e.getMessage());
            }
            nextSignOfLife = Instant.now().plus(Duration.ofHours(1));
        }
    }

    /**
     * Commits all the files of a job that takes no checkpoints, and returns the partition of each directory that it has
     * added. A rerun under the same id adds nothing.
     */
    public List<String> commitWholeInput() {
        try {
            if (!unbatched.isEmpty()) {
                // A savepoint may have batched the earlier files.
                pending.add(
                        tip().equals(CommitPosition.START)
                                ? new StagedBatch(
                                        CommitPosition.START, CommitPosition.WHOLE_INPUT, 0, shape, unbatched, key())
                                : following(0));
                unbatched.clear();
            }
            List<String> added = new ArrayList<>();
            while (!pending.isEmpty()) {
                added.addAll(commitNext());
            }
            storage.delete(settings.staging().files());
            return added;
        } catch (IOException e) {
            throw Storage.failed("commit to " + name, e);
        }
    }

    private List<String> commitNext() throws IOException {
        StagedBatch batch = pending.getFirst();
        long start = System.nanoTime();
        List<String> added = publisher().publish(batch);
        lastCommitEnd = System.nanoTime();
        lastCommitMillis = Duration.ofNanos(lastCommitEnd - start).toMillis();
        commits++;
        committedRows += batch.rows();
        finish(batch);
        LOG.info(
                "Committed batch {} of {}: {} rows in {} partitions, {} ms",
                batch.position().sequence(),
                name,
                batch.rows(),
                batch.partitions().size(),
                Duration.ofNanos(System.nanoTime() - start).toMillis());
        settings.progress().accept(CommitStep.CLEANED);
        return added;
    }

    private void finish(StagedBatch batch) throws IOException {
        pending.removeFirst();
        committed = batch.position();
        for (StagedFile file : batch.files()) {
            storage.delete(new Path(file.path()));
        }
    }

    /** A file from before a committed checkpoint's barrier that is still there is a failed writer's. */
    private void deleteOrphans(long checkpoint) throws IOException {
        for (FileStatus file : storage.listIfPresent(settings.staging().files())) {
            if (Staging.earliestCheckpoint(file.getPath()).orElse(Long.MAX_VALUE) <= checkpoint) {
                storage.delete(file.getPath());
            }
        }
        mayHaveOrphans = false;
    }

    private Publisher publisher() throws IOException {
        if (publisher == null) {
            ListingConsistency.requireConsistent(storage, settings.staging().files());
            publisher = settings.table().isTransactional()
                    ? new TransactionalPublisher(metastore, storage, settings, sinkId, keys)
                    : new PlainPublisher(metastore, storage, settings, sinkId);
        }
        return publisher;
    }

    public String sinkId() {
        return sinkId;
    }

    public CommitPosition lastCommit() {
        return committed;
    }

    /** Since this committer was made. */
    public long commits() {
        return commits;
    }

    public long lastCommitMillis() {
        return lastCommitMillis;
    }

    /** Before the first, since this committer was made. */
    public long millisSinceCommit() {
        return Duration.ofNanos(System.nanoTime() - lastCommitEnd).toMillis();
    }

    public long committedRows() {
        return committedRows;
    }

    /** From the table's files, to find the rows that changes replace. */
    public long keysRead() {
        return keys.keysRead();
    }

    @Override
    public void close() {
        keys.close();
        metastore.close();
        for (Path directory :
                List.of(settings.staging().files(), settings.staging().attempts(sinkId))) {
            try {
                storage.of(directory).delete(directory, false);
            } catch (IOException e) {
                LOG.debug("Keeping {}, which a restore may need", directory, e);
            }
        }
    }
}
