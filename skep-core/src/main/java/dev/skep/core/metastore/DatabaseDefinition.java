package dev.skep.core.metastore;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.Database;
import org.jspecify.annotations.Nullable;

/** The metastore's record of a database. The fields that this class does not offer go back unchanged. */
public final class DatabaseDefinition {
    private final Database thrift;

    DatabaseDefinition(Database thrift) {
        this.thrift = thrift;
    }

    /** The definition of a database that is yet to be created. */
    public static DatabaseDefinition named(String name) {
        Database thrift = new Database();
        thrift.setName(name);
        return new DatabaseDefinition(thrift);
    }

    Database thrift() {
        return thrift;
    }

    public String name() {
        return thrift.getName();
    }

    public @Nullable String owner() {
        return thrift.getOwnerName();
    }

    /** USER, ROLE or GROUP. */
    public @Nullable String ownerType() {
        return Objects.toString(thrift.getOwnerType(), null);
    }

    public @Nullable String comment() {
        return thrift.getDescription();
    }

    public void setComment(@Nullable String comment) {
        thrift.setDescription(comment);
    }

    /** The metastore gives each database one when it creates it. */
    public String location() {
        return thrift.getLocationUri();
    }

    public void setLocation(String location) {
        thrift.setLocationUri(location);
    }

    /** Where Hive 4 keeps the database's managed tables. */
    public @Nullable String managedLocation() {
        return thrift.getManagedLocationUri();
    }

    public void setManagedLocation(String location) {
        thrift.setManagedLocationUri(location);
    }

    public Map<String, String> parameters() {
        return thrift.isSetParameters() ? Collections.unmodifiableMap(thrift.getParameters()) : Map.of();
    }

    public void setParameters(Map<String, String> parameters) {
        thrift.setParameters(new HashMap<>(parameters));
    }
}
