package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.Functions;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.flink.compat.CatalogObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;

/** Flink's database statements, on the metastore. */
final class DatabaseOperations {
    private static final String LOCATION = "hive.database.location-uri";
    private static final String MANAGED_LOCATION = "hive.database.managed-location-uri";

    private final String catalog;
    private final MetastoreConnection metastore;
    private final Databases databases;

    DatabaseOperations(String catalog, MetastoreConnection metastore) {
        this.catalog = catalog;
        this.metastore = metastore;
        this.databases = new Databases(metastore);
    }

    List<String> names() {
        return databases.names();
    }

    boolean exists(String name) {
        return databases.find(name).isPresent();
    }

    DatabaseDefinition require(String name) throws DatabaseNotExistException {
        return databases.find(name).orElseThrow(() -> new DatabaseNotExistException(catalog, name));
    }

    CatalogDatabase get(String name) throws DatabaseNotExistException {
        DatabaseDefinition database = require(name);
        Map<String, String> properties = new HashMap<>(database.parameters());
        properties.put(LOCATION, database.location());
        return CatalogObjects.database(properties, database.comment());
    }

    void create(String name, CatalogDatabase definition, boolean ignoreIfExists) throws DatabaseAlreadyExistException {
        DatabaseDefinition database = DatabaseDefinition.named(name.toLowerCase(Locale.ROOT));
        database.setComment(definition.getComment());
        define(database, definition);
        if (!databases.create(database) && !ignoreIfExists) {
            throw new DatabaseAlreadyExistException(catalog, name);
        }
    }

    void alter(String name, CatalogDatabase definition, boolean ignoreIfNotExists) throws DatabaseNotExistException {
        if (ignoreIfNotExists && !exists(name)) {
            return;
        }
        DatabaseDefinition database = require(name);
        database.setComment(definition.getComment());
        define(database, definition);
        databases.replace(database);
    }

    private void define(DatabaseDefinition database, CatalogDatabase definition) {
        Map<String, String> parameters = new HashMap<>(definition.getProperties());
        String location = parameters.remove(LOCATION);
        if (location != null) {
            database.setLocation(Locations.absolute(LOCATION, location));
        }
        String managedLocation = parameters.remove(MANAGED_LOCATION);
        if (managedLocation != null) {
            if (metastore.version() != HiveVersion.HIVE_4) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_OPERATION,
                        "the database " + database.name() + " cannot have a MANAGEDLOCATION",
                        "That needs Hive 4. Use LOCATION.");
            }
            database.setManagedLocation(Locations.absolute(MANAGED_LOCATION, managedLocation));
        }
        database.setParameters(parameters);
    }

    void drop(String name, boolean ignoreIfNotExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        if (!exists(name)) {
            if (ignoreIfNotExists) {
                return;
            }
            throw new DatabaseNotExistException(catalog, name);
        }
        if (!cascade
                && !(new Tables(metastore).names(name).isEmpty()
                        && new Functions(metastore).names(name).isEmpty())) {
            throw new DatabaseNotEmptyException(catalog, name);
        }
        if (!databases.drop(name, cascade) && !ignoreIfNotExists) {
            throw new DatabaseNotExistException(catalog, name);
        }
    }
}
