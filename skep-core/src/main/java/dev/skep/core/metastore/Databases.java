package dev.skep.core.metastore;

import dev.skep.core.HiveVersion;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetDatabaseRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.thrift.TException;

/** The metastore's databases. */
public final class Databases {
    private final MetastoreConnection metastore;

    public Databases(MetastoreConnection metastore) {
        this.metastore = metastore;
    }

    public List<String> names() {
        try {
            return metastore.repeatable(client -> client.get_all_databases());
        } catch (TException e) {
            throw MetastoreConnection.refused("list its databases", e);
        }
    }

    public Optional<DatabaseDefinition> find(String name) {
        try {
            if (metastore.version() != HiveVersion.HIVE_4) {
                return Optional.of(new DatabaseDefinition(metastore.repeatable(client -> client.get_database(name))));
            }
            GetDatabaseRequest request = new GetDatabaseRequest();
            request.setName(name);
            request.setCatalogName(metastore.catalog());
            request.setProcessorCapabilities(Tables.CAPABILITIES);
            return Optional.of(
                    new DatabaseDefinition(metastore.repeatable(client -> client.get_database_req(request))));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        } catch (TException e) {
            throw MetastoreConnection.refused("describe the database " + name, e);
        }
    }

    /** Creates it, owned by the current user. Returns false if a database of that name exists already. */
    public boolean create(DatabaseDefinition database) {
        Database owned = database.thrift().deepCopy();
        owned.setOwnerName(MetastoreSession.currentUser());
        owned.setOwnerType(PrincipalType.USER);
        try {
            if (metastore.version() == HiveVersion.HIVE_4 && !owned.isSetManagedLocationUri()) {
                // HiveServer2 records the default, so that it outlives a change of the warehouse's setting.
                String warehouse =
                        metastore.repeatable(client -> client.get_config_value("metastore.warehouse.dir", ""));
                owned.setManagedLocationUri(warehouse + "/" + owned.getName() + ".db");
            }
            metastore.runOnce(client -> client.create_database(owned));
            return true;
        } catch (AlreadyExistsException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("create the database " + database.name(), e);
        }
    }

    public void replace(DatabaseDefinition database) {
        try {
            metastore.runRepeatable(client -> client.alter_database(database.name(), database.thrift()));
        } catch (TException e) {
            throw MetastoreConnection.refused("alter the database " + database.name(), e);
        }
    }

    /** Drops it with its data. Returns false if there is no such database. */
    public boolean drop(String name, boolean cascade) {
        try {
            metastore.runOnce(client -> client.drop_database(name, true, cascade));
            return true;
        } catch (NoSuchObjectException e) {
            return false;
        } catch (TException e) {
            throw MetastoreConnection.refused("drop the database " + name, e);
        }
    }
}
