package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.DataType;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** A Hive table in the metastore, as Flink sees it. */
final class StoredHiveTable {
    private final Table table;
    private final Constraints constraints;

    StoredHiveTable(Table table, Constraints constraints) {
        this.table = table;
        this.constraints = constraints;
    }

    CatalogTable describe() {
        return CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromResolvedSchema(schema()).build())
                .comment(table.getParameters().get(HiveParameters.COMMENT))
                .partitionKeys(partitionKeys())
                .distribution(distribution().orElse(null))
                .options(options())
                .build();
    }

    /** The table with the options of the new definition. Any other difference is refused. */
    Table alteredTo(ResolvedCatalogTable changed, HiveVersion version) {
        TableName name = new TableName(table.getDbName(), table.getTableName());
        ResolvedSchema schema = schema();
        ResolvedSchema changedSchema = changed.getResolvedSchema();
        refuseChange("the columns", schema.getColumns(), changedSchema.getColumns());
        refuseChange("the primary key", schema.getPrimaryKey(), changedSchema.getPrimaryKey());
        refuseChange("the watermark", schema.getWatermarkSpecs(), changedSchema.getWatermarkSpecs());
        refuseChange("the partition columns", partitionKeys(), changed.getPartitionKeys());
        refuseChange("the buckets", distribution(), changed.getDistribution());

        Map<String, String> before = options();
        Map<String, String> after = changed.getOptions();
        Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(HiveParameters::isFixedAtCreation)
                .forEach(key -> refuseChange("'" + key + "'", before.get(key), after.get(key)));

        Table altered = table.deepCopy();
        Map<String, String> parameters = altered.getParameters();
        before.keySet().stream().filter(key -> !after.containsKey(key)).forEach(parameters::remove);
        if (!changed.getComment().isEmpty()) {
            parameters.put(HiveParameters.COMMENT, changed.getComment());
        }
        HiveParameters.stored(after).forEach((key, value) -> {
            if (!value.equals(before.get(key))) {
                parameters.put(key, value);
            }
        });
        HiveParameters.check(name, HiveParameters.stored(parameters), version);
        return altered;
    }

    private void refuseChange(String what, @Nullable Object before, @Nullable Object after) {
        if (!Objects.equals(before, after)) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "cannot change %s of the Hive table %s.%s".formatted(what, table.getDbName(), table.getTableName()),
                    "Skep alters the name, the data columns and the ordinary properties of a Hive table.",
                    "Make this change in Hive, or create a new table and copy the rows.");
        }
    }

    ResolvedSchema schema() {
        List<String> key = constraints.keyIsReliable() ? constraints.primaryKey() : List.of();
        List<Column> columns = fields().<Column>map(field -> {
                    DataType type = FlinkTypes.of(field.getType()).orElse(DataTypes.BYTES());
                    boolean notNull = constraints.notNull().contains(field.getName()) || key.contains(field.getName());
                    return Column.physical(field.getName(), notNull ? type.notNull() : type)
                            .withComment(isSupported(field) ? field.getComment() : "not supported: " + field.getType());
                })
                .toList();
        return new ResolvedSchema(
                columns,
                List.of(),
                key.isEmpty() ? null : UniqueConstraint.primaryKey(constraints.keyName(), key),
                List.of());
    }

    /** Names and types of the columns that Flink has no type for. Empty if there are none. */
    String unsupportedColumns() {
        return fields().filter(field -> !isSupported(field))
                .map(field -> "`" + field.getName() + "` " + field.getType())
                .collect(Collectors.joining(", "));
    }

    private static boolean isSupported(FieldSchema field) {
        return FlinkTypes.of(field.getType()).isPresent();
    }

    private Stream<FieldSchema> fields() {
        // With the true columns, a query gets as far as the refusal that names the cause.
        List<FieldSchema> columns = SparkTable.of(table)
                .filter(SparkTable::isHiddenFromHive)
                .map(SparkTable::columns)
                .orElseGet(() -> StorageFormat.columnsOf(table.getSd()));
        return Stream.concat(columns.stream(), table.getPartitionKeys().stream());
    }

    private List<String> partitionKeys() {
        return table.getPartitionKeys().stream().map(FieldSchema::getName).toList();
    }

    private Optional<TableDistribution> distribution() {
        StorageDescriptor storage = table.getSd();
        if (storage.getNumBuckets() < 1 || storage.getBucketColsSize() == 0) {
            return Optional.empty();
        }
        List<String> keys = storage.getBucketCols().stream()
                .map(key -> key.toLowerCase(Locale.ROOT))
                .toList();
        return Optional.of(TableDistribution.ofHash(keys, storage.getNumBuckets()));
    }

    /**
     * Enough for SHOW CREATE TABLE and LIKE to make the same kind of table. The location is left
     * out, or a copy would share this table's files.
     */
    private Map<String, String> options() {
        Map<String, String> options = new TreeMap<>(HiveParameters.stored(table.getParameters()));
        options.remove(HiveParameters.COMMENT);
        options.remove(MaterializedDefinition.PARAMETER);
        options.put(HiveParameters.CONNECTOR, HiveParameters.HIVE);
        boolean external = "EXTERNAL_TABLE".equals(table.getTableType());
        if (!external) {
            options.putIfAbsent(HiveParameters.TRANSACTIONAL, "false");
        }
        addStorage(options, external);
        if (!constraints.keyIsReliable() && !constraints.primaryKey().isEmpty()) {
            options.put(HiveParameters.NORELY_PRIMARY_KEY, String.join(",", constraints.primaryKey()));
        }
        String unsupported = unsupportedColumns();
        if (!unsupported.isEmpty() && !SparkTable.isDataSource(table.getParameters())) {
            options.put(HiveParameters.UNSUPPORTED_COLUMNS, unsupported);
        }
        options.values().removeIf(Objects::isNull);
        return options;
    }

    private void addStorage(Map<String, String> options, boolean external) {
        StorageDescriptor storage = table.getSd();
        Map<String, String> serdeProperties =
                new HashMap<>(storage.getSerdeInfo().getParameters());
        serdeProperties.remove("serialization.format", "1");
        serdeProperties.forEach((key, value) -> options.put(HiveParameters.SERDE_PROPERTY + key, value));
        Optional<FileFormat> format = FileFormat.of(storage);
        if (format.isEmpty()) {
            options.put(HiveParameters.SERDE, storage.getSerdeInfo().getSerializationLib());
            options.put(HiveParameters.INPUT_FORMAT, storage.getInputFormat());
            options.put(HiveParameters.OUTPUT_FORMAT, storage.getOutputFormat());
        } else if (format.get() != FileFormat.ORC || external || !serdeProperties.isEmpty()) {
            options.put(HiveParameters.FILE_FORMAT, format.get().name().toLowerCase(Locale.ROOT));
        }
        if (storage.getSortColsSize() > 0) {
            options.put(
                    HiveParameters.SORTED_BY,
                    storage.getSortCols().stream()
                            .map(order -> order.getCol() + (order.getOrder() == 0 ? " DESC" : " ASC"))
                            .collect(Collectors.joining(",")));
        }
    }
}
