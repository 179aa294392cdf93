package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.table.TableName;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.AbortTxnRequest;
import org.apache.hadoop.hive.metastore.api.AddDynamicPartitions;
import org.apache.hadoop.hive.metastore.api.AllocateTableWriteIdsRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchLockException;
import org.apache.hadoop.hive.metastore.api.NoSuchTxnException;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.TxnAbortedException;
import org.apache.hadoop.hive.metastore.api.TxnType;
import org.apache.hadoop.net.NetUtils;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open Hive transaction, kept alive by heartbeats until it is closed.
 *
 * <p>Any method may fail with {@link ErrorCode#TRANSACTION_LOST}, which means that the transaction
 * has not committed and never will.
 */
public final class HiveTransaction implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HiveTransaction.class);

    /** The server's timeout may be far shorter than the one that the client's settings state. */
    private static final Duration LONGEST_HEARTBEAT_INTERVAL = Duration.ofSeconds(3);

    private final MetastoreConnection metastore;
    private final long id;
    private final String purpose;
    private final SharedThreads.Timer heartbeats;
    private boolean writes;
    private boolean ended;

    private HiveTransaction(MetastoreConnection metastore, long id, String purpose, Duration heartbeatInterval) {
        this.metastore = metastore;
        this.id = id;
        this.purpose = purpose;
        this.heartbeats = SharedThreads.every("skep-heartbeat-" + id, heartbeatInterval, this::heartbeatQuietly);
    }

    /** The purpose is shown to whoever lists the metastore's locks and transactions. */
    public static HiveTransaction forReading(MetastoreConnection metastore, String purpose) {
        return open(metastore, TxnType.READ_ONLY, purpose);
    }

    public static HiveTransaction forWriting(MetastoreConnection metastore, String purpose) {
        return open(metastore, TxnType.DEFAULT, purpose);
    }

    /** Closing it without a commit aborts it, which hides whatever directories carry its id. */
    public static HiveTransaction forCompacting(MetastoreConnection metastore, String purpose) {
        HiveTransaction transaction = open(metastore, TxnType.COMPACTION, purpose);
        transaction.writes = true;
        return transaction;
    }

    private static HiveTransaction open(MetastoreConnection metastore, TxnType type, String purpose) {
        Duration timeout =
                metastore.settings().duration(Duration.ofMinutes(5), "hive.txn.timeout", "metastore.txn.timeout");
        Duration interval = Collections.min(List.of(timeout.dividedBy(3), LONGEST_HEARTBEAT_INTERVAL));
        OpenTxnRequest request = new OpenTxnRequest(1, MetastoreSession.currentUser(), host());
        request.setTxn_type(type);
        request.setAgentInfo(agent(purpose));
        try {
            // A repeat may leave a twin behind. It holds nothing, and times out.
            long id = metastore
                    .repeatable(client -> client.open_txns(request))
                    .getTxn_ids()
                    .get(0);
            return new HiveTransaction(metastore, id, purpose, interval);
        } catch (TException e) {
            throw MetastoreConnection.refused("open a transaction", e);
        }
    }

    static String host() {
        return NetUtils.getLocalHostname();
    }

    /** The metastore's column holds 128 characters. */
    static String agent(String purpose) {
        return "%.120s".formatted("Skep " + purpose);
    }

    public long id() {
        return id;
    }

    /** Call this before {@link #lock}, or the metastore will never clean up after an abort. */
    public long allocateWriteId(TableName table) {
        writes = true;
        AllocateTableWriteIdsRequest request = new AllocateTableWriteIdsRequest(table.database(), table.table());
        request.setTxnIds(List.of(id));
        try {
            return metastore
                    .repeatable(client -> client.allocate_table_write_ids(request))
                    .getTxnToWriteIds()
                    .get(0)
                    .getWriteId();
        } catch (TException e) {
            throw failure("allocate a write id for " + table, e);
        }
    }

    /** Waits until all the locks are held. They last as long as the transaction. */
    public void lock(TableLock... locks) {
        try {
            new LockWait(metastore, id, purpose, List.of(locks)).acquire();
        } catch (TException e) {
            throw failure("lock " + locks[0].table(), e);
        }
    }

    /** Tells the metastore where to clean after an abort. No file may be put there before. */
    public void register(TableName table, long writeId, List<String> partitionNames, boolean updates) {
        AddDynamicPartitions request =
                new AddDynamicPartitions(id, writeId, table.database(), table.table(), partitionNames);
        request.setOperationType(updates ? DataOperationType.UPDATE : DataOperationType.INSERT);
        try {
            metastore.runRepeatable(client -> client.add_dynamic_partitions(request));
        } catch (TException e) {
            throw failure("register partitions of " + table, e);
        }
    }

    /** What has committed so far, in any table. */
    public IdSnapshot committedTransactions() {
        return new Snapshots(metastore).transactions();
    }

    /** One table as of {@link #committedTransactions()}. This transaction keeps its files from the cleaner. */
    public TableSnapshot snapshot(TableName table, IdSnapshot transactions) {
        IdSnapshot writeIds = new Snapshots(metastore).writeIds(table, transactions);
        if (!writes && metastore.version() == HiveVersion.HIVE_4) {
            // A cleaner that is set to go by write ids waits only for the readers that declare theirs.
            try {
                metastore.runOnce(client ->
                        client.add_write_ids_to_min_history(id, Map.of(table.toString(), writeIds.firstUndecided())));
            } catch (TException e) {
                LOG.debug("The metastore did not record the oldest write id that {} reads", id, e);
            }
        }
        return new TableSnapshot(transactions, writeIds);
    }

    /** Returns only if the transaction is still open. */
    public void heartbeat() {
        HeartbeatRequest request = new HeartbeatRequest();
        request.setTxnid(id);
        try {
            metastore.runRepeatable(client -> client.heartbeat(request));
        } catch (TException e) {
            throw failure("renew transaction " + id, e);
        }
    }

    private void heartbeatQuietly() {
        try {
            heartbeat();
        } catch (RuntimeException e) {
            // The owner learns of a loss from its own next call, which is the one that counts.
            if (!heartbeats.isCancelled()) {
                LOG.warn("A heartbeat of transaction {} failed: {}", id, e.getMessage());
            }
        }
    }

    /** After any failure but {@link ErrorCode#TRANSACTION_LOST}, the outcome is unknown. */
    public void commit() {
        heartbeats.cancel();
        CommitTxnRequest request = new CommitTxnRequest(id);
        // Otherwise Hive 4 trusts the locks and looks for no write conflict. Trino updates without a write lock.
        request.setExclWriteEnabled(false);
        try {
            metastore.runOnce(client -> client.commit_txn(request));
            ended = true;
        } catch (TException e) {
            throw failure("commit transaction " + id, e);
        }
    }

    /** Makes sure that a transaction is no longer open. It may have committed before. */
    public static void abort(MetastoreConnection metastore, long id) {
        try {
            metastore.runRepeatable(client -> client.abort_txn(new AbortTxnRequest(id)));
        } catch (NoSuchTxnException | TxnAbortedException e) {
            LOG.debug("Transaction {} had ended already", id, e);
        } catch (TException e) {
            throw MetastoreConnection.refused("abort transaction " + id, e);
        }
    }

    private SkepException failure(String action, TException answer) {
        if (answer instanceof NoSuchTxnException
                || answer instanceof TxnAbortedException
                || answer instanceof NoSuchLockException) {
            return new SkepException(
                    ErrorCode.TRANSACTION_LOST,
                    answer,
                    "Hive aborted transaction %d (%s)".formatted(id, purpose),
                    "It went without a heartbeat for longer than hive.txn.timeout, met another writer's update,"
                            + " or someone aborted it.");
        }
        return MetastoreConnection.refused(action, answer);
    }

    /** Aborts what was written and not committed. If that fails, Hive's timeout does it. */
    @Override
    public void close() {
        heartbeats.cancel();
        if (ended) {
            return;
        }
        try {
            if (writes) {
                abort(metastore, id);
            } else {
                commit();
            }
        } catch (RuntimeException e) {
            LOG.warn("Transaction {} is left to time out: {}", id, e.getMessage());
        }
        ended = true;
    }
}
