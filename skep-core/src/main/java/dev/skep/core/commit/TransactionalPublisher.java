package dev.skep.core.commit;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitHistory;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.Publisher;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.Staging;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.concurrent.Retry;
import dev.skep.core.key.TableKey;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.ledger.CommitAttempt;
import dev.skep.core.ledger.CommitMarker;
import dev.skep.core.ledger.Divergence;
import dev.skep.core.ledger.Ledger;
import dev.skep.core.ledger.LedgerTable;
import dev.skep.core.ledger.Seals;
import dev.skep.core.ledger.Turns;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.upsert.KeyResolver;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits one sink's batches to Hive, each in a short transaction of its own. It holds to these:
 *
 * <ul>
 *   <li>A batch is committed only if the ledger, read under its exclusive lock, names the batch
 *       before it. The same transaction moves the ledger on. So a replay is harmless, whoever makes it.
 *   <li>No file enters the table before the metastore knows to clean its partition after an abort.
 *   <li>Published files are removed only when their transaction is known not to have committed. After
 *       a lost reply, only the ledger can tell.
 *   <li>Staged files are only ever copied, so every attempt starts from the same input.
 * </ul>
 */
final class TransactionalPublisher implements Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionalPublisher.class);
    private static final int MAX_ATTEMPTS = 5;

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final HiveTable table;
    private final Staging staging;
    private final WriteKind kind;
    private final String sinkId;
    private final KeyResolver keys;
    private final String localDirectory;
    private final CommitAttempts attempts;
    private final Turns turns;
    private final Consumer<CommitStep> progress;

    /** Attempts that are over, of a forerunner or our own, whose files may still be in the table. */
    private final List<CommitAttempt> unsettled;

    TransactionalPublisher(
            MetastoreConnection metastore, Storage storage, CommitSettings settings, String sinkId, KeyResolver keys)
            throws IOException {
        this.metastore = metastore;
        this.storage = storage;
        this.table = settings.table();
        this.staging = settings.staging();
        this.kind = settings.kind();
        this.sinkId = sinkId;
        this.keys = keys;
        this.localDirectory = settings.localDirectory();
        this.attempts = new CommitAttempts(storage, settings.staging().attempts(sinkId));
        this.turns = new Turns(metastore, storage, table.name(), attempts.directory());
        this.progress = settings.progress();
        this.unsettled = new ArrayList<>(attempts.list());
    }

    @Override
    public void prepare() {
        ledger();
    }

    @Override
    public void noteAlive() throws IOException {
        ledger().noteAlive(sinkId);
    }

    @Override
    public String ledgerName() {
        return LedgerTable.nameFor(metastore.settings().systemDatabase(), table.name())
                .toString();
    }

    @Override
    public CommitHistory history() throws IOException {
        Ledger ledger = ledger();
        fenceUnsettled(ledger);
        CommitHistory history = genuineHistory(ledger.readAlone(metastore), ledger);
        for (CommitAttempt attempt : List.copyOf(unsettled)) {
            if (attempt.sequence() <= history.last().sequence()) {
                forget(attempt);
            }
        }
        return history;
    }

    @Override
    public List<String> publish(StagedBatch batch) throws IOException {
        return Retry.upTo(MAX_ATTEMPTS, TransactionalPublisher::isPassing)
                .reporting(e -> LOG.warn(
                        "Trying batch {} of {} again: {}", batch.position().sequence(), table.name(), e.getMessage()))
                .run(number -> tryToPublish(batch, number > 1));
    }

    private static boolean isPassing(Exception failure) {
        return is(failure, ErrorCode.TRANSACTION_LOST)
                || is(failure, ErrorCode.METASTORE_UNREACHABLE)
                || (failure instanceof SkepException && MetastoreConnection.mayBeDeadlock(failure.getCause()));
    }

    private List<String> tryToPublish(StagedBatch batch, boolean again) throws IOException {
        // Before anything is allocated: a write id for a dropped table would pass to its next namesake.
        HiveTable current = TargetTable.load(metastore, table.name()).table();
        batch.shape().requireSameTable(current);
        TableKey key = batch.key();
        if (key != null) {
            batch.shape().requireStillTrueOf(current);
            keys.warmUp(current, key, batch);
        }
        Ledger ledger = ledger();
        fenceUnsettled(ledger);
        if (!batch.deletes() && !kind.overwrites()) {
            return attempt(batch, ledger);
        }
        // Hive aborts an update that was open while another committed, even if it was only waiting for its lock.
        try (Turns.Turn turn = turns.take()) {
            if (again) {
                turns.awaitOtherWriters();
            }
            return attempt(batch, ledger);
        }
    }

    private List<String> attempt(StagedBatch batch, Ledger ledger) throws IOException {
        try (HiveTransaction transaction = HiveTransaction.forWriting(metastore, "commit to " + table.name())) {
            CommitAttempt attempt = new CommitAttempt(
                    transaction.id(),
                    batch.position().sequence(),
                    transaction.allocateWriteId(table.name()),
                    transaction.allocateWriteId(ledger.name()));
            unsettled.add(attempt);
            attempts.record(attempt);
            progress.accept(CommitStep.OPENED);

            transaction.lock(lockFor(batch), TableLock.toInsertAlone(ledger.name()));
            progress.accept(CommitStep.LOCKED);

            IdSnapshot moment = transaction.committedTransactions();
            Ledger.Revision revision = ledger.read(transaction.snapshot(ledger.name(), moment));
            CommitPosition last = genuineHistory(revision, ledger).last();
            if (!last.equals(batch.previous()) && !last.equals(batch.position())) {
                // A ledger that was read without the lock proves nothing.
                transaction.heartbeat();
                forget(attempt);
                throw Divergence.of(table.name(), ledgerName(), batch.previous(), last);
            }
            TargetTable target = TargetTable.load(metastore, table.name());
            batch.shape().requireSameTable(target.table());
            transaction.heartbeat();
            settleEarlier(attempt, batch, revision.markerOf(sinkId), target, ledger);
            List<String> added = last.equals(batch.previous())
                    ? new Commit(transaction, attempt, batch, target, ledger).run(moment, revision)
                    : batch.partitions();
            forget(attempt);
            return added;
        }
    }

    private TableLock lockFor(StagedBatch batch) {
        if (kind.overwrites()) {
            return TableLock.toOverwrite(table.name(), table.isPartitioned());
        }
        return batch.deletes()
                ? TableLock.toUpdate(table.name(), table.isPartitioned(), table.hive())
                : TableLock.toInsert(table.name(), table.isPartitioned());
    }

    private Ledger ledger() {
        return new Ledger(storage, LedgerTable.getOrCreate(metastore, table.name(), staging));
    }

    /** Afterwards none of them can commit, and one whose process is still alive has nothing to rename. */
    private void fenceUnsettled(Ledger ledger) throws IOException {
        for (CommitAttempt attempt : unsettled) {
            HiveTransaction.abort(metastore, attempt.transaction());
            ledger.fence(attempt);
            storage.delete(attempts.workDirectory(attempt));
            if (attempts.stoppedShortOfCommitting(attempt)) {
                // A marker that arrived after Hive had forgotten the transaction would count as committed.
                ledger.withdraw(attempt);
            }
        }
        turns.endAbandoned();
    }

    /** Another sink may have copied such a marker into its own revision before it was withdrawn. */
    private CommitHistory genuineHistory(Ledger.Revision revision, Ledger ledger) throws IOException {
        Optional<Long> named = revision.markerOf(sinkId).map(CommitMarker::transaction);
        for (CommitAttempt attempt : unsettled) {
            if (named.equals(Optional.of(attempt.transaction())) && attempts.stoppedShortOfCommitting(attempt)) {
                throw Divergence.ofFalseMarker(table.name(), ledger.name(), attempt);
            }
        }
        return revision.historyOf(sinkId);
    }

    /** Where an attempt was at another batch, its partitions are unknown and Hive's cleaner sees to them. */
    private void settleEarlier(
            CommitAttempt current, StagedBatch batch, Optional<CommitMarker> marker, TargetTable target, Ledger ledger)
            throws IOException {
        for (CommitAttempt earlier : List.copyOf(unsettled)) {
            if (earlier.equals(current)) {
                continue;
            }
            boolean committed = marker.isPresent() && marker.get().transaction() == earlier.transaction();
            if (!committed && earlier.sequence() == current.sequence()) {
                // Its deletes went wherever their rows were at the time.
                withdraw(earlier, batch.deletes() ? target.locateAll() : target.locate(batch.partitions()), ledger);
            }
            forget(earlier);
        }
    }

    /** The marker goes first: it must never outlast the rows that it vouches for. */
    private void withdraw(CommitAttempt attempt, Map<String, Path> partitions, Ledger ledger) throws IOException {
        ledger.withdraw(attempt);
        for (Path partition : partitions.values()) {
            for (AcidDirectory directory : TableChange.directoriesOf(attempt.writeId(), kind)) {
                Path published = new Path(partition, directory.name());
                // Hive 3's compactor may name a base of its own after an aborted write id.
                if (!kind.overwrites() || !PartitionListing.isMarkedCompacted(storage, published)) {
                    storage.delete(published);
                }
            }
            storage.syncNames(partition);
        }
    }

    private void forget(CommitAttempt attempt) throws IOException {
        attempts.forget(attempt);
        unsettled.remove(attempt);
    }

    private static boolean is(Exception failure, ErrorCode code) {
        return failure instanceof SkepException expected && expected.code() == code;
    }

    /** The part of an attempt that changes the table. */
    private final class Commit {
        private final HiveTransaction transaction;
        private final CommitAttempt attempt;
        private final StagedBatch batch;
        private final TargetTable target;
        private final Ledger ledger;

        Commit(
                HiveTransaction transaction,
                CommitAttempt attempt,
                StagedBatch batch,
                TargetTable target,
                Ledger ledger) {
            this.transaction = transaction;
            this.attempt = attempt;
            this.batch = batch;
            this.target = target;
            this.ledger = ledger;
        }

        List<String> run(IdSnapshot moment, Ledger.Revision revision) throws IOException {
            TableSnapshot snapshot = transaction.snapshot(table.name(), moment);
            try (TableChange change = new TableChange(storage, target, kind, batch, attempt.writeId())) {
                Optional<Seals> seals = kind instanceof WriteKind.MaterializedStream stream
                        ? Optional.of(revision.sealsOf(stream.definition()))
                                .filter(found -> !found.partitions().isEmpty())
                        : Optional.empty();
                decide(
                        change,
                        snapshot,
                        seals.map(found -> found.partitions().keySet()).orElse(Set.of()));
                commit(
                        change,
                        change.register(transaction, snapshot),
                        seals.map(found -> revision.with(found.holdingBack(change.heldBack())))
                                .orElse(revision));
                if (batch.key() != null) {
                    keys.committed(target.table(), attempt.writeId(), change.written());
                }
                return change.partitionOfEachDirectory();
            }
        }

        private void decide(TableChange change, TableSnapshot snapshot, Set<String> sealed) throws IOException {
            try {
                change.decide(snapshot, keys, localDirectory, sealed);
            } catch (IOException | SkepException e) {
                requireNeverLost();
                if (e instanceof FileNotFoundException || is(e, ErrorCode.SNAPSHOT_GONE)) {
                    throw new SkepException(
                            ErrorCode.TRANSACTION_LOST,
                            e,
                            "files of " + table.name() + " were cleaned away while a commit read them");
                }
                throw e;
            }
            if (batch.deletes()) {
                requireNeverLost();
            }
        }

        /** Otherwise the cleaner may have been at work while keys were read, or a successor on the staged files. */
        private void requireNeverLost() {
            try {
                transaction.heartbeat();
            } catch (SkepException e) {
                keys.close();
                throw e;
            }
        }

        private void commit(TableChange change, Map<String, Path> partitions, Ledger.Revision revision)
                throws IOException {
            progress.accept(CommitStep.REGISTERED);

            boolean outcomeUnknown = false;
            try {
                publishFiles(change, revision);
                transaction.heartbeat();
                attempts.recordCommitting(attempt);
                outcomeUnknown = true;
                transaction.commit();
            } catch (IOException | RuntimeException e) {
                // If Hive has already forgotten the aborted transaction, its files count as committed.
                if (!outcomeUnknown || is(e, ErrorCode.TRANSACTION_LOST)) {
                    try {
                        withdraw(attempt, partitions, ledger);
                        storage.delete(attempts.workDirectory(attempt));
                    } catch (IOException alsoFailed) {
                        e.addSuppressed(alsoFailed);
                    }
                }
                if (e instanceof IOException || is(e, ErrorCode.STAGED_FILE_MISSING)) {
                    // If a successor has taken the files away, the lost transaction is the cause to report.
                    transaction.heartbeat();
                }
                throw e;
            }
            progress.accept(CommitStep.COMMITTED);
            ledger.afterCommit(metastore, revision);
        }

        private void publishFiles(TableChange change, Ledger.Revision revision) throws IOException {
            change.build(attempts.workDirectory(attempt));
            ledger.prepare(
                    attempt,
                    revision,
                    new CommitMarker(
                            sinkId,
                            revision.historyOf(sinkId).then(batch.position()),
                            attempt.transaction(),
                            System.currentTimeMillis()));
            progress.accept(CommitStep.STAMPED);

            transaction.heartbeat();
            change.publish(() -> progress.accept(CommitStep.PUBLISHED));
            transaction.heartbeat();
            ledger.publish(attempt);
            progress.accept(CommitStep.MARKED);
        }
    }
}
