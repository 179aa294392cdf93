package dev.skep.sql.compat;

import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.flink.compare.DifferingCells;
import dev.skep.flink.compare.RowText;
import dev.skep.hiveql.flink.HiveModule;
import dev.skep.ingest.Connectors;
import dev.skep.ops.sql.BatchSql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TemporaryOperationListener;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.module.Module;

/**
 * Puts {@link Connectors} between the planner and each table's real factory. Flink asks a table's
 * catalog for a factory first and the modules second, so this one has to stand in both places.
 */
public final class ConnectorFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory, Module {
    /** The name of the module. */
    static final String MODULE = "skep";

    private static final Module TRANSLATED_FUNCTIONS = new HiveModule(null);

    private final Connectors connectors;
    private final Function<Context, Optional<Factory>> catalogsOwn;

    private ConnectorFactory(Connectors connectors, Function<Context, Optional<Factory>> catalogsOwn) {
        this.connectors = connectors;
        this.catalogsOwn = catalogsOwn;
    }

    /** When the planner merges two scans of a table, it asks the modules first. */
    public static Module asModule(Connectors connectors, Function<String, Optional<Catalog>> catalogs) {
        return new ConnectorFactory(
                connectors,
                table -> catalogs.apply(table.getObjectIdentifier().getCatalogName())
                        .flatMap(Catalog::getFactory)
                        .flatMap(factory -> factory instanceof ConnectorFactory wrapper
                                ? wrapper.catalogsOwn.apply(table)
                                : Optional.of(factory)));
    }

    /**
     * The catalog, with this factory in front of its own.
     *
     * @param dropped the tables that a rehearsal pretends to be gone
     */
    public static Catalog around(
            Catalog catalog,
            Connectors connectors,
            Predicate<ObjectPath> dropped,
            Predicate<String> rehearsedDatabase,
            FunctionDefinitionFactory functions) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("getFactory")) {
                return catalog.getFactory().map(own -> new ConnectorFactory(connectors, table -> Optional.of(own)));
            }
            if (method.getName().equals("getFunctionDefinitionFactory")) {
                return catalog.getFunctionDefinitionFactory().or(() -> Optional.of(functions));
            }
            if (method.getName().equals("getTable") && dropped.test((ObjectPath) arguments[0])) {
                throw new TableNotExistException("", (ObjectPath) arguments[0]);
            }
            if (method.getName().equals("databaseExists") && rehearsedDatabase.test((String) arguments[0])) {
                return true;
            }
            try {
                Object result = method.invoke(catalog, arguments);
                if (result instanceof CatalogView
                        && catalog instanceof MetastoreCatalog stored
                        && arguments[0] instanceof ObjectPath view) {
                    connectors.viewRead(
                            ObjectIdentifier.of(stored.getName(), view.getDatabaseName(), view.getObjectName()));
                }
                return result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (Catalog) Proxy.newProxyInstance(
                Catalog.class.getClassLoader(),
                Stream.of(Catalog.class, TemporaryOperationListener.class)
                        .filter(type -> type.isInstance(catalog))
                        .toArray(Class<?>[]::new),
                handler);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        ResolvedCatalogTable table = context.getCatalogTable();
        if (OnlyRehearsed.describes(table)) {
            return new RehearsedSource(table.getResolvedSchema());
        }
        return connectors.source(
                context,
                options -> FactoryUtil.createDynamicTableSource(
                        catalogsOwn.apply(context).orElse(null) instanceof DynamicTableSourceFactory own ? own : null,
                        context.getObjectIdentifier(),
                        table.copy(options),
                        context.getEnrichmentOptions(),
                        context.getConfiguration(),
                        context.getClassLoader(),
                        context.isTemporary()));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        ResolvedCatalogTable table = context.getCatalogTable();
        OnlyRehearsed.stopAt(table);
        return FactoryUtil.createDynamicTableSink(
                catalogsOwn.apply(context).orElse(null) instanceof DynamicTableSinkFactory own ? own : null,
                context.getObjectIdentifier(),
                table.copy(connectors.forWriting(context.getObjectIdentifier(), table.getOptions())),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }

    @Override
    public Set<String> listFunctions(boolean includeHidden) {
        Set<String> names = new HashSet<>(TRANSLATED_FUNCTIONS.listFunctions(includeHidden));
        if (includeHidden) {
            names.addAll(List.of(BatchSql.ROW_TEXT, BatchSql.DIFFERING_CELLS));
        }
        return names;
    }

    @Override
    public Optional<FunctionDefinition> getFunctionDefinition(String name) {
        return switch (name) {
            case BatchSql.ROW_TEXT -> Optional.of(new RowText());
            case BatchSql.DIFFERING_CELLS -> Optional.of(new DifferingCells());
            default -> TRANSLATED_FUNCTIONS.getFunctionDefinition(name);
        };
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public String factoryIdentifier() {
        return "skep";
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
