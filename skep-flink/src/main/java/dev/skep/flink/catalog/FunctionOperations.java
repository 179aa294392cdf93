package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Functions;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.PermanentFunction;
import dev.skep.flink.compat.CatalogObjects;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;

/** Flink's function statements, on the metastore. The language is a prefix of the stored class name. */
final class FunctionOperations {
    private static final String SCALA = "flink:scala:";
    private static final String PYTHON = "flink:python:";
    private static final String OLD_JAVA = "flink:";

    private final String catalog;
    private final DatabaseOperations databases;
    private final Functions functions;

    FunctionOperations(String catalog, MetastoreConnection metastore, DatabaseOperations databases) {
        this.catalog = catalog;
        this.databases = databases;
        this.functions = new Functions(metastore);
    }

    List<String> names(String database) throws DatabaseNotExistException {
        return functions.names(databases.require(database).name());
    }

    Optional<PermanentFunction> find(ObjectPath path) {
        return functions.find(lower(path.getDatabaseName()), lower(path.getObjectName()));
    }

    CatalogFunction get(ObjectPath path) throws FunctionNotExistException {
        PermanentFunction function = find(path).orElseThrow(() -> new FunctionNotExistException(catalog, path));
        List<ResourceUri> resources = function.resources().stream()
                .map(resource -> new ResourceUri(ResourceType.valueOf(resource.type()), resource.uri()))
                .toList();
        String stored = function.className();
        if (stored.startsWith(SCALA)) {
            return CatalogObjects.function(stored.substring(SCALA.length()), FunctionLanguage.SCALA, resources);
        }
        if (stored.startsWith(PYTHON)) {
            return CatalogObjects.function(stored.substring(PYTHON.length()), FunctionLanguage.PYTHON, resources);
        }
        String className = stored.startsWith(OLD_JAVA) ? stored.substring(OLD_JAVA.length()) : stored;
        return CatalogObjects.function(className, FunctionLanguage.JAVA, resources);
    }

    void create(ObjectPath path, CatalogFunction definition, boolean ignoreIfExists)
            throws FunctionAlreadyExistException, DatabaseNotExistException {
        String database = databases.require(path.getDatabaseName()).name();
        if (!functions.create(define(database, lower(path.getObjectName()), definition)) && !ignoreIfExists) {
            throw new FunctionAlreadyExistException(catalog, path);
        }
    }

    void alter(ObjectPath path, CatalogFunction definition, boolean ignoreIfNotExists)
            throws FunctionNotExistException {
        boolean replaced = find(path)
                .map(found -> functions.replace(define(found.database(), found.name(), definition)))
                .orElse(false);
        if (!replaced && !ignoreIfNotExists) {
            throw new FunctionNotExistException(catalog, path);
        }
    }

    void drop(ObjectPath path, boolean ignoreIfNotExists) throws FunctionNotExistException {
        if (!functions.drop(lower(path.getDatabaseName()), lower(path.getObjectName())) && !ignoreIfNotExists) {
            throw new FunctionNotExistException(catalog, path);
        }
    }

    private static PermanentFunction define(String database, String name, CatalogFunction definition) {
        if (!definition.getOptions().isEmpty()) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "cannot store the options of the function " + name,
                    "The metastore has no place for them. Leave out WITH, or make the function temporary.");
        }
        String prefix =
                switch (definition.getFunctionLanguage()) {
                    case JAVA -> "";
                    case SCALA -> SCALA;
                    case PYTHON -> PYTHON;
                };
        return new PermanentFunction(
                database,
                name,
                prefix + definition.getClassName(),
                definition.getFunctionResources().stream()
                        .map(resource -> new PermanentFunction.Resource(
                                resource.getResourceType().name(), resource.getUri()))
                        .toList());
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
