package dev.skep.core.metastore;

import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.thrift.TException;

/** The partition calls that DDL makes. A partition is known by its values, in the table's order. */
public final class PartitionCatalog {
    private static final short NO_LIMIT = -1;

    private final MetastoreConnection metastore;

    public PartitionCatalog(MetastoreConnection metastore) {
        this.metastore = metastore;
    }

    public List<List<String>> list(TableName table) {
        try {
            return metastore
                    .repeatable(client -> client.get_partition_names(table.database(), table.table(), NO_LIMIT))
                    .stream()
                    .map(PartitionNames::valuesOf)
                    .toList();
        } catch (TException e) {
            throw MetastoreConnection.refused("list the partitions of " + table, e);
        }
    }

    public Optional<PartitionDefinition> find(TableName table, List<String> values) {
        try {
            return Optional.of(PartitionDefinition.fromThrift(
                    metastore.repeatable(client -> client.get_partition(table.database(), table.table(), values))));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TException e) {
            throw MetastoreConnection.refused("describe the partition " + values + " of " + table, e);
        }
    }

    /** Returns false if the partition exists already. */
    public boolean create(PartitionDefinition definition) {
        Partition partition = definition.thrift();
        try {
            metastore.runOnce(client -> client.add_partition(partition));
            return true;
        } catch (AlreadyExistsException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("add " + describe(partition), e);
        }
    }

    public void replace(PartitionDefinition changed) {
        Partition partition = changed.thrift().deepCopy();
        // A commit since the caller read the partition would make this claim false.
        partition.getParameters().remove("COLUMN_STATS_ACCURATE");
        EnvironmentContext context = new EnvironmentContext();
        context.putToProperties("DO_NOT_UPDATE_STATS", "true");
        try {
            metastore.runRepeatable(client -> client.alter_partition_with_environment_context(
                    partition.getDbName(), partition.getTableName(), partition, context));
        } catch (TException e) {
            throw MetastoreConnection.refused("alter " + describe(partition), e);
        }
    }

    /** Drops it, with its data if the table owns that. Returns false if there is no such partition. */
    public boolean drop(TableName table, List<String> values) {
        return drop(table, values, false);
    }

    /** With {@code purge}, the data does not go to the trash. */
    public boolean drop(TableName table, List<String> values, boolean purge) {
        EnvironmentContext context = new EnvironmentContext(Map.of("ifPurge", String.valueOf(purge)));
        try {
            return metastore.once(client -> client.drop_partition_with_environment_context(
                    table.database(), table.table(), values, true, context));
        } catch (NoSuchObjectException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("drop the partition " + values + " of " + table, e);
        }
    }

    private static String describe(Partition partition) {
        return "the partition " + partition.getValues() + " of " + partition.getDbName() + "."
                + partition.getTableName();
    }
}
