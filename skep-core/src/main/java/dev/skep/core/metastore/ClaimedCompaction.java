package dev.skep.core.metastore;

import dev.skep.core.table.TableName;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.CompactionInfoStruct;

/** A request that the {@link CompactionQueue} has handed to a worker, which gives it back with each report. */
public final class ClaimedCompaction {
    private final CompactionInfoStruct thrift;

    ClaimedCompaction(CompactionInfoStruct thrift) {
        this.thrift = thrift;
    }

    CompactionInfoStruct thrift() {
        return thrift;
    }

    public TableName table() {
        return new TableName(thrift.getDbname(), thrift.getTablename());
    }

    /** Empty for a table without partitions. */
    public String partition() {
        return Objects.requireNonNullElse(thrift.getPartitionname(), "");
    }

    public CompactionKind kind() {
        return CompactionKind.fromThrift(thrift.getType());
    }
}
