package dev.skep.core.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.jspecify.annotations.Nullable;

/** The metastore's record of a partition. As with a {@link TableDefinition}, its other fields go back unchanged. */
public final class PartitionDefinition {
    private final Partition thrift;

    private PartitionDefinition(Partition thrift) {
        this.thrift = thrift;
    }

    /**
     * A partition that is yet to be created, and is stored as its table is.
     *
     * @param location null leaves the choice to the metastore
     */
    public static PartitionDefinition of(TableDefinition table, List<String> values, @Nullable String location) {
        StorageDefinition storage = table.storage().copy();
        storage.setLocation(location);
        TableName name = table.name();
        return new PartitionDefinition(
                new Partition(values, name.database(), name.table(), 0, 0, storage.thrift(), new HashMap<>()));
    }

    /** For the metastore's client. */
    public static PartitionDefinition fromThrift(Partition thrift) {
        return new PartitionDefinition(thrift);
    }

    /** For the metastore's client. */
    public Partition thrift() {
        return thrift;
    }

    public PartitionDefinition copy() {
        return new PartitionDefinition(thrift.deepCopy());
    }

    /** In the order of the table's partition keys. */
    public List<String> values() {
        return thrift.getValues();
    }

    /** In seconds since the epoch. */
    public int createTime() {
        return thrift.getCreateTime();
    }

    /** In seconds since the epoch, or 0 if it is unknown. */
    public int lastAccessTime() {
        return thrift.getLastAccessTime();
    }

    /** Every field, as Hive's DESCRIBE EXTENDED prints them. */
    public String wholeRecord() {
        return thrift.toString();
    }

    /** The map itself, which the caller may change. */
    public Map<String, String> parameters() {
        return thrift.getParameters();
    }

    public void setParameters(Map<String, String> parameters) {
        thrift.setParameters(new HashMap<>(parameters));
    }

    public StorageDefinition storage() {
        return new StorageDefinition(thrift.getSd());
    }
}
