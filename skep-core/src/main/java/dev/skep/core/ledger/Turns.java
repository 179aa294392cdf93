package dev.skep.core.ledger;

import dev.skep.core.SkepException;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sink's places in the queue of Skep's writers to a table. A turn is a lock in a transaction that writes nothing,
 * and the metastore grants locks in the order of asking. Each is on record as the name of an empty file, so that a
 * successor can end it without waiting for Hive's timeout.
 */
public final class Turns {
    private static final Logger LOG = LoggerFactory.getLogger(Turns.class);
    private static final String RECORD = "turn";

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final TableName table;
    private final Path directory;

    /** The transactions of turns that may not have ended, a forerunner's or our own. */
    private final List<Long> abandoned = new ArrayList<>();

    public Turns(MetastoreConnection metastore, Storage storage, TableName table, Path directory) throws IOException {
        this.metastore = metastore;
        this.storage = storage;
        this.table = table;
        this.directory = directory;
        for (FileStatus entry : storage.listIfPresent(directory)) {
            String name = entry.getPath().getName();
            if (name.matches(RECORD + "[0-9]+")) {
                abandoned.add(Long.valueOf(name.substring(RECORD.length())));
            }
        }
    }

    /** Waits for the writers that asked earlier. The name that is locked is no table's. */
    public Turn take() throws IOException {
        TableName ledger = LedgerTable.nameFor(metastore.settings().systemDatabase(), table);
        return hold(TableLock.toRemove(new TableName(ledger.database(), "turn_" + ledger.table())));
    }

    /** Waits until no program is updating the table. */
    public void awaitOtherWriters() throws IOException {
        hold(TableLock.toAlter(table, metastore.version())).close();
    }

    public void endAbandoned() throws IOException {
        for (Long transaction : List.copyOf(abandoned)) {
            HiveTransaction.abort(metastore, transaction);
            storage.delete(recordOf(transaction));
            abandoned.remove(transaction);
        }
    }

    private Turn hold(TableLock lock) throws IOException {
        endAbandoned();
        Turn turn = new Turn(HiveTransaction.forWriting(metastore, "turn to commit to " + table));
        try {
            Path record = recordOf(turn.transaction.id());
            storage.of(record).create(record, false).close();
            turn.transaction.lock(lock);
            return turn;
        } catch (IOException | RuntimeException e) {
            turn.close();
            throw e;
        }
    }

    private Path recordOf(long transaction) {
        return new Path(directory, RECORD + transaction);
    }

    public final class Turn implements AutoCloseable {
        private final HiveTransaction transaction;

        private Turn(HiveTransaction transaction) {
            this.transaction = transaction;
        }

        /** Returns only if nobody else has been given the turn. */
        public void requireHeld() {
            transaction.heartbeat();
        }

        @Override
        public void close() {
            try {
                transaction.commit();
                storage.delete(recordOf(transaction.id()));
            } catch (IOException | SkepException e) {
                LOG.warn("The turn at {} may not have ended: {}", table, e.getMessage());
                abandoned.add(transaction.id());
            }
        }
    }
}
