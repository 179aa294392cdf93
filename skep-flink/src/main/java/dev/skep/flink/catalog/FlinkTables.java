package dev.skep.flink.catalog;

import dev.skep.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPropertiesUtil;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.expressions.DefaultSqlFactory;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Tables and views that only Flink can use. Each is a metastore table without columns, whose
 * parameters hold Flink's own serialized form under {@code flink.}.
 */
final class FlinkTables {
    static final String PREFIX = "flink.";
    static final String IS_GENERIC = "is_generic";
    static final String VIEW = "VIRTUAL_VIEW";

    /** Where Flink 1.10 kept the schema. */
    private static final String OLD_SCHEMA_PREFIX = "generic.table.schema";

    private FlinkTables() {}

    static boolean isFlinkOnly(Table table) {
        Map<String, String> parameters = table.getParameters();
        return parameters.containsKey(IS_GENERIC)
                ? Boolean.parseBoolean(parameters.get(IS_GENERIC))
                : namesConnector(parameters);
    }

    /** Whether a parameter holds one of the table's options, and no part of its schema. */
    static boolean isOption(String parameter) {
        return parameter.startsWith(PREFIX) && !parameter.matches("flink\\.(comment|schema\\.(\\d+|watermark)\\..*)");
    }

    private static boolean namesConnector(Map<String, String> parameters) {
        return parameters.containsKey(PREFIX + "connector") || parameters.containsKey(PREFIX + "connector.type");
    }

    static CatalogBaseTable describe(Table table) {
        Map<String, String> properties = new HashMap<>();
        table.getParameters().forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                properties.put(key.substring(PREFIX.length()), value);
            }
        });
        properties.remove(IS_GENERIC);
        if (table.getParameters().containsKey(HiveParameters.COMMENT)) {
            properties.putIfAbsent(HiveParameters.COMMENT, table.getParameters().get(HiveParameters.COMMENT));
        }
        CatalogTable stored = CatalogPropertiesUtil.deserializeCatalogTable(properties, OLD_SCHEMA_PREFIX);
        if (!VIEW.equals(table.getTableType())) {
            Map<String, String> options = new HashMap<>(stored.getOptions());
            options.keySet().removeIf(key -> key.startsWith(OLD_SCHEMA_PREFIX));
            return stored.copy(options);
        }
        return CatalogView.of(
                stored.getUnresolvedSchema(),
                stored.getComment(),
                table.getViewOriginalText(),
                table.getViewExpandedText(),
                stored.getOptions());
    }

    static Table create(TableName name, CatalogBaseTable definition) {
        Table table = new Table();
        table.setDbName(name.database());
        table.setTableName(name.table());
        table.setSd(FileFormat.TEXTFILE.newStorage());
        table.setPartitionKeys(List.of());
        if (definition instanceof CatalogView) {
            table.setTableType(VIEW);
            table.setParameters(Map.of());
        } else {
            // Hive 4 would turn a managed table into one that purges its directory when dropped, and
            // that directory may hold the files of an earlier external table of the same name.
            table.setTableType("EXTERNAL_TABLE");
            table.setParameters(Map.of(HiveParameters.EXTERNAL, "TRUE"));
        }
        return redefine(table, definition);
    }

    /** The table with another definition, and the parameters that others gave it. */
    static Table redefine(Table stored, CatalogBaseTable definition) {
        Table table = stored.deepCopy();
        Map<String, String> parameters = table.getParameters();
        parameters.keySet().removeIf(key -> key.startsWith(PREFIX) || key.equals(HiveParameters.COMMENT));
        Map<String, String> properties;
        if (definition instanceof ResolvedCatalogView view) {
            PasswordFiles.requireNoneIn(view.getOriginalQuery());
            table.setViewOriginalText(view.getOriginalQuery());
            table.setViewExpandedText(view.getExpandedQuery());
            properties = CatalogPropertiesUtil.serializeCatalogView(view, DefaultSqlFactory.INSTANCE);
        } else {
            properties = CatalogPropertiesUtil.serializeCatalogTable(
                    (ResolvedCatalogTable) definition, DefaultSqlFactory.INSTANCE);
        }
        properties.forEach((key, value) -> parameters.put(PREFIX + key, value));
        if (!namesConnector(parameters)) {
            parameters.put(IS_GENERIC, "true");
        }
        return table;
    }
}
