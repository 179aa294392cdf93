package dev.skep.flink.catalog;

import dev.skep.core.HiveSettings;
import dev.skep.core.table.TableName;
import dev.skep.flink.compat.planner.CheckingPlannerConfig;
import dev.skep.flink.connector.HiveConnector;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Gives Hive tables to Skep's connector, and all others to the connector that they name. */
final class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private final HiveSettings settings;

    TableFactory(HiveSettings settings) {
        this.settings = settings;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        if (isUsableHiveTable(context)) {
            return HiveConnector.source(settings, context);
        }
        return FactoryUtil.createDynamicTableSource(
                null,
                context.getObjectIdentifier(),
                context.getCatalogTable(),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        if (isUsableHiveTable(context)) {
            KeptTable.requireNotFilledAgain(context.getObjectIdentifier().toObjectPath(), context.getConfiguration());
            CheckingPlannerConfig.install(context.getConfiguration());
            return HiveConnector.sink(settings, context);
        }
        return FactoryUtil.createDynamicTableSink(
                null,
                context.getObjectIdentifier(),
                context.getCatalogTable(),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }

    private static boolean isUsableHiveTable(Context context) {
        Map<String, String> options = context.getCatalogTable().getOptions();
        if (context.isTemporary() || !HiveParameters.describeHiveTable(options)) {
            return false;
        }
        ObjectIdentifier table = context.getObjectIdentifier();
        HiveParameters.refuseUnsupportedColumns(new TableName(table.getDatabaseName(), table.getObjectName()), options);
        return true;
    }

    @Override
    public String factoryIdentifier() {
        return HiveParameters.HIVE;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
