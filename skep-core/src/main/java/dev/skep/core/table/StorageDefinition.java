package dev.skep.core.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Order;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.SkewedInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Where a table or a partition keeps its files, and in what format. A change to it is a change to the
 * {@link TableDefinition} or {@link PartitionDefinition} that it came from.
 */
public final class StorageDefinition {
    /** One column of a SORTED BY clause. */
    public record SortKey(String column, boolean descending) {}

    private final StorageDescriptor thrift;

    StorageDefinition(@Nullable StorageDescriptor thrift) {
        this.thrift = thrift == null ? new StorageDescriptor() : thrift;
    }

    /** Storage with no columns, buckets or location yet. */
    public static StorageDefinition ofFormat(String serde, String inputFormat, String outputFormat) {
        StorageDefinition storage = withoutSerde(inputFormat, outputFormat);
        storage.setSerde(serde);
        storage.thrift.setBucketCols(List.of());
        storage.thrift.setSortCols(List.of());
        storage.thrift.setParameters(Map.of());
        return storage;
    }

    /** The least that Hive records, as it does for a view. */
    public static StorageDefinition withoutSerde(String inputFormat, String outputFormat) {
        StorageDescriptor thrift = new StorageDescriptor();
        thrift.setSerdeInfo(new SerDeInfo(null, null, new HashMap<>()));
        thrift.setInputFormat(inputFormat);
        thrift.setOutputFormat(outputFormat);
        thrift.setCols(List.of());
        thrift.setNumBuckets(-1);
        return new StorageDefinition(thrift);
    }

    StorageDescriptor thrift() {
        return thrift;
    }

    public StorageDefinition copy() {
        return new StorageDefinition(thrift.deepCopy());
    }

    /** The data columns, which leave out the partition keys. */
    public List<FieldDefinition> columns() {
        return fromThrift(thrift.getCols());
    }

    public void setColumns(List<FieldDefinition> columns) {
        thrift.setCols(toThrift(columns));
    }

    public boolean hasLocation() {
        return thrift.isSetLocation();
    }

    /** Empty if there is none, as for a view. */
    public String location() {
        return Objects.requireNonNullElse(thrift.getLocation(), "");
    }

    /** Null leaves the choice to the metastore. */
    public void setLocation(@Nullable String location) {
        thrift.setLocation(location);
    }

    public @Nullable String inputFormat() {
        return thrift.getInputFormat();
    }

    public @Nullable String outputFormat() {
        return thrift.getOutputFormat();
    }

    public void setFormats(@Nullable String input, @Nullable String output) {
        thrift.setInputFormat(input);
        thrift.setOutputFormat(output);
    }

    /** The name of the SerDe's class. */
    public @Nullable String serde() {
        return thrift.isSetSerdeInfo() ? thrift.getSerdeInfo().getSerializationLib() : null;
    }

    public void setSerde(@Nullable String serde) {
        thrift.getSerdeInfo().setSerializationLib(serde);
    }

    /** The map itself, which the caller may change. */
    public Map<String, String> serdeParameters() {
        return thrift.getSerdeInfo().getParameters();
    }

    /** A flag that Hive shows. It says nothing of the files. */
    public boolean isCompressed() {
        return thrift.isCompressed();
    }

    /** Less than 1 if there are no buckets. */
    public int bucketCount() {
        return thrift.getNumBuckets();
    }

    public List<String> bucketColumns() {
        return thrift.isSetBucketCols() ? List.copyOf(thrift.getBucketCols()) : List.of();
    }

    public void setBuckets(List<String> columns, int count) {
        thrift.setBucketCols(List.copyOf(columns));
        thrift.setNumBuckets(count);
    }

    public List<SortKey> sortKeys() {
        return Objects.requireNonNullElse(thrift.getSortCols(), List.<Order>of()).stream()
                .map(order -> new SortKey(order.getCol(), order.getOrder() == 0))
                .toList();
    }

    public void setSortKeys(List<SortKey> keys) {
        thrift.setSortCols(keys.stream()
                .map(key -> new Order(key.column(), key.descending() ? 0 : 1))
                .toList());
    }

    /** Records that no values are skewed, as HiveServer2 does for a new table. */
    public void setNotSkewed() {
        thrift.setSkewedInfo(new SkewedInfo(List.of(), List.of(), Map.of()));
    }

    /** Whether skewed values have directories of their own, which Hive calls list bucketing. */
    public boolean isStoredAsSubdirectories() {
        return thrift.isStoredAsSubDirectories();
    }

    static List<FieldDefinition> fromThrift(@Nullable List<FieldSchema> fields) {
        return fields == null
                ? List.of()
                : fields.stream()
                        .map(field -> new FieldDefinition(field.getName(), field.getType(), field.getComment()))
                        .toList();
    }

    static List<FieldSchema> toThrift(List<FieldDefinition> columns) {
        List<FieldSchema> fields = new ArrayList<>();
        columns.forEach(column -> fields.add(new FieldSchema(column.name(), column.type(), column.comment())));
        return fields;
    }
}
