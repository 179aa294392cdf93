package dev.skep.core.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitHistory;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.PlainWriter;
import dev.skep.core.orc.Stamper;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.SplitRows;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/**
 * The last commit of each sink that writes to one table. It changes in the same Hive transaction as
 * the table, so it tells whether a commit happened long after Hive has forgotten the transaction.
 *
 * <p>Each commit writes all the markers anew, as the next revision, and removes the deltas before
 * the one that it read. So the ledger stays small. Callers hold a lock on it.
 */
public final class Ledger {
    /** A job without checkpoints needs its marker only until it has been rerun after a crash. */
    private static final Duration WHOLE_INPUT_RETENTION = Duration.ofDays(30);

    /** In place of a sink's id, for the row that holds the {@link Seals} in place of commits. */
    private static final String SEALS = "skep-seals";

    private final Storage storage;
    private final HiveTable table;
    private final Scan scan;

    /** The markers in force, and the directories that hold only earlier revisions. */
    public record Revision(
            long number,
            Map<String, CommitMarker> markers,
            List<Path> superseded,
            @Nullable Seals seals) {
        public Seals sealsOf(String definition) {
            return seals != null && seals.definition().equals(definition) ? seals : new Seals(definition, Map.of());
        }

        public Revision with(Seals changed) {
            return new Revision(number, markers, superseded, changed);
        }

        public Optional<CommitMarker> markerOf(String sinkId) {
            return Optional.ofNullable(markers.get(sinkId));
        }

        public CommitHistory historyOf(String sinkId) {
            return markerOf(sinkId).map(CommitMarker::history).orElse(CommitHistory.EMPTY);
        }
    }

    public Ledger(Storage storage, HiveTable table) {
        this.storage = storage;
        this.table = table;
        this.scan = Scan.ofAll(storage, table);
    }

    public TableName name() {
        return table.name();
    }

    public void afterCommit(MetastoreConnection metastore, Revision replaced) {
        LedgerUpkeep.requestIfDue(metastore, table, replaced.number() + 1);
    }

    /** In a transaction of its own, which waits for any commit in progress. */
    public Revision readAlone(MetastoreConnection metastore) throws IOException {
        try (HiveTransaction transaction = HiveTransaction.forReading(metastore, "read of " + name())) {
            transaction.lock(TableLock.toRead(name()));
            Revision revision = read(transaction.snapshot(name(), transaction.committedTransactions()));
            transaction.heartbeat();
            return revision;
        }
    }

    public Revision read(TableSnapshot snapshot) throws IOException {
        PartitionFiles files = PartitionFiles.list(storage, new Path(table.location()), snapshot);
        TreeMap<Long, Map<String, CommitMarker>> revisions = new TreeMap<>(Map.of(0L, Map.of()));
        TreeMap<Long, Path> deltas = new TreeMap<>();
        Map<Long, String> seals = new HashMap<>();
        // At the greatest possible cost for each file, each is a split of its own.
        SplitPlanner planner = new SplitPlanner(scan.orc(), snapshot.writeIds(), Long.MAX_VALUE, Long.MAX_VALUE);
        for (ReadSplit split : planner.plan("", files)) {
            Path directory = new Path(split.slices().get(0).file().path()).getParent();
            boolean writtenByCommit =
                    directory.equals(delta(split.slices().get(0).file().writeId()));
            try (SplitRows rows = scan.open(split)) {
                for (LiveRows batch = rows.next(); batch != null; batch = rows.next()) {
                    for (int i = 0; i < batch.count(); i++) {
                        long revision = number(batch, LedgerTable.REVISION, i);
                        Map<String, CommitMarker> markers =
                                revisions.computeIfAbsent(revision, unused -> new TreeMap<>());
                        String sinkId = text(batch, LedgerTable.SINK_ID, i);
                        if (sinkId.equals(SEALS)) {
                            seals.put(revision, text(batch, LedgerTable.COMMITS, i));
                        } else {
                            markers.put(sinkId, marker(batch, i));
                        }
                        if (writtenByCommit) {
                            deltas.put(revision, directory);
                        }
                    }
                }
            }
        }
        Map.Entry<Long, Map<String, CommitMarker>> newest = revisions.lastEntry();
        return new Revision(
                newest.getKey(),
                newest.getValue(),
                List.copyOf(deltas.headMap(newest.getKey()).values()),
                Optional.ofNullable(seals.get(newest.getKey()))
                        .map(Seals.FORM::fromText)
                        .orElse(null));
    }

    private static CommitMarker marker(LiveRows batch, int row) {
        return new CommitMarker(
                text(batch, LedgerTable.SINK_ID, row),
                CommitHistory.parse(text(batch, LedgerTable.COMMITS, row)),
                number(batch, LedgerTable.TRANSACTION, row),
                number(batch, LedgerTable.TIME, row));
    }

    private static long number(LiveRows batch, int column, int row) {
        LongColumnVector vector = (LongColumnVector) batch.column(column);
        return vector.vector[vector.isRepeating ? 0 : batch.position(row)];
    }

    private static String text(LiveRows batch, int column, int row) {
        return ((BytesColumnVector) batch.column(column)).toString(batch.position(row));
    }

    /** Writes the next revision where no reader looks. */
    public void prepare(CommitAttempt attempt, Revision current, CommitMarker marker) throws IOException {
        if (!LedgerUpkeep.mayBeUnderway(table, current.number())) {
            for (Path directory : current.superseded()) {
                storage.delete(directory);
            }
        }
        List<CommitMarker> markers = new ArrayList<>(List.of(marker));
        current.markers().values().stream()
                .filter(other -> !other.sinkId().equals(marker.sinkId()))
                .filter(other -> !other.history().last().equals(CommitPosition.WHOLE_INPUT)
                        || marker.epochMillis() - other.epochMillis() < WHOLE_INPUT_RETENTION.toMillis())
                .forEach(markers::add);

        OrcFiles orc = scan.orc();
        Path plain = new Path(workDirectory(attempt), "markers.orc");
        VectorizedRowBatch batch = orc.newBatch();
        try (PlainWriter writer = orc.createPlain(plain)) {
            for (CommitMarker row : markers) {
                writer.addRowBatch(
                        filled(batch, current, row.sinkId(), row.history().toText(), row));
            }
            Seals seals = current.seals();
            if (seals != null) {
                writer.addRowBatch(filled(batch, current, SEALS, Seals.FORM.toText(seals), marker));
            }
        }
        Stamper stamper = new Stamper(orc, attempt.ledgerWriteId());
        stamper.startDirectory(prepared(attempt));
        stamper.stamp(List.of(plain), prepared(attempt), 0);
    }

    private static VectorizedRowBatch filled(
            VectorizedRowBatch batch, Revision current, String sinkId, String commits, CommitMarker made) {
        batch.reset();
        batch.size = 1;
        set(batch, LedgerTable.REVISION, current.number() + 1);
        set(batch, LedgerTable.SINK_ID, sinkId);
        set(batch, LedgerTable.COMMITS, commits);
        set(batch, LedgerTable.TRANSACTION, made.transaction());
        set(batch, LedgerTable.TIME, made.epochMillis());
        return batch;
    }

    /** Commits a revision that goes with no change of the target. */
    public void commitAlone(HiveTransaction transaction, CommitAttempt attempt, Revision next, String writer)
            throws IOException {
        try {
            // A revision needs a row, and this one expires.
            prepare(
                    attempt,
                    next,
                    new CommitMarker(
                            writer,
                            CommitHistory.EMPTY.then(CommitPosition.WHOLE_INPUT),
                            transaction.id(),
                            System.currentTimeMillis()));
            transaction.heartbeat();
            publish(attempt);
            transaction.heartbeat();
        } catch (IOException | SkepException e) {
            withdraw(attempt);
            throw e;
        }
        transaction.commit();
    }

    private static void set(VectorizedRowBatch batch, int column, long value) {
        ((LongColumnVector) batch.cols[column]).vector[0] = value;
    }

    private static void set(VectorizedRowBatch batch, int column, String value) {
        ((BytesColumnVector) batch.cols[column]).setVal(0, value.getBytes(UTF_8));
    }

    public void publish(CommitAttempt attempt) throws IOException {
        storage.publish(prepared(attempt), delta(attempt.ledgerWriteId()));
        fence(attempt);
    }

    /** After this, the attempt cannot publish what it has prepared. */
    public void fence(CommitAttempt attempt) throws IOException {
        storage.delete(workDirectory(attempt));
    }

    /** Only for an attempt that is known not to have committed. */
    public void withdraw(CommitAttempt attempt) throws IOException {
        fence(attempt);
        storage.delete(delta(attempt.ledgerWriteId()));
        storage.syncNames(new Path(table.location()));
    }

    /** Says that the sink is running, which its marker does not while it has no rows to commit. */
    public void noteAlive(String sinkId) throws IOException {
        Path sign = signOfLife(sinkId);
        storage.of(sign).create(sign, true).close();
    }

    public long lastAlive(CommitMarker marker) throws IOException {
        Path sign = signOfLife(marker.sinkId());
        FileSystem files = storage.of(sign);
        return Math.max(
                marker.epochMillis(),
                files.exists(sign) ? files.getFileStatus(sign).getModificationTime() : 0);
    }

    public Path signOfLife(String sinkId) {
        return new Path(table.location(), "_alive_" + sinkId);
    }

    private Path workDirectory(CommitAttempt attempt) {
        return new Path(table.location(), "_" + attempt.name());
    }

    private Path prepared(CommitAttempt attempt) {
        return new Path(workDirectory(attempt), "delta");
    }

    private Path delta(long writeId) {
        return new Path(table.location(), AcidDirectory.delta(writeId).name());
    }
}
