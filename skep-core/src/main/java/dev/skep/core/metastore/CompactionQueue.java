package dev.skep.core.metastore;

import dev.skep.core.HiveVersion;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.AbortCompactionRequest;
import org.apache.hadoop.hive.metastore.api.CompactionInfoStruct;
import org.apache.hadoop.hive.metastore.api.CompactionRequest;
import org.apache.hadoop.hive.metastore.api.CompactionResponse;
import org.apache.hadoop.hive.metastore.api.FindNextCompactRequest;
import org.apache.hadoop.hive.metastore.api.ShowCompactRequest;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** The metastore's queue of compactions. It takes one request at a time for each partition. */
public record CompactionQueue(MetastoreConnection metastore) {
    public static final String WAITING = "initiated";
    public static final String WORKING = "working";

    /** The metastore's answer to a request. */
    public record Answer(
            boolean accepted, long id, @Nullable String refusal) {}

    /** Every compaction that the metastore remembers.  */
    public List<CompactionEntry> all() {
        return show(new ShowCompactRequest());
    }

    public List<CompactionEntry> of(TableName table, String partition) {
        // Hive 3 ignores the filter.
        ShowCompactRequest request = new ShowCompactRequest();
        request.setDbName(table.database());
        request.setTbName(table.table());
        return show(request).stream()
                .filter(entry -> entry.tableName().equals(table)
                        && Objects.requireNonNullElse(entry.partition(), "").equals(partition))
                .toList();
    }

    private List<CompactionEntry> show(ShowCompactRequest request) {
        return call("list its compactions", client -> CompactionListing.read(client, request)).stream()
                .map(CompactionEntry::fromThrift)
                .toList();
    }

    /** Not accepted if the partition has a request already. A pool keeps Hive 4's own workers off it. */
    public Answer request(TableName table, String partition, CompactionKind kind, @Nullable String pool) {
        return request(table, partition, kind, pool, Map.of());
    }

    /** The properties are those of Hive's WITH OVERWRITE TBLPROPERTIES. */
    public Answer request(
            TableName table,
            String partition,
            CompactionKind kind,
            @Nullable String pool,
            Map<String, String> properties) {
        CompactionRequest request = new CompactionRequest(table.database(), table.table(), kind.thrift());
        request.setPartitionname(partition.isEmpty() ? null : partition);
        request.setInitiatorId(HiveTransaction.host() + "-skep");
        request.setPoolName(pool);
        request.setProperties(properties.isEmpty() ? null : properties);
        CompactionResponse response = call("queue a compaction of " + table, client -> client.compact2(request));
        return new Answer(response.isAccepted(), response.getId(), response.getErrormessage());
    }

    /** Hive 3 runs its workers in the metastore. Hive 4's run elsewhere, so only waiting can tell. */
    public boolean isKnownToLackWorkers() {
        return metastore.version() != HiveVersion.HIVE_4
                && List.of("hive.compactor.worker.threads", "metastore.compactor.worker.threads").stream()
                        .map(key -> call("tell its settings", client -> client.get_config_value(key, "0")))
                        .allMatch("0"::equals);
    }

    /** Without pools, a worker cannot choose its request. Some metastores have the rest of Hive 4's calls, but no pools. */
    public boolean admitsOtherWorkers() {
        return metastore.version() == HiveVersion.HIVE_4
                && !metastore
                        .serverSetting("metastore.compactor.worker.pool.timeout")
                        .isEmpty();
    }

    // The calls of a worker, which only Hive 4 offers.

    public Optional<ClaimedCompaction> claim(String pool, String worker) {
        FindNextCompactRequest request = new FindNextCompactRequest();
        request.setPoolName(pool);
        request.setWorkerId(worker);
        request.setWorkerVersion("skep");
        return Optional.ofNullable(call("hand out a compaction", client -> client.find_next_compact2(request))
                        .getCi())
                .map(ClaimedCompaction::new);
    }

    /** Records how far the compaction reaches, which is how far the cleaner will clean. */
    public void begin(ClaimedCompaction claimed, long highestWriteId, long transaction) {
        CompactionInfoStruct compaction = claimed.thrift();
        compaction.setHighestWriteId(highestWriteId);
        compaction.setRunas(MetastoreConnection.currentUser());
        run("record a compaction", client -> client.update_compactor_state(compaction, transaction));
    }

    public void finish(ClaimedCompaction compaction) {
        call("mark a compaction done", client -> {
            client.mark_compacted(compaction.thrift());
            return true;
        });
    }

    public void fail(ClaimedCompaction claimed, String reason) {
        CompactionInfoStruct compaction = claimed.thrift();
        compaction.setErrorMessage(reason);
        run("mark a compaction failed", client -> client.mark_failed(compaction));
    }

    /** For a request that was handed out by mistake. The metastore cannot take one back, so it is made anew. */
    public void giveBack(ClaimedCompaction compaction) {
        fail(compaction, "A worker took it by mistake, and has queued it again");
        request(
                compaction.table(),
                compaction.partition(),
                compaction.kind(),
                compaction.thrift().getPoolname());
    }

    /** Ends a request that waits, or whose worker is dead. */
    public void withdraw(CompactionEntry entry) {
        if (entry.state().equals(WAITING)) {
            AbortCompactionRequest request = new AbortCompactionRequest(List.of(entry.id()));
            run("withdraw compaction " + entry.id(), client -> client.abort_Compactions(request));
        } else {
            CompactionInfoStruct compaction = new CompactionInfoStruct(
                    entry.id(), entry.database(), entry.table(), entry.kind().thrift());
            compaction.setPartitionname(entry.partition());
            fail(new ClaimedCompaction(compaction), "Its worker has gone");
        }
    }

    private <T> T call(String action, MetastoreConnection.Call<T> call) {
        try {
            return metastore.repeatable(call);
        } catch (TException e) {
            throw MetastoreConnection.refused(action, e);
        }
    }

    private void run(String action, MetastoreConnection.Action call) {
        try {
            metastore.runOnce(call);
        } catch (TException e) {
            throw MetastoreConnection.refused(action, e);
        }
    }
}
