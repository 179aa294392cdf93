package dev.skep.flink.compat;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionImpl;
import org.apache.flink.table.catalog.CatalogPropertiesUtil;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.expressions.DefaultSqlFactory;
import org.apache.flink.table.resource.ResourceUri;
import org.jspecify.annotations.Nullable;

/** Flink's own implementations of what a catalog returns, and the properties in which it stores a table. */
public final class CatalogObjects {
    private CatalogObjects() {}

    public static CatalogDatabase database(Map<String, String> properties, @Nullable String comment) {
        return new CatalogDatabaseImpl(properties, comment);
    }

    public static CatalogPartition partition(Map<String, String> properties, @Nullable String comment) {
        return new CatalogPartitionImpl(properties, comment);
    }

    public static CatalogFunction function(String className, FunctionLanguage language, List<ResourceUri> resources) {
        return new CatalogFunctionImpl(className, language, resources);
    }

    public static Map<String, String> propertiesOf(ResolvedCatalogTable table) {
        return CatalogPropertiesUtil.serializeCatalogTable(table, DefaultSqlFactory.INSTANCE);
    }

    public static Map<String, String> propertiesOf(ResolvedCatalogView view) {
        return CatalogPropertiesUtil.serializeCatalogView(view, DefaultSqlFactory.INSTANCE);
    }

    /** Also reads a schema whose keys begin with the other prefix. */
    public static CatalogTable tableOf(Map<String, String> properties, String otherSchemaPrefix) {
        return CatalogPropertiesUtil.deserializeCatalogTable(properties, otherSchemaPrefix);
    }
}
