package dev.skep.core.metastore;

import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * The transactions and locks of all the metastore's clients. States and types are Hive's words in lower case, and null
 * if only a later Hive has them. A time or an id that the metastore does not give is 0 or less.
 */
public record MetastoreActivity(MetastoreConnection metastore) {
    /** A row of SHOW TRANSACTIONS. */
    public record TransactionEntry(
            long id, @Nullable String state, String user, String host, long startedMillis, long lastHeartbeatMillis) {
        public boolean isOpen() {
            return "open".equals(state);
        }
    }

    /** A row of SHOW LOCKS. */
    public record LockEntry(
            long id,
            String database,
            @Nullable String table,
            @Nullable String partition,
            @Nullable String state,
            @Nullable String type,
            long blockedBy,
            long transaction,
            long acquiredMillis,
            String user,
            String host,
            @Nullable String agent) {}

    /** Those that are open, or aborted and not yet cleaned. */
    public List<TransactionEntry> transactions() {
        try {
            return metastore.repeatable(ThriftHiveMetastore.Iface::get_open_txns_info).getOpen_txns().stream()
                    .map(entry -> new TransactionEntry(
                            entry.getId(),
                            word(entry.getState()),
                            entry.getUser(),
                            entry.getHostname(),
                            entry.getStartedTime(),
                            entry.getLastHeartbeatTime()))
                    .toList();
        } catch (TException e) {
            throw MetastoreConnection.refused("list its transactions", e);
        }
    }

    /** Those that are held or awaited. */
    public List<LockEntry> locks() {
        try {
            return metastore.repeatable(client -> client.show_locks(new ShowLocksRequest())).getLocks().stream()
                    .map(lock -> new LockEntry(
                            lock.getLockid(),
                            lock.getDbname(),
                            lock.getTablename(),
                            lock.getPartname(),
                            word(lock.getState()),
                            word(lock.getType()),
                            lock.getBlockedByExtId(),
                            lock.getTxnid(),
                            lock.getAcquiredat(),
                            lock.getUser(),
                            lock.getHostname(),
                            lock.getAgentInfo()))
                    .toList();
        } catch (TException e) {
            throw MetastoreConnection.refused("list its locks", e);
        }
    }

    private static @Nullable String word(@Nullable Enum<?> constant) {
        return constant == null ? null : constant.name().toLowerCase(Locale.ROOT);
    }
}
