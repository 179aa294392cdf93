package dev.skep.core.table;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/**
 * The metastore's record of a table or a view, of any kind. {@link HiveTable} describes one whose files Skep can read.
 *
 * <p>The metastore replaces a record whole. So this class edits the record that was read, and the fields that it does
 * not offer go back unchanged.
 */
public final class TableDefinition {
    /** The types of table that Skep tells apart. */
    public enum Type {
        MANAGED("MANAGED_TABLE"),
        EXTERNAL("EXTERNAL_TABLE"),
        VIEW("VIRTUAL_VIEW"),
        MATERIALIZED_VIEW("MATERIALIZED_VIEW");

        private final String inMetastore;

        Type(String inMetastore) {
            this.inMetastore = inMetastore;
        }
    }

    private final Table thrift;

    private TableDefinition(Table thrift) {
        this.thrift = thrift;
    }

    /** The definition of a table that is yet to be created. */
    public static TableDefinition of(
            TableName name,
            Type type,
            StorageDefinition storage,
            List<FieldDefinition> partitionKeys,
            Map<String, String> parameters) {
        Table thrift = new Table();
        thrift.setDbName(name.database());
        thrift.setTableName(name.table());
        thrift.setTableType(type.inMetastore);
        thrift.setSd(storage.thrift());
        thrift.setPartitionKeys(StorageDefinition.toThrift(partitionKeys));
        thrift.setParameters(new HashMap<>(parameters));
        return new TableDefinition(thrift);
    }

    /** For the metastore's client. */
    public static TableDefinition fromThrift(Table thrift) {
        return new TableDefinition(thrift);
    }

    /** For the metastore's client. */
    public Table thrift() {
        return thrift;
    }

    public TableDefinition copy() {
        return new TableDefinition(thrift.deepCopy());
    }

    public TableName name() {
        return new TableName(thrift.getDbName(), thrift.getTableName());
    }

    public void setName(TableName name) {
        thrift.setDbName(name.database());
        thrift.setTableName(name.table());
    }

    public boolean is(Type type) {
        return type.inMetastore.equals(thrift.getTableType());
    }

    public boolean isView() {
        return is(Type.VIEW);
    }

    /** The type in the metastore's spelling. */
    public @Nullable String typeName() {
        return thrift.getTableType();
    }

    public @Nullable String owner() {
        return thrift.getOwner();
    }

    /** In seconds since the epoch. */
    public int createTime() {
        return thrift.getCreateTime();
    }

    /** USER, ROLE or GROUP. */
    public @Nullable String ownerType() {
        return Objects.toString(thrift.getOwnerType(), null);
    }

    /** In seconds since the epoch, or 0 if it is unknown. */
    public int lastAccessTime() {
        return thrift.getLastAccessTime();
    }

    public int retention() {
        return thrift.getRetention();
    }

    /** Every field, as Hive's DESCRIBE EXTENDED prints them. */
    public String wholeRecord() {
        return thrift.toString();
    }

    /** For a definition that replaces another. */
    public void keepOwnerAndCreateTimeOf(TableDefinition earlier) {
        thrift.setOwner(earlier.owner());
        thrift.setCreateTime(earlier.createTime());
    }

    /** The map itself, which the caller may change. */
    public Map<String, String> parameters() {
        return thrift.getParameters();
    }

    public StorageDefinition storage() {
        return new StorageDefinition(thrift.getSd());
    }

    /** Shares the storage with its earlier owner, so that a later change applies to both. */
    public void setStorage(StorageDefinition storage) {
        thrift.setSd(storage.thrift());
    }

    public List<FieldDefinition> partitionKeys() {
        return StorageDefinition.fromThrift(thrift.getPartitionKeys());
    }

    public boolean isPartitioned() {
        return thrift.getPartitionKeysSize() > 0;
    }

    /** A view's query as it was typed. */
    public @Nullable String originalQuery() {
        return thrift.getViewOriginalText();
    }

    /** A view's query with full names. */
    public @Nullable String expandedQuery() {
        return thrift.getViewExpandedText();
    }

    public void setQuery(String original, String expanded) {
        thrift.setViewOriginalText(original);
        thrift.setViewExpandedText(expanded);
    }
}
