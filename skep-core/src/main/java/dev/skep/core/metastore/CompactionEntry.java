package dev.skep.core.metastore;

import dev.skep.core.table.TableName;
import org.apache.hadoop.hive.metastore.api.ShowCompactResponseElement;
import org.jspecify.annotations.Nullable;

/**
 * A row of SHOW COMPACTIONS. A time or a transaction that the metastore does not give is 0.
 *
 * @param partition null for a table without partitions
 */
public record CompactionEntry(
        long id,
        String database,
        String table,
        @Nullable String partition,
        CompactionKind kind,
        String state,
        @Nullable String pool,
        @Nullable String worker,
        long transaction,
        long enqueuedMillis,
        long startedMillis,
        long endedMillis,
        @Nullable String error) {
    static CompactionEntry fromThrift(ShowCompactResponseElement entry) {
        return new CompactionEntry(
                entry.getId(),
                entry.getDbname(),
                entry.getTablename(),
                entry.getPartitionname(),
                CompactionKind.fromThrift(entry.getType()),
                entry.getState(),
                entry.getPoolName(),
                entry.getWorkerid(),
                entry.getTxnId(),
                entry.getEnqueueTime(),
                entry.getStart(),
                entry.getEndTime(),
                entry.getErrorMessage());
    }

    public TableName tableName() {
        return new TableName(database, table);
    }
}
