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
    public static TableDefinition refresh(TableDefinition table, HiveSettings hive) {
        if (hasOwnColumns(table)) {
            try {
                ForeignFormats.find()
                        .map(formats -> formats.columns(hive.hadoop(), propertiesOf(table)))
                        .filter(types -> !types.isEmpty())
                        .ifPresent(types -> table.storage()
                                .setColumns(withComments(types, table.storage().columns())));
            } catch (RuntimeException e) {
                LOG.warn("Cannot ask the SerDe of {} for its columns", table.name(), e);
            }
        }
        return table;
    }

    /** Whether the table's properties give Avro a schema, beside which the metastore's columns mean nothing. */
    public static boolean areInAvroSchema(TableDefinition table) {
        Map<String, String> properties = FileEncoding.propertiesOf(table);
        return serdeOf(table.storage()).equals("AvroSerDe")
                && List.of("avro.schema.url", "avro.schema.literal").stream()
                        .anyMatch(key -> !Objects.requireNonNullElse(properties.get(key), "none")
                                .equals("none"));
    }

    private static boolean hasOwnColumns(TableDefinition table) {
        StorageDefinition storage = table.storage();
        return !serdeOf(storage).isEmpty()
                && !table.parameters().containsKey("storage_handler")
                && !USING_METASTORE.contains(serdeOf(storage))
                && StorageFormat.of(storage).isEmpty();
    }

    private static String serdeOf(StorageDefinition storage) {
        return StringUtils.substringAfterLast("." + Objects.toString(storage.serde(), ""), ".");
    }

    private static Map<String, String> propertiesOf(TableDefinition table) {
        Map<String, String> properties = new HashMap<>(FileEncoding.propertiesOf(table));
        properties.values().removeIf(Objects::isNull);
        List<FieldDefinition> stored = table.storage().columns();
        properties.put("columns", stored.stream().map(FieldDefinition::name).collect(Collectors.joining(",")));
        properties.put(
                "columns.types", stored.stream().map(FieldDefinition::type).collect(Collectors.joining(":")));
        properties.put("columns.comments", "\0".repeat(Math.max(0, stored.size() - 1)));
        properties.put(ForeignFormats.SERDE, table.storage().serde());
        return properties;
    }

    private static List<FieldDefinition> withComments(Map<String, String> types, List<FieldDefinition> stored) {
        return types.entrySet().stream()
                .map(column -> {
                    Optional<FieldDefinition> old = stored.stream()
                            .filter(field -> field.name().equals(column.getKey()))
                            .findFirst();
                    return new FieldDefinition(
                            column.getKey(),
                            column.getValue(),
                            old.map(FieldDefinition::comment).orElse(null));
                })
                .toList();
    }
}
