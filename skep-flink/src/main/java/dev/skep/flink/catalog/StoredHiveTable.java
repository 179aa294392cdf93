package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.SparkTable;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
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
import org.jspecify.annotations.Nullable;

/** A Hive table in the metastore, as Flink sees it. */
final class StoredHiveTable {
    private final TableDefinition table;
    private final Constraints constraints;

    StoredHiveTable(TableDefinition table, Constraints constraints) {
        this.table = table;
        this.constraints = constraints;
    }

    CatalogTable describe() {
        return CatalogTable.newBuilder()
                .schema(Schema.newBuilder().fromResolvedSchema(schema()).build())
                .comment(table.parameters().get(HiveParameters.COMMENT))
                .partitionKeys(partitionKeys())
                .distribution(distribution().orElse(null))
                .options(options())
                .build();
    }

    /** The table with the options of the new definition. Any other difference is refused. */
    TableDefinition alteredTo(ResolvedCatalogTable changed, HiveVersion version) {
        TableName name = table.name();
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

        TableDefinition altered = table.copy();
        Map<String, String> parameters = altered.parameters();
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
                            "cannot change %s of the Hive table %s".formatted(what, table.name()),
                            "Skep alters the name, the data columns and the ordinary properties of a Hive table.")
                    .withAdvice("Make this change in Hive, or create a new table and copy the rows.");
        }
    }

    ResolvedSchema schema() {
        List<String> key = constraints.keyIsReliable() ? constraints.primaryKey() : List.of();
        List<Column> columns = fields().<Column>map(field -> {
                    DataType type = FlinkTypes.of(field.type()).orElse(DataTypes.BYTES());
                    boolean notNull = constraints.notNull().contains(field.name()) || key.contains(field.name());
                    return Column.physical(field.name(), notNull ? type.notNull() : type)
                            .withComment(isSupported(field) ? field.comment() : "not supported: " + field.type());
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
                .map(field -> "`" + field.name() + "` " + field.type())
                .collect(Collectors.joining(", "));
    }

    private static boolean isSupported(FieldDefinition field) {
        return FlinkTypes.of(field.type()).isPresent();
    }

    private Stream<FieldDefinition> fields() {
        // With the true columns, a query gets as far as the refusal that names the cause.
        List<FieldDefinition> columns = SparkTable.of(table)
                .filter(SparkTable::isHiddenFromHive)
                .map(SparkTable::columns)
                .orElseGet(() -> StorageFormat.columnsOf(table.storage()));
        return Stream.concat(columns.stream(), table.partitionKeys().stream());
    }

    private List<String> partitionKeys() {
        return table.partitionKeys().stream().map(FieldDefinition::name).toList();
    }

    private Optional<TableDistribution> distribution() {
        StorageDefinition storage = table.storage();
        if (storage.bucketCount() < 1 || storage.bucketColumns().isEmpty()) {
            return Optional.empty();
        }
        List<String> keys = storage.bucketColumns().stream()
                .map(key -> key.toLowerCase(Locale.ROOT))
                .toList();
        return Optional.of(TableDistribution.ofHash(keys, storage.bucketCount()));
    }

    /**
     * Enough for SHOW CREATE TABLE and LIKE to make the same kind of table. The location is left
     * out, or a copy would share this table's files.
     */
    private Map<String, String> options() {
        Map<String, String> options = new TreeMap<>(HiveParameters.stored(table.parameters()));
        options.remove(HiveParameters.COMMENT);
        options.remove(MaterializedDefinition.PARAMETER);
        options.put(HiveParameters.CONNECTOR, HiveParameters.HIVE);
        boolean external = table.is(TableDefinition.Type.EXTERNAL);
        if (!external) {
            options.putIfAbsent(HiveParameters.TRANSACTIONAL, "false");
        }
        addStorage(options, external);
        if (!constraints.keyIsReliable() && !constraints.primaryKey().isEmpty()) {
            options.put(HiveParameters.NORELY_PRIMARY_KEY, String.join(",", constraints.primaryKey()));
        }
        String unsupported = unsupportedColumns();
        if (!unsupported.isEmpty() && !SparkTable.isDataSource(table.parameters())) {
            options.put(HiveParameters.UNSUPPORTED_COLUMNS, unsupported);
        }
        options.values().removeIf(Objects::isNull);
        return options;
    }

    private void addStorage(Map<String, String> options, boolean external) {
        StorageDefinition storage = table.storage();
        Map<String, String> serdeProperties = new HashMap<>(storage.serdeParameters());
        serdeProperties.remove("serialization.format", "1");
        serdeProperties.forEach((key, value) -> options.put(HiveParameters.SERDE_PROPERTY + key, value));
        Optional<FileFormat> format = FileFormat.of(storage);
        if (format.isEmpty()) {
            options.put(HiveParameters.SERDE, storage.serde());
            options.put(HiveParameters.INPUT_FORMAT, storage.inputFormat());
            options.put(HiveParameters.OUTPUT_FORMAT, storage.outputFormat());
        } else if (format.get() != FileFormat.ORC || external || !serdeProperties.isEmpty()) {
            options.put(HiveParameters.FILE_FORMAT, format.get().name().toLowerCase(Locale.ROOT));
        }
        if (!storage.sortKeys().isEmpty()) {
            options.put(
                    HiveParameters.SORTED_BY,
                    storage.sortKeys().stream()
                            .map(key -> key.column() + (key.descending() ? " DESC" : " ASC"))
                            .collect(Collectors.joining(",")));
        }
    }
}
