package dev.skep.core.read;

import dev.skep.core.HiveSettings;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One moment of the warehouse. All transactional tables that are read in a session are seen as of that
 * moment. Its transaction makes Hive 4's cleaner wait, and takes no locks: those belong to each
 * {@link TableRead}, which can end sooner. Plain tables need neither.
 */
public final class ReadSession implements AutoCloseable {
    private final MetastoreConnection metastore;
    private final Storage storage;
    private final Set<TableRead> reads = ConcurrentHashMap.newKeySet();
    private @Nullable HiveTransaction transaction;
    private @Nullable IdSnapshot moment;
    private boolean closed;

    public ReadSession(HiveSettings settings) {
        metastore = new MetastoreConnection(settings);
        storage = new Storage(settings);
    }

    /** Waits for a lock on a transactional table. It lasts until the read or the session is closed. */
    public TableRead read(HiveTable table, RowFilter filter) {
        TableRead read = new TableRead(metastore, storage, table, filter, () -> snapshot(table.name()));
        reads.add(read);
        try {
            read.lock();
        } catch (RuntimeException e) {
            read.close();
            throw e;
        }
        return read;
    }

    private synchronized TableSnapshot snapshot(TableName table) {
        if (closed) {
            throw new CancellationException("The session has ended");
        }
        if (transaction == null) {
            transaction = HiveTransaction.forReading(metastore, "snapshot");
        }
        if (moment == null) {
            moment = transaction.committedTransactions();
        }
        TableSnapshot snapshot = transaction.snapshot(table, moment);
        // The metastore can map an old moment to write ids only while a transaction of that time is open.
        transaction.heartbeat();
        return snapshot;
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (metastore) {
            reads.forEach(TableRead::close);
            if (transaction != null) {
                transaction.close();
            }
        }
    }
}
