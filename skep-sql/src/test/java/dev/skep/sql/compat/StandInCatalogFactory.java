package dev.skep.sql.compat;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.table.DataGenTableSourceFactory;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

/** An in-memory catalog whose tables are planned as generated ones, whatever their options, so that no server is asked. */
public final class StandInCatalogFactory implements CatalogFactory {
    static final String TYPE = "stand-in";

    private static final class Sources extends DataGenTableSourceFactory {
        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context table) {
            return super.createDynamicTableSource(new FactoryUtil.DefaultDynamicTableContext(
                    table.getObjectIdentifier(),
                    table.getCatalogTable().copy(Map.of("connector", "datagen")),
                    Map.of(),
                    table.getConfiguration(),
                    table.getClassLoader(),
                    table.isTemporary()));
        }
    }

    @Override
    public String factoryIdentifier() {
        return TYPE;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public Catalog createCatalog(CatalogFactory.Context context) {
        return new GenericInMemoryCatalog(context.getName(), "db") {
            @Override
            public Optional<Factory> getFactory() {
                return Optional.of(new Sources());
            }
        };
    }
}
