package dev.skep.flink.catalog;

import dev.skep.core.HiveVersion;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a change to a transactional table apart from the commits and queries that it would break.
 * Take it before reading the definition: the metastore replaces a definition whole.
 */
final class DdlLock implements AutoCloseable {
    private final @Nullable HiveTransaction transaction;

    private DdlLock(MetastoreConnection metastore, TableLock lock) {
        boolean transactional = metastore.version() != HiveVersion.HIVE_2
                && new Tables(metastore)
                        .find(lock.table())
                        .map(table -> Boolean.parseBoolean(table.parameters().get("transactional")))
                        .orElse(false);
        transaction = transactional ? HiveTransaction.forWriting(metastore, "DDL on " + lock.table()) : null;
        if (transaction != null) {
            try {
                transaction.lock(lock);
            } catch (RuntimeException e) {
                transaction.close();
                throw e;
            }
        }
    }

    static DdlLock toAlter(MetastoreConnection metastore, TableName table) {
        return new DdlLock(metastore, TableLock.toAlter(table, metastore.version()));
    }

    static DdlLock toRemove(MetastoreConnection metastore, TableName table) {
        return new DdlLock(metastore, TableLock.toRemove(table));
    }

    @Override
    public void close() {
        if (transaction != null) {
            transaction.close();
        }
    }
}
