package dev.skep.flink.catalog;

import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.compat.CatalogObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/**
 * Tables and views that only Flink can use. Each is a metastore table without columns, whose
 * parameters hold Flink's own serialized form under {@code flink.}.
 */
public final class FlinkTables {
    static final String PREFIX = "flink.";
    static final String IS_GENERIC = "is_generic";

    /** Where Flink 1.10 kept the schema. */
    private static final String OLD_SCHEMA_PREFIX = "generic.table.schema";

    private FlinkTables() {}

    public static boolean isFlinkOnly(TableDefinition table) {
        Map<String, String> parameters = table.parameters();
        return parameters.containsKey(IS_GENERIC)
                ? Boolean.parseBoolean(parameters.get(IS_GENERIC))
                : namesConnector(parameters);
    }

    /** The columns that a query sees, with their types as Flink spells them. It needs no planner. */
    public static List<FieldDefinition> columnsOf(TableDefinition table) {
        Map<String, String> parameters = table.parameters();
        String schema = PREFIX + (parameters.containsKey(PREFIX + "schema.0.name") ? "schema" : OLD_SCHEMA_PREFIX);
        return Stream.iterate(0, index -> index + 1)
                .map(index -> schema + "." + index)
                .takeWhile(column -> parameters.containsKey(column + ".name"))
                .map(column -> new FieldDefinition(
                        parameters.getOrDefault(column + ".name", ""),
                        parameters.getOrDefault(column + ".data-type", "STRING"),
                        parameters.get(column + ".comment")))
                .toList();
    }

    /** Whether a parameter holds one of the table's options, and no part of its schema. */
    static boolean isOption(String parameter) {
        return parameter.startsWith(PREFIX) && !parameter.matches("flink\\.(comment|schema\\.(\\d+|watermark)\\..*)");
    }

    private static boolean namesConnector(Map<String, String> parameters) {
        return parameters.containsKey(PREFIX + "connector") || parameters.containsKey(PREFIX + "connector.type");
    }

    static CatalogBaseTable describe(TableDefinition table) {
        Map<String, String> properties = new HashMap<>();
        table.parameters().forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                properties.put(key.substring(PREFIX.length()), value);
            }
        });
        properties.remove(IS_GENERIC);
        if (table.parameters().containsKey(HiveParameters.COMMENT)) {
            properties.putIfAbsent(HiveParameters.COMMENT, table.parameters().get(HiveParameters.COMMENT));
        }
        CatalogTable stored = CatalogObjects.tableOf(properties, OLD_SCHEMA_PREFIX);
        if (!table.isView()) {
            Map<String, String> options = new HashMap<>(stored.getOptions());
            options.keySet().removeIf(key -> key.startsWith(OLD_SCHEMA_PREFIX));
            return stored.copy(options);
        }
        return CatalogView.of(
                stored.getUnresolvedSchema(),
                stored.getComment(),
                table.originalQuery(),
                table.expandedQuery(),
                stored.getOptions());
    }

    static TableDefinition create(TableName name, CatalogBaseTable definition) {
        StorageDefinition storage = FileFormat.TEXTFILE.newStorage();
        if (definition instanceof CatalogView) {
            return redefine(
                    TableDefinition.of(name, TableDefinition.Type.VIEW, storage, List.of(), Map.of()), definition);
        }
        // Hive 4 would turn a managed table into one that purges its directory when dropped, and
        // that directory may hold the files of an earlier external table of the same name.
        Map<String, String> external = Map.of(HiveParameters.EXTERNAL, "TRUE");
        return redefine(
                TableDefinition.of(name, TableDefinition.Type.EXTERNAL, storage, List.of(), external), definition);
    }

    /** The table with another definition, and the parameters that others gave it. */
    static TableDefinition redefine(TableDefinition stored, CatalogBaseTable definition) {
        TableDefinition table = stored.copy();
        Map<String, String> parameters = table.parameters();
        parameters.keySet().removeIf(key -> key.startsWith(PREFIX) || key.equals(HiveParameters.COMMENT));
        Map<String, String> properties;
        if (definition instanceof ResolvedCatalogView view) {
            PasswordFiles.requireNoneIn(view.getOriginalQuery());
            table.setQuery(view.getOriginalQuery(), view.getExpandedQuery());
            properties = CatalogObjects.propertiesOf(view);
        } else {
            properties = CatalogObjects.propertiesOf((ResolvedCatalogTable) definition);
        }
        properties.forEach((key, value) -> parameters.put(PREFIX + key, value));
        if (!namesConnector(parameters)) {
            parameters.put(IS_GENERIC, "true");
        }
        return table;
    }
}
