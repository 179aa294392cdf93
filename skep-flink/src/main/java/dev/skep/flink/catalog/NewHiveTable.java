package dev.skep.flink.catalog;

import static dev.skep.flink.catalog.HiveParameters.BUCKETING_VERSION;
import static dev.skep.flink.catalog.HiveParameters.COMMENT;
import static dev.skep.flink.catalog.HiveParameters.EXTERNAL;
import static dev.skep.flink.catalog.HiveParameters.FILE_FORMAT;
import static dev.skep.flink.catalog.HiveParameters.INPUT_FORMAT;
import static dev.skep.flink.catalog.HiveParameters.IS_EXTERNAL;
import static dev.skep.flink.catalog.HiveParameters.LOCATION;
import static dev.skep.flink.catalog.HiveParameters.NORELY_PRIMARY_KEY;
import static dev.skep.flink.catalog.HiveParameters.OUTPUT_FORMAT;
import static dev.skep.flink.catalog.HiveParameters.SERDE;
import static dev.skep.flink.catalog.HiveParameters.SERDE_PROPERTY;
import static dev.skep.flink.catalog.HiveParameters.SORTED_BY;
import static dev.skep.flink.catalog.HiveParameters.TRANSACTIONAL;
import static dev.skep.flink.catalog.HiveParameters.TRANSACTIONAL_PROPERTIES;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.SparkChanges;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.StorageDefinition.SortKey;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Turns Flink's definition of a Hive table into what HiveServer2 would store, or refuses it. */
final class NewHiveTable {
    /** A row's identity in a full ACID table has twelve bits for the bucket. */
    private static final int MAX_ACID_BUCKETS = 4096;

    /** Flink's and Hive's own key names recur in other tables and in copies, which Hive 3.1 forbids. */
    private static final Pattern GENERATED_KEY_NAME = Pattern.compile("PK_.*|pk_[0-9]+_[0-9]+_[0-9]+");

    private final TableName name;
    private final ResolvedCatalogTable definition;
    private final Map<String, String> options;

    NewHiveTable(TableName name, ResolvedCatalogTable definition) {
        this.name = name;
        this.definition = definition;
        this.options = definition.getOptions();
    }

    TableDefinition table(HiveVersion version) {
        HiveParameters.refuseForgottenConnector(name, options);
        HiveParameters.refuseUnsupportedColumns(name, options);
        if (name.table().chars().anyMatch(c -> "./:$".indexOf(c) >= 0)) {
            throw invalid("its name would be misread in paths and transactions", "Leave out . / : and $.");
        }
        boolean external = flag(IS_EXTERNAL).or(() -> flag(EXTERNAL)).orElse(false);
        List<FieldDefinition> columns = columns();
        int dataColumns = columns.size() - definition.getPartitionKeys().size();

        StorageDefinition storage = storage(external);
        storage.setColumns(columns.subList(0, dataColumns));
        definition.getDistribution().ifPresent(distribution -> bucket(storage, distribution));
        sort(storage);

        Map<String, String> parameters = HiveParameters.stored(options);
        SparkChanges.dropIfCopied(parameters, storage);
        if (!definition.getComment().isEmpty()) {
            parameters.put(COMMENT, definition.getComment());
        }
        if (sortStartsWithBucketColumns(storage)) {
            parameters.put("SORTBUCKETCOLSPREFIX", "TRUE");
        }
        parameters.remove(EXTERNAL);
        if (external) {
            parameters.put(EXTERNAL, "TRUE");
        }
        parameters.put(BUCKETING_VERSION, oneOf(BUCKETING_VERSION, "2", "1"));
        parameters.remove(TRANSACTIONAL);
        parameters.remove(TRANSACTIONAL_PROPERTIES);
        transactionalKind(storage, external, version).ifPresent(kind -> {
            parameters.put(TRANSACTIONAL, "true");
            parameters.put(TRANSACTIONAL_PROPERTIES, kind);
        });
        HiveParameters.check(name, parameters, version);

        return TableDefinition.of(
                name,
                external ? TableDefinition.Type.EXTERNAL : TableDefinition.Type.MANAGED,
                storage,
                columns.subList(dataColumns, columns.size()),
                parameters);
    }

    Constraints constraints() {
        ResolvedSchema schema = definition.getResolvedSchema();
        Set<String> notNull = schema.getColumns().stream()
                .filter(column -> !column.getDataType().getLogicalType().isNullable())
                .map(column -> lower(column.getName()))
                .collect(Collectors.toSet());
        Optional<UniqueConstraint> key = schema.getPrimaryKey();
        if (key.isPresent()) {
            if (options.containsKey(NORELY_PRIMARY_KEY)) {
                throw invalid("it has two primary keys", "Leave out '" + NORELY_PRIMARY_KEY + "'.");
            }
            String keyName = GENERATED_KEY_NAME.matcher(key.get().getName()).matches()
                    ? ""
                    : key.get().getName();
            return new Constraints(notNull, lower(key.get().getColumns()), keyName, true);
        }
        List<String> unreliable = list(NORELY_PRIMARY_KEY);
        if (!lower(schema.getColumnNames()).containsAll(unreliable)) {
            throw invalid("its primary key " + unreliable + " names an unknown column", "Check the spelling.");
        }
        return new Constraints(notNull, unreliable, "", false);
    }

    private List<FieldDefinition> columns() {
        ResolvedSchema schema = definition.getResolvedSchema();
        String otherConnector = "If this is a Kafka table or the like, its 'connector' option is missing.";
        if (!schema.getWatermarkSpecs().isEmpty()) {
            throw invalid("Hive has no watermarks", otherConnector);
        }
        Set<String> seen = new HashSet<>();
        List<FieldDefinition> columns = new ArrayList<>();
        for (Column column : schema.getColumns()) {
            String quoted = "`" + column.getName() + "`";
            if (!column.isPhysical()) {
                String kind = column instanceof Column.ComputedColumn ? "computed" : "metadata";
                throw invalid("Hive has no " + kind + " columns, such as " + quoted, otherConnector);
            }
            if (column.getName().chars().anyMatch(c -> ".:,".indexOf(c) >= 0)) {
                throw invalid("Hive cannot use the column name " + quoted, "Leave out dots, colons and commas.");
            }
            if (!seen.add(lower(column.getName()))) {
                throw invalid("Hive ignores case, so it would see the column " + quoted + " twice", "Rename one.");
            }
            LogicalType type = column.getDataType().getLogicalType();
            if (definition.getPartitionKeys().contains(column.getName()) && type.is(LogicalTypeFamily.CONSTRUCTED)) {
                throw invalid("the partition column " + quoted + " has a nested type", "Use a primitive type.");
            }
            columns.add(new FieldDefinition(
                    lower(column.getName()),
                    new HiveTypeNames(name, column.getName()).of(type),
                    column.getComment().orElse(null)));
        }
        checkPartitionColumns(schema.getColumnNames());
        return columns;
    }

    private void checkPartitionColumns(List<String> all) {
        List<String> keys = definition.getPartitionKeys();
        if (keys.size() >= all.size()) {
            throw invalid("it has no columns besides partition columns", "Add a column that holds data.");
        }
        if (!all.subList(all.size() - keys.size(), all.size()).equals(keys)) {
            throw invalid(
                    "its partition columns do not come last",
                    "End the column list with " + String.join(", ", keys) + ", in that order.");
        }
    }

    private StorageDefinition storage(boolean external) {
        Map<String, String> serdeProperties = new HashMap<>();
        options.forEach((key, value) -> {
            if (key.startsWith(SERDE_PROPERTY)) {
                serdeProperties.put(key.substring(SERDE_PROPERTY.length()), value);
            }
        });
        if (options.containsKey(INPUT_FORMAT) != options.containsKey(OUTPUT_FORMAT)) {
            throw invalid(
                    "it has half a storage format", "Give both '" + INPUT_FORMAT + "' and '" + OUTPUT_FORMAT + "'.");
        }
        boolean hiveDefault = external
                || options.containsKey(SERDE)
                || options.containsKey(INPUT_FORMAT)
                || !serdeProperties.isEmpty();
        String formatName = options.getOrDefault(FILE_FORMAT, hiveDefault ? "textfile" : "orc");
        StorageDefinition storage = FileFormat.named(formatName)
                .orElseThrow(() -> HiveParameters.invalid(
                        name, FILE_FORMAT, formatName, "The formats are " + Arrays.toString(FileFormat.values()) + "."))
                .newStorage();

        // With both, the classes are those that LIKE has copied, and the format is the user's.
        if (!options.containsKey(FILE_FORMAT) || !options.containsKey(INPUT_FORMAT)) {
            storage.setFormats(
                    options.getOrDefault(INPUT_FORMAT, storage.inputFormat()),
                    options.getOrDefault(OUTPUT_FORMAT, storage.outputFormat()));
            storage.setSerde(options.getOrDefault(SERDE, storage.serde()));
        }
        storage.serdeParameters().putAll(serdeProperties);
        String location = options.get(LOCATION);
        if (location != null) {
            storage.setLocation(Locations.absolute(LOCATION, location));
        }
        return storage;
    }

    private void bucket(StorageDefinition storage, TableDistribution distribution) {
        if (distribution.getKind() == TableDistribution.Kind.RANGE
                || distribution.getBucketKeys().isEmpty()
                || distribution.getBucketCount().isEmpty()) {
            throw invalid(
                    "Hive's buckets need columns to hash and a count",
                    "Write DISTRIBUTED BY HASH(column) INTO n BUCKETS.");
        }
        List<String> keys = lower(distribution.getBucketKeys());
        keys.forEach(key -> requireDataColumn(storage, key, "bucket"));
        storage.setBuckets(keys, distribution.getBucketCount().get());
    }

    private void sort(StorageDefinition storage) {
        List<SortKey> orders = new ArrayList<>();
        for (String item : list(SORTED_BY)) {
            boolean descending = item.endsWith(" desc");
            String column = descending || item.endsWith(" asc") ? item.substring(0, item.lastIndexOf(' ')) : item;
            requireDataColumn(storage, column, "sort");
            orders.add(new SortKey(column, descending));
        }
        if (!orders.isEmpty() && storage.bucketColumns().isEmpty()) {
            throw invalid("Hive sorts only within buckets", "Add buckets, or leave out '" + SORTED_BY + "'.");
        }
        storage.setSortKeys(orders);
    }

    private static boolean sortStartsWithBucketColumns(StorageDefinition storage) {
        Set<String> leading = storage.sortKeys().stream()
                .limit(storage.bucketColumns().size())
                .map(SortKey::column)
                .collect(Collectors.toSet());
        return !leading.isEmpty() && leading.containsAll(storage.bucketColumns());
    }

    private void requireDataColumn(StorageDefinition storage, String column, String role) {
        if (storage.columns().stream().noneMatch(field -> field.name().equals(column))) {
            throw invalid(
                    "the " + role + " column `" + column + "` is not one of its data columns",
                    "A partition column cannot be a " + role + " column.");
        }
    }

    /** The value of transactional_properties, if the table is transactional. */
    private Optional<String> transactionalKind(StorageDefinition storage, boolean external, HiveVersion version) {
        String kind = oneOf(TRANSACTIONAL_PROPERTIES, "default", "insert_only");
        boolean fullAcid = kind.equals("default");
        boolean orc = FileFormat.of(storage).equals(Optional.of(FileFormat.ORC));
        if (!flag(TRANSACTIONAL).orElse(!fullAcid || (orc && !external))) {
            if (!fullAcid) {
                throw invalid("it is insert-only but not transactional", "Leave out one of the two properties.");
            }
            return Optional.empty();
        }
        String plain = "add 'transactional'='false'";
        if (external) {
            throw invalid("an external table cannot be transactional", "Leave out EXTERNAL, or the property.");
        }
        if (version == HiveVersion.HIVE_2) {
            throw invalid("transactional tables need Hive 3.1 or later", "For a plain table, " + plain + ".");
        }
        if (fullAcid && !orc) {
            throw invalid(
                    "a full ACID table must be ORC",
                    "Write STORED AS ORC, or add 'transactional_properties'='insert_only'.");
        }
        if (fullAcid && !storage.sortKeys().isEmpty()) {
            throw invalid("a full ACID table cannot be sorted", "Leave out SORTED BY, or " + plain + ".");
        }
        if (fullAcid && storage.bucketCount() > MAX_ACID_BUCKETS) {
            throw invalid("a full ACID table has at most " + MAX_ACID_BUCKETS + " buckets", "Use fewer.");
        }
        return Optional.of(kind);
    }

    private String oneOf(String key, String usual, String other) {
        String value = lower(options.getOrDefault(key, usual));
        if (!value.equals(usual) && !value.equals(other)) {
            throw HiveParameters.invalid(name, key, value, "Write '%s' or '%s'.".formatted(usual, other));
        }
        return value;
    }

    private List<String> list(String key) {
        String text = options.get(key);
        return text == null
                ? List.of()
                : Arrays.stream(lower(text).split(",", -1)).map(String::strip).toList();
    }

    private Optional<Boolean> flag(String key) {
        return HiveParameters.flag(name, options, key);
    }

    private SkepException invalid(String reason, String advice) {
        return new SkepException(ErrorCode.INVALID_TABLE, "cannot create the Hive table " + name + ": " + reason)
                .withAdvice(advice);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private static List<String> lower(List<String> names) {
        return names.stream().map(NewHiveTable::lower).toList();
    }
}
