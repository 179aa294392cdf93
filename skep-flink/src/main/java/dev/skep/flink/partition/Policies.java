package dev.skep.flink.partition;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.TableShape;
import dev.skep.flink.compat.FileConnector;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.table.PartitionCommitPolicy;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Marks partitions as ready. Marking one again does no harm. */
public final class Policies {
    private static final Logger LOG = LoggerFactory.getLogger(Policies.class);

    private final HiveSettings hive;
    private final HiveTable table;
    private final CommitPlan plan;
    private final Optional<PartitionCommitPolicy> custom;

    public Policies(HiveSettings hive, HiveTable table, CommitPlan plan, ClassLoader classes) {
        this.hive = hive;
        this.table = table;
        this.plan = plan;
        this.custom = plan.policies().contains(PartitionCommitPolicy.CUSTOM)
                ? Optional.of(load(plan.options(), classes))
                : Optional.empty();
    }

    private static PartitionCommitPolicy load(ReadableConfig options, ClassLoader classes) {
        String name = options.getOptional(PartitionOptions.POLICY_CLASS)
                .orElseThrow(() ->
                        PartitionOptions.invalid(PartitionOptions.POLICY_CLASS, "must name the custom policy", null));
        try {
            return FileConnector.customPolicy(name, options.get(PartitionOptions.POLICY_PARAMETERS), classes);
        } catch (RuntimeException e) {
            throw PartitionOptions.invalid(
                    PartitionOptions.POLICY_CLASS,
                    "names %s, which cannot be made: %s".formatted(name, e.getCause()),
                    e);
        }
    }

    /** A partition gets the table's format and location when it is added, so they must be those of its files. */
    public void requireUnchanged(WaitingPartitions restored) {
        if (table.isTransactional() || !table.isPartitioned()) {
            return;
        }
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            requireUnchanged(
                    TargetTable.load(metastore, table.name()),
                    restored.table(),
                    restored.location(),
                    List.copyOf(restored.readiness().waiting().keySet()));
        }
    }

    private static void requireUnchanged(
            TargetTable target, TableShape shape, String location, List<String> partitions) {
        shape.requireSameTable(target.table());
        try {
            shape.requireStillTrueOf(target.table());
            target.requireStillAt(location);
        } catch (SkepException changed) {
            Set<String> missing = new TreeSet<>(partitions);
            missing.removeAll(target.locate(partitions).keySet());
            if (!missing.isEmpty()) {
                throw new SkepException(
                                ErrorCode.SCHEMA_CHANGED,
                                changed,
                                "%s has changed while %s waited to be committed".formatted(shape.table(), missing),
                                "Their files are of the table as it was: %s with %s, in %s."
                                        .formatted(shape.storage(), shape.columns(), location))
                        .withAdvice("Undo the change, add those partitions with ALTER TABLE, and then make it again.");
            }
        }
    }

    /** A batch job always registers its partitions, whatever the policies, as Hive does. */
    public void apply(List<String> partitions, boolean alwaysRegister) {
        boolean registered = table.isTransactional() || !table.isPartitioned();
        if (partitions.isEmpty() || (registered && plan.policies().equals(List.of(PartitionCommitPolicy.METASTORE)))) {
            return;
        }
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            TargetTable target = TargetTable.load(metastore, table.name());
            if (!registered && (alwaysRegister || plan.policies().contains(PartitionCommitPolicy.METASTORE))) {
                requireUnchanged(target, TableShape.of(table), table.location(), partitions);
                target.create(partitions);
            } else if (!registered) {
                LOG.warn("Not adding {} to {}, whose commit policy leaves out the metastore", partitions, table.name());
            }
            Storage storage = new Storage(hive);
            target.directories(partitions).forEach((partition, directory) -> mark(storage, partition, directory));
        }
    }

    private void mark(Storage storage, String partition, Path directory) {
        for (String policy : plan.policies()) {
            try {
                if (policy.equals(PartitionCommitPolicy.SUCCESS_FILE)) {
                    storage.write(new Path(directory, plan.options().get(PartitionOptions.SUCCESS_FILE)), new byte[0]);
                } else if (policy.equals(PartitionCommitPolicy.CUSTOM)) {
                    custom.orElseThrow().commit(contextOf(partition, directory));
                }
            } catch (Exception e) {
                throw new SkepException(
                        ErrorCode.PARTITION_COMMIT_FAILED,
                        e,
                        "the %s policy failed on %s".formatted(policy, directory),
                        e.toString());
            }
        }
    }

    private PartitionCommitPolicy.Context contextOf(String partition, Path directory) {
        return new Ready(
                plan.catalog(),
                table.name().database(),
                table.name().table(),
                table.partitionKeys().stream().map(Column::name).toList(),
                PartitionNames.valuesOf(partition),
                new org.apache.flink.core.fs.Path(directory.toUri()));
    }

    private record Ready(
            String catalogName,
            String databaseName,
            String tableName,
            List<String> partitionKeys,
            List<String> partitionValues,
            org.apache.flink.core.fs.Path partitionPath)
            implements PartitionCommitPolicy.Context {}
}
