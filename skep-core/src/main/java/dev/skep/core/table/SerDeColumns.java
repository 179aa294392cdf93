package dev.skep.core.table;

import dev.skep.core.HiveSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hive asks most SerDes for a table's columns, and the metastore's copy of them goes stale. Avro's, for one, takes them
 * from {@code avro.schema.url} or {@code avro.schema.literal}.
 */
public final class SerDeColumns {
    private static final Logger LOG = LoggerFactory.getLogger(SerDeColumns.class);

    /** The SerDes that Hive does not ask. */
    private static final Set<String> USING_METASTORE = Set.of(
            "OrcSerde",
            "ParquetHiveSerDe",
            "LazySimpleSerDe",
            "LazyBinarySerDe",
            "ColumnarSerDe",
            "LazyBinaryColumnarSerDe",
            "MetadataTypedColumnsetSerDe");

    private SerDeColumns() {}

    /** Gives the table its SerDe's columns. If the SerDe cannot start, the table can still be described and dropped. */
    public static Table refresh(Table table, HiveSettings hive) {
        if (hasOwnColumns(table)) {
            try {
                ForeignFormats.find()
                        .map(formats -> formats.columns(hive.hadoop(), propertiesOf(table)))
                        .filter(types -> !types.isEmpty())
                        .ifPresent(types -> table.getSd()
                                .setCols(withComments(types, table.getSd().getCols())));
            } catch (RuntimeException e) {
                LOG.warn("Cannot ask the SerDe of {}.{} for its columns", table.getDbName(), table.getTableName(), e);
            }
        }
        return table;
    }

    /** Whether the table's properties give Avro a schema, beside which the metastore's columns mean nothing. */
    public static boolean areInAvroSchema(Table table) {
        Map<String, String> properties = FileEncoding.propertiesOf(table);
        return serdeOf(table.getSd()).equals("AvroSerDe")
                && List.of("avro.schema.url", "avro.schema.literal").stream()
                        .anyMatch(key -> !Objects.requireNonNullElse(properties.get(key), "none")
                                .equals("none"));
    }

    private static boolean hasOwnColumns(Table table) {
        StorageDescriptor storage = table.getSd();
        return storage != null
                && storage.isSetSerdeInfo()
                && !table.getParameters().containsKey("storage_handler")
                && !serdeOf(storage).isEmpty()
                && !USING_METASTORE.contains(serdeOf(storage))
                && StorageFormat.of(storage).isEmpty();
    }

    private static String serdeOf(StorageDescriptor storage) {
        return StringUtils.substringAfterLast(
                "." + Objects.toString(storage.getSerdeInfo().getSerializationLib(), ""), ".");
    }

    private static Map<String, String> propertiesOf(Table table) {
        Map<String, String> properties = new HashMap<>(FileEncoding.propertiesOf(table));
        properties.values().removeIf(Objects::isNull);
        List<FieldSchema> stored = table.getSd().getCols();
        properties.put("columns", stored.stream().map(FieldSchema::getName).collect(Collectors.joining(",")));
        properties.put(
                "columns.types", stored.stream().map(FieldSchema::getType).collect(Collectors.joining(":")));
        properties.put("columns.comments", "\0".repeat(Math.max(0, stored.size() - 1)));
        properties.put(ForeignFormats.SERDE, table.getSd().getSerdeInfo().getSerializationLib());
        return properties;
    }

    private static List<FieldSchema> withComments(Map<String, String> types, List<FieldSchema> stored) {
        return types.entrySet().stream()
                .map(column -> {
                    Optional<FieldSchema> old = stored.stream()
                            .filter(field -> field.getName().equals(column.getKey()))
                            .findFirst();
                    return new FieldSchema(
                            column.getKey(),
                            column.getValue(),
                            old.map(FieldSchema::getComment).orElse(null));
                })
                .toList();
    }
}
