package dev.skep.sql.compat;

import static dev.skep.sql.engine.SqlEngine.HIVE_CATALOG;

import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.ingest.Connectors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.gateway.service.context.SessionContext;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.jspecify.annotations.Nullable;

/** Registers a session's catalogs, so that their tables get Skep's connectors and the Hive dialect. */
final class SessionCatalogs {
    private final SessionContext session;
    private final CatalogManager catalogs;
    private final String inMemoryCatalog;
    private final Connectors connectors;
    private final HiveDialect hiveDialect;
    private final Rehearsal rehearsal;
    private final UserFunctions userFunctions;
    private final Map<String, MetastoreCatalog> metastores = new HashMap<>();
    private boolean hiveIsBuiltIn;
    private @Nullable Map<String, String> replacedHive;
    private @Nullable MetastoreCatalog hive;

    SessionCatalogs(
            SessionContext session,
            Connectors connectors,
            HiveDialect hiveDialect,
            Rehearsal rehearsal,
            UserFunctions userFunctions) {
        this.session = session;
        this.catalogs = session.getSessionState().catalogManager;
        this.inMemoryCatalog = catalogs.getCurrentCatalog();
        this.connectors = connectors;
        this.hiveDialect = hiveDialect;
        this.rehearsal = rehearsal;
        this.userFunctions = userFunctions;
    }

    void useHive(Map<String, String> catalogOptions) {
        register(HIVE_CATALOG, create(HIVE_CATALOG, catalogOptions));
        catalogs.setCurrentCatalog(HIVE_CATALOG);
        hiveIsBuiltIn = true;
    }

    void add(String name, Map<String, String> options) {
        register(name, create(name, options));
    }

    /** Creates a catalog that has secrets, or a table factory, which {@link ConnectorFactory} has to wrap. */
    boolean registersOwnFactory(CreateCatalogOperation operation) {
        String name = operation.getCatalogName();
        boolean replacesBuiltIn = hiveIsBuiltIn && name.equals(HIVE_CATALOG) && !operation.isIgnoreIfExists();
        if (catalogs.listCatalogs().contains(name) && !replacesBuiltIn) {
            return false;
        }
        Catalog catalog = create(name, operation.getProperties());
        if (catalog.getFactory().isEmpty()
                && connectors.withSecrets(operation.getProperties()).equals(operation.getProperties())) {
            return false;
        }
        String current = catalogs.getCurrentCatalog();
        if (replacesBuiltIn) {
            hiveIsBuiltIn = false;
            replacedHive = Map.copyOf(operation.getProperties());
            catalogs.setCurrentCatalog(inMemoryCatalog);
            catalogs.unregisterCatalog(name, false);
        }
        register(name, catalog);
        catalogs.setCurrentCatalog(current);
        return true;
    }

    @SuppressWarnings("deprecation") // Its successor takes a descriptor, and cannot take a wrapped catalog.
    private void register(String name, Catalog catalog) {
        if (catalog instanceof MetastoreCatalog metastore) {
            hiveDialect.serve(name, metastore);
            metastores.put(name, metastore);
            if (name.equals(HIVE_CATALOG)) {
                hive = metastore;
            }
        }
        catalogs.registerCatalog(
                name,
                ConnectorFactory.around(
                        catalog,
                        connectors,
                        table -> rehearsal.isDropped(name, table),
                        database -> rehearsal.hasDatabase(name, database),
                        userFunctions));
    }

    private Catalog create(String name, Map<String, String> options) {
        return FactoryUtil.createCatalog(
                name, connectors.withSecrets(options), session.getSessionConf(), session.getUserClassloader());
    }

    MetastoreConnection metastore() {
        return Objects.requireNonNull(hive).metastore();
    }

    /** Empty unless that is the name of a Hive catalog. */
    Optional<MetastoreConnection> metastoreOf(String catalog) {
        return Optional.ofNullable(metastores.get(catalog)).map(MetastoreCatalog::metastore);
    }

    Optional<Map<String, String>> replacedHive() {
        return Optional.ofNullable(replacedHive);
    }

    List<Object> inMemoryObjects() {
        List<Object> objects = new ArrayList<>();
        try {
            for (String name : catalogs.listCatalogs()) {
                if (catalogs.getCatalogOrError(name) instanceof GenericInMemoryCatalog catalog) {
                    for (String database : catalog.listDatabases()) {
                        objects.add(List.of(name, database, catalog.listFunctions(database)));
                        for (String table : catalog.listTables(database)) {
                            var stored = catalog.getTable(new ObjectPath(database, table));
                            objects.add(List.of(
                                    table,
                                    stored.getOptions(),
                                    stored.getUnresolvedSchema().toString()));
                        }
                    }
                }
            }
        } catch (DatabaseNotExistException | TableNotExistException e) {
            throw new IllegalStateException("An in-memory catalog changed while it was listed", e);
        }
        return objects;
    }
}
