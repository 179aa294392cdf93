package dev.skep.core.metastore;

import dev.skep.core.HiveVersion;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.AlterPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.ColumnStatistics;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsDesc;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SetPartitionsStatsRequest;
import org.apache.thrift.TException;

/**
 * Withdraws the statistics that a write is about to outdate, since Hive answers count(*) from them.
 *
 * <p>A metastore with transactional statistics, such as Hive 4's, gets the write id even where there is nothing to
 * withdraw. That is what stops an ANALYZE that began earlier from storing its result as accurate.
 */
public record StaleStatistics(MetastoreConnection metastore, TableName table, long writeId, IdSnapshot writeIds) {
    private static final List<String> STATISTICS =
            List.of("COLUMN_STATS_ACCURATE", "numRows", "rawDataSize", "numFiles", "totalSize");
    private static final String OF_SPARK = "spark.sql.statistics.";

    public static StaleStatistics ofPlain(MetastoreConnection metastore, TableName table) {
        return new StaleStatistics(metastore, table, 0, IdSnapshot.EVERYTHING);
    }

    /** Takes from the given definition only whether there is anything to withdraw. */
    public void withdraw(TableDefinition definition) {
        TableParameters stored = new TableParameters(metastore, table);
        Consumer<Map<String, String>> removal =
                parameters -> parameters.keySet().removeIf(StaleStatistics::isStatistic);
        try {
            if (recordsWriteIdAlone(definition)) {
                return;
            }
            boolean done = writeId > 0
                    && metastore.runIfKnown(
                            "alter_table_req", () -> stored.changeAsWriter(removal, writeId, validWriteIds()));
            if (!done && hasStatistics(definition.parameters())) {
                stored.change(removal);
            }
        } catch (TException e) {
            throw MetastoreConnection.refused("withdraw the statistics of " + table, e);
        }
    }

    /**
     * Spares a stream's commits the rewriting of the definition, which could undo another's change to it. Statistics of no
     * column record the write id too. Under a list in which no write id is valid, the metastore also drops any claim of
     * accuracy that has been made since the definition was read.
     */
    private boolean recordsWriteIdAlone(TableDefinition definition) throws TException {
        if (writeId == 0
                || metastore.version() != HiveVersion.HIVE_4
                || definition.thrift().getWriteId() < 1
                || hasStatistics(definition.parameters())) {
            return false;
        }
        ColumnStatistics none =
                new ColumnStatistics(new ColumnStatisticsDesc(true, table.database(), table.table()), List.of());
        none.setEngine("hive");
        SetPartitionsStatsRequest request = new SetPartitionsStatsRequest(List.of(none));
        request.setEngine("hive");
        request.setWriteId(writeId);
        request.setValidWriteIdList(table + ":0:" + Long.MAX_VALUE + "::");
        return metastore.runIfKnown(
                "update_table_column_statistics_req",
                () -> metastore.repeatable(client -> client.update_table_column_statistics_req(request)));
    }

    /** Unlike Hive, Spark keeps totals on a partitioned table too, and plans its joins by them. */
    public void withdrawTotals(TableDefinition definition) {
        if (definition.parameters().keySet().stream().anyMatch(key -> key.startsWith(OF_SPARK))) {
            withdraw(definition);
        }
    }

    /** The wanted partitions are the stored ones, with any other change that is to be stored along. */
    public void withdraw(List<PartitionDefinition> stored, List<PartitionDefinition> wanted) {
        try {
            if (writeId > 0 && metastore.runIfKnown("alter_partitions_req", () -> storeAsWriter(wanted))) {
                return;
            }
            List<Partition> changed = IntStream.range(0, stored.size())
                    .filter(i -> !stored.get(i).thrift().equals(wanted.get(i).thrift())
                            || hasStatistics(stored.get(i).parameters()))
                    .mapToObj(i -> withoutStatistics(wanted.get(i)))
                    .toList();
            for (List<Partition> some : Partitions.inCalls(changed)) {
                metastore.runRepeatable(client -> client.alter_partitions_with_environment_context(
                        table.database(), table.table(), some, TableParameters.withoutRecount()));
            }
        } catch (TException e) {
            throw MetastoreConnection.refused("withdraw the statistics of partitions of " + table, e);
        }
    }

    private void storeAsWriter(List<PartitionDefinition> partitions) throws TException {
        for (List<Partition> some : Partitions.inCalls(
                partitions.stream().map(this::withoutStatistics).toList())) {
            AlterPartitionsRequest request = new AlterPartitionsRequest(table.database(), table.table(), some);
            request.setEnvironmentContext(TableParameters.withoutRecount());
            request.setWriteId(writeId);
            request.setValidWriteIdList(validWriteIds());
            metastore.repeatable(client -> client.alter_partitions_req(request));
        }
    }

    private static boolean hasStatistics(Map<String, String> parameters) {
        return parameters.keySet().stream().anyMatch(StaleStatistics::isStatistic);
    }

    private static boolean isStatistic(String key) {
        return STATISTICS.contains(key) || key.startsWith(OF_SPARK);
    }

    private Partition withoutStatistics(PartitionDefinition partition) {
        Partition changed = partition.thrift().deepCopy();
        changed.getParameters().keySet().removeIf(StaleStatistics::isStatistic);
        changed.setWriteId(writeId);
        return changed;
    }

    private String validWriteIds() {
        return table + ":" + writeIds.including(writeId).toHiveString();
    }
}
