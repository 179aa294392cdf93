package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.PartitionCatalog;
import dev.skep.core.table.Column;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.StaticPartitions;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.compat.CatalogObjects;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;

/** Flink's partition statements, on the metastore. */
final class PartitionOperations {
    private final String catalog;
    private final TableOperations tables;
    private final MetastoreConnection metastore;
    private final PartitionCatalog partitions;

    PartitionOperations(String catalog, MetastoreConnection metastore, TableOperations tables) {
        this.catalog = catalog;
        this.tables = tables;
        this.metastore = metastore;
        this.partitions = new PartitionCatalog(metastore);
    }

    /** The partitions that agree with a spec, which may leave columns out. */
    List<CatalogPartitionSpec> list(ObjectPath path, CatalogPartitionSpec partial)
            throws TableNotExistException, TableNotPartitionedException, PartitionSpecInvalidException {
        TableDefinition table = partitioned(path);
        Map<String, String> wanted = normalize(table, partial).orElseThrow(() -> invalid(path, table, partial));
        List<Column> keys = StaticPartitions.keysOf(table);
        return list(path, table).stream()
                .filter(spec -> agrees(keys, List.copyOf(spec.getPartitionSpec().values()), wanted))
                .toList();
    }

    /** For Flink's own ANALYZE TABLE, each of whose filters says that a key equals a constant. */
    List<CatalogPartitionSpec> toAnalyze(ObjectPath path, List<Expression> filters)
            throws TableNotExistException, TableNotPartitionedException {
        TableDefinition table = tables.require(path);
        Map<String, String> given = new HashMap<>();
        for (Expression filter : filters) {
            Object value = ((ValueLiteralExpression) filter.getChildren().get(1))
                    .getValueAs(Object.class)
                    .orElse("");
            given.put(
                    ((FieldReferenceExpression) filter.getChildren().get(0)).getName(),
                    value instanceof LocalDateTime time
                            ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ')
                            : value.toString());
        }
        Map<String, String> wanted =
                normalize(table, new CatalogPartitionSpec(given)).orElse(Map.of());
        List<Column> keys = StaticPartitions.keysOf(table);
        return list(path).stream()
                .filter(spec -> agrees(keys, List.copyOf(spec.getPartitionSpec().values()), wanted))
                .<CatalogPartitionSpec>map(spec -> new AnalyzedPartition(keys, spec))
                .toList();
    }

    List<CatalogPartitionSpec> list(ObjectPath path) throws TableNotExistException, TableNotPartitionedException {
        TableDefinition table = tables.require(path);
        if (FlinkTables.isFlinkOnly(table)
                && FlinkTables.describe(table) instanceof CatalogTable described
                && described.isPartitioned()) {
            // Its connector finds the partitions.
            return List.of();
        }
        return list(path, partitioned(path));
    }

    private List<CatalogPartitionSpec> list(ObjectPath path, TableDefinition table) {
        List<String> keys = keysOf(table);
        List<CatalogPartitionSpec> specs = new ArrayList<>();
        for (List<String> values : partitions.list(TableOperations.nameOf(path))) {
            Map<String, String> spec = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                spec.put(keys.get(i), values.get(i));
            }
            specs.add(new CatalogPartitionSpec(spec));
        }
        return specs;
    }

    Optional<PartitionDefinition> find(ObjectPath path, CatalogPartitionSpec spec) {
        Map<String, String> given = AnalyzedPartition.real(spec).getPartitionSpec();
        TableName name = TableOperations.nameOf(path);
        return tables.find(path).flatMap(table -> {
            List<String> keys = keysOf(table);
            // A spec from a listing has the partition's own spelling, which need not be Hive's.
            Optional<PartitionDefinition> listed = !keys.isEmpty()
                            && given.keySet().equals(Set.copyOf(keys))
                            && given.values().stream().noneMatch(StringUtils::isEmpty)
                    ? partitions.find(name, keys.stream().map(given::get).toList())
                    : Optional.empty();
            return listed.or(() ->
                    valuesOf(table, new CatalogPartitionSpec(given)).flatMap(values -> partitions.find(name, values)));
        });
    }

    CatalogPartition get(ObjectPath path, CatalogPartitionSpec spec) throws PartitionNotExistException {
        PartitionDefinition partition =
                find(path, spec).orElseThrow(() -> new PartitionNotExistException(catalog, path, spec));
        Map<String, String> properties = HiveParameters.stored(partition.parameters());
        properties.put(HiveParameters.LOCATION, partition.storage().location());
        String comment = properties.remove(HiveParameters.COMMENT);
        return CatalogObjects.partition(properties, comment);
    }

    void create(ObjectPath path, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignoreIfExists)
            throws TableNotExistException, TableNotPartitionedException, PartitionSpecInvalidException,
                    PartitionAlreadyExistsException {
        TableDefinition table = partitioned(path);
        List<String> values = valuesOf(table, spec).orElseThrow(() -> invalid(path, table, spec));
        Map<String, String> parameters = parametersOf(definition);
        String location = definition.getProperties().get(HiveParameters.LOCATION);
        PartitionDefinition partition = PartitionDefinition.of(
                table, values, location == null ? null : Locations.absolute(HiveParameters.LOCATION, location));
        partition.setParameters(parameters);
        if (!partitions.create(partition) && !ignoreIfExists) {
            throw new PartitionAlreadyExistsException(catalog, path, spec);
        }
    }

    void alter(ObjectPath path, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        Optional<PartitionDefinition> found = find(path, spec);
        if (found.isEmpty()) {
            if (ignoreIfNotExists) {
                return;
            }
            throw new PartitionNotExistException(catalog, path, spec);
        }
        PartitionDefinition partition = found.get();
        String location = partition.storage().location();
        if (!location.equals(definition.getProperties().getOrDefault(HiveParameters.LOCATION, location))) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION, "cannot change the location of a partition of " + path)
                    .withAdvice("Make this change in Hive.");
        }
        partition.setParameters(parametersOf(definition));
        partitions.replace(partition);
    }

    void drop(ObjectPath path, CatalogPartitionSpec spec, boolean ignoreIfNotExists) throws PartitionNotExistException {
        boolean dropped = false;
        try (DdlLock lock = DdlLock.toRemove(metastore, TableOperations.nameOf(path))) {
            for (List<String> values : tables.find(path)
                    .map(table -> matching(partitions, table, spec.getPartitionSpec()))
                    .orElse(List.of())) {
                dropped |= partitions.drop(TableOperations.nameOf(path), values);
            }
        }
        if (!dropped && !ignoreIfNotExists) {
            throw new PartitionNotExistException(catalog, path, spec);
        }
    }

    /** The values of the partitions that agree with a spec, which may leave keys out, but not all. */
    static List<List<String>> matching(PartitionCatalog partitions, TableDefinition table, Map<String, String> spec) {
        TableName name = table.name();
        Map<String, String> wanted =
                normalize(table, new CatalogPartitionSpec(spec)).orElse(Map.of());
        List<Column> keys = StaticPartitions.keysOf(table);
        return wanted.isEmpty()
                ? List.of()
                : partitions.list(name).stream()
                        .filter(values -> agrees(keys, values, wanted))
                        .toList();
    }

    /** @param wanted values of some of the keys, in Hive's spelling */
    static boolean agrees(List<Column> keys, List<String> values, Map<String, String> wanted) {
        return IntStream.range(0, keys.size()).allMatch(i -> {
            String value = wanted.get(keys.get(i).name());
            return value == null || StaticPartitions.isSame(keys.get(i), values.get(i), value);
        });
    }

    void changeParameters(
            ObjectPath path, CatalogPartitionSpec spec, Consumer<Map<String, String>> change, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        try (DdlLock lock = DdlLock.toAlter(metastore, TableOperations.nameOf(path))) {
            Optional<PartitionDefinition> partition = find(path, spec);
            if (partition.isPresent()) {
                change.accept(partition.get().parameters());
                partitions.replace(partition.get());
            } else if (!ignoreIfNotExists) {
                throw new PartitionNotExistException(catalog, path, spec);
            }
        }
    }

    private static Map<String, String> parametersOf(CatalogPartition definition) {
        for (String key : definition.getProperties().keySet()) {
            if (HiveParameters.isFixedAtCreation(key) && !key.equals(HiveParameters.LOCATION)) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "a partition cannot have the option '" + key + "'",
                        "Partitions are stored as their table is.");
            }
        }
        Map<String, String> parameters = HiveParameters.stored(definition.getProperties());
        if (definition.getComment() != null) {
            parameters.put(HiveParameters.COMMENT, definition.getComment());
        }
        return parameters;
    }

    private TableDefinition partitioned(ObjectPath path) throws TableNotExistException, TableNotPartitionedException {
        TableDefinition table = tables.require(path);
        if (!table.isPartitioned()) {
            throw new TableNotPartitionedException(catalog, path);
        }
        return table;
    }

    private PartitionSpecInvalidException invalid(ObjectPath path, TableDefinition table, CatalogPartitionSpec spec) {
        return new PartitionSpecInvalidException(catalog, keysOf(table), path, spec);
    }

    private static List<String> keysOf(TableDefinition table) {
        return table.partitionKeys().stream().map(FieldDefinition::name).toList();
    }

    private static Optional<List<String>> valuesOf(TableDefinition table, CatalogPartitionSpec spec) {
        return normalize(table, spec)
                .filter(values -> !values.isEmpty()
                        && values.size() == table.partitionKeys().size())
                .map(values -> List.copyOf(values.values()));
    }

    /** The spec in the table's order and Hive's spelling. Empty if it names another column. */
    private static Optional<Map<String, String>> normalize(TableDefinition table, CatalogPartitionSpec spec) {
        Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        given.putAll(spec.getPartitionSpec());
        Map<String, String> values = new LinkedHashMap<>();
        for (Column key : StaticPartitions.keysOf(table)) {
            if (given.containsKey(key.name())) {
                values.put(key.name(), StaticPartitions.spell(key, given.get(key.name())));
            }
        }
        return values.size() == spec.getPartitionSpec().size() ? Optional.of(values) : Optional.empty();
    }
}
