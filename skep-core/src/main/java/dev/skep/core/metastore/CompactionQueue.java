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
import org.apache.hadoop.hive.metastore.api.CompactionType;
import org.apache.hadoop.hive.metastore.api.FindNextCompactRequest;
import org.apache.hadoop.hive.metastore.api.ShowCompactRequest;
import org.apache.hadoop.hive.metastore.api.ShowCompactResponseElement;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** The metastore's queue of compactions. It takes one request at a time for each partition. */
public record CompactionQueue(MetastoreConnection metastore) {
    public static final String WAITING = "initiated";
    public static final String WORKING = "working";

    /** Every compaction that the metastore remembers. One whose type only a later Hive has comes without a type. */
    public List<ShowCompactResponseElement> all() {
        return show(new ShowCompactRequest());
    }

    public List<ShowCompactResponseElement> of(TableName table, String partition) {
        // Hive 3 ignores the filter.
        ShowCompactRequest request = new ShowCompactRequest();
        request.setDbName(table.database());
        request.setTbName(table.table());
        return show(request).stream()
                .filter(entry -> new TableName(entry.getDbname(), entry.getTablename()).equals(table)
                        && Objects.requireNonNullElse(entry.getPartitionname(), "")
                                .equals(partition))
                .toList();
    }

    private List<ShowCompactResponseElement> show(ShowCompactRequest request) {
        return call("list its compactions", client -> CompactionListing.read(client, request));
    }

    /** Not accepted if the partition has a request already. A pool keeps Hive 4's own workers off it. */
    public CompactionResponse request(TableName table, String partition, CompactionType type, @Nullable String pool) {
        return request(table, partition, type, pool, Map.of());
    }

    /** The properties are those of Hive's WITH OVERWRITE TBLPROPERTIES. */
    public CompactionResponse request(
            TableName table,
            String partition,
            CompactionType type,
            @Nullable String pool,
            Map<String, String> properties) {
        CompactionRequest request = new CompactionRequest(table.database(), table.table(), type);
        request.setPartitionname(partition.isEmpty() ? null : partition);
        request.setInitiatorId(HiveTransaction.host() + "-skep");
        request.setPoolName(pool);
        request.setProperties(properties.isEmpty() ? null : properties);
        return call("queue a compaction of " + table, client -> client.compact2(request));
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

    public Optional<CompactionInfoStruct> claim(String pool, String worker) {
        FindNextCompactRequest request = new FindNextCompactRequest();
        request.setPoolName(pool);
        request.setWorkerId(worker);
        request.setWorkerVersion("skep");
        return Optional.ofNullable(call("hand out a compaction", client -> client.find_next_compact2(request))
                .getCi());
    }

    /** Records how far the compaction reaches, which is how far the cleaner will clean. */
    public void begin(CompactionInfoStruct compaction, long transaction) {
        run("record a compaction", client -> client.update_compactor_state(compaction, transaction));
    }

    public void finish(CompactionInfoStruct compaction) {
        call("mark a compaction done", client -> {
            client.mark_compacted(compaction);
            return true;
        });
    }

    public void fail(CompactionInfoStruct compaction, String reason) {
        compaction.setErrorMessage(reason);
        run("mark a compaction failed", client -> client.mark_failed(compaction));
    }

    /** For a request that was handed out by mistake. The metastore cannot take one back, so it is made anew. */
    public void giveBack(CompactionInfoStruct compaction) {
        fail(compaction, "A worker took it by mistake, and has queued it again");
        request(
                new TableName(compaction.getDbname(), compaction.getTablename()),
                Objects.requireNonNullElse(compaction.getPartitionname(), ""),
                compaction.getType(),
                compaction.getPoolname());
    }

    /** Ends a request that waits, or whose worker is dead. */
    public void withdraw(ShowCompactResponseElement entry) {
        if (entry.getState().equals(WAITING)) {
            AbortCompactionRequest request = new AbortCompactionRequest(List.of(entry.getId()));
            run("withdraw compaction " + entry.getId(), client -> client.abort_Compactions(request));
        } else {
            CompactionInfoStruct compaction =
                    new CompactionInfoStruct(entry.getId(), entry.getDbname(), entry.getTablename(), entry.getType());
            compaction.setPartitionname(entry.getPartitionname());
            fail(compaction, "Its worker has gone");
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
