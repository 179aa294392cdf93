package dev.skep.core.metastore;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.FunctionType;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.ResourceType;
import org.apache.hadoop.hive.metastore.api.ResourceUri;
import org.apache.thrift.TException;

/** The metastore's permanent functions. */
public final class Functions {
    private final MetastoreConnection metastore;

    public Functions(MetastoreConnection metastore) {
        this.metastore = metastore;
    }

    public List<String> names(String database) {
        try {
            return metastore.repeatable(client -> client.get_functions(database, "*"));
        } catch (TException e) {
            throw MetastoreConnection.refused("list the functions of " + database, e);
        }
    }

    public Optional<PermanentFunction> find(String database, String name) {
        return read(database, name)
                .map(function -> new PermanentFunction(
                        function.getDbName(),
                        function.getFunctionName(),
                        function.getClassName(),
                        Objects.requireNonNullElse(function.getResourceUris(), List.<ResourceUri>of()).stream()
                                .map(resource -> new PermanentFunction.Resource(
                                        resource.getResourceType().name(), resource.getUri()))
                                .toList()));
    }

    private Optional<Function> read(String database, String name) {
        try {
            return Optional.of(metastore.repeatable(client -> client.get_function(database, name)));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TException e) {
            throw MetastoreConnection.refused("describe the function " + database + "." + name, e);
        }
    }

    /** Creates it, owned by the current user. Returns false if a function of that name exists already. */
    public boolean create(PermanentFunction function) {
        Function owned = new Function();
        owned.setDbName(function.database());
        owned.setFunctionName(function.name());
        owned.setFunctionType(FunctionType.JAVA);
        setCode(owned, function);
        owned.setOwnerName(MetastoreSession.currentUser());
        owned.setOwnerType(PrincipalType.USER);
        try {
            metastore.runOnce(client -> client.create_function(owned));
            return true;
        } catch (AlreadyExistsException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("create the function " + nameOf(function), e);
        }
    }

    /** Replaces its class and resources, and keeps its owner. Returns false if there is no such function. */
    public boolean replace(PermanentFunction function) {
        Optional<Function> stored = read(function.database(), function.name());
        if (stored.isEmpty()) {
            return false;
        }
        setCode(stored.get(), function);
        try {
            metastore.runRepeatable(
                    client -> client.alter_function(function.database(), function.name(), stored.get()));
            return true;
        } catch (TException e) {
            throw MetastoreConnection.refused("alter the function " + nameOf(function), e);
        }
    }

    /** Returns false if there is no such function. */
    public boolean drop(String database, String name) {
        try {
            metastore.runOnce(client -> client.drop_function(database, name));
            return true;
        } catch (NoSuchObjectException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("drop the function " + database + "." + name, e);
        }
    }

    private static void setCode(Function stored, PermanentFunction function) {
        stored.setClassName(function.className());
        stored.setResourceUris(function.resources().stream()
                .map(resource -> new ResourceUri(ResourceType.valueOf(resource.type()), resource.uri()))
                .toList());
    }

    private static String nameOf(PermanentFunction function) {
        return function.database() + "." + function.name();
    }
}
