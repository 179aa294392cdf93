package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.Safeguards;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.connector.HiveConnector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.jspecify.annotations.Nullable;

/** Flink's table and view statements, on the metastore. */
final class TableOperations {
    private final String catalog;
    private final MetastoreConnection metastore;
    private final DatabaseOperations databases;
    private final Tables tables;
    private final PasswordFiles passwords;
    private @Nullable ViewTranslator views;

    TableOperations(String catalog, MetastoreConnection metastore, DatabaseOperations databases) {
        this.catalog = catalog;
        this.metastore = metastore;
        this.databases = databases;
        this.tables = new Tables(metastore);
        this.passwords = new PasswordFiles(metastore.settings());
    }

    void translateViewsWith(ViewTranslator translator) {
        views = translator;
    }

    static TableName nameOf(ObjectPath path) {
        return new TableName(path.getDatabaseName(), path.getObjectName());
    }

    List<String> names(String database) throws DatabaseNotExistException {
        return tables.names(databases.require(database).name());
    }

    List<String> viewNames(String database) throws DatabaseNotExistException {
        return tables.viewNames(databases.require(database).name());
    }

    Optional<TableDefinition> find(ObjectPath path) {
        return tables.find(nameOf(path));
    }

    TableDefinition require(ObjectPath path) throws TableNotExistException {
        return find(path).orElseThrow(() -> new TableNotExistException(catalog, path));
    }

    private Optional<TableDefinition> find(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
        return ignoreIfNotExists ? find(path) : Optional.of(require(path));
    }

    CatalogBaseTable get(ObjectPath path) throws TableNotExistException {
        TableDefinition table = require(path);
        if (FlinkTables.isFlinkOnly(table)) {
            return FlinkTables.describe(passwords.fillIn(table));
        }
        return table.isView() ? new HiveView(table, views) : hiveTable(table).describe();
    }

    void create(ObjectPath path, CatalogBaseTable definition, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        TableName name = nameOf(path);
        requireStorable(name, definition);
        String directory = databases.require(name.database()).location();
        if (ignoreIfExists && find(path).isPresent()) {
            return;
        }
        boolean created;
        if (definition instanceof ResolvedCatalogTable table
                && HiveParameters.describeHiveTable(table.getOptions())
                && !HiveConnector.isAlias(table.getOptions())) {
            NewHiveTable hiveTable = new NewHiveTable(name, table);
            created = tables.create(hiveTable.table(metastore.version()), hiveTable.constraints());
        } else {
            TableDefinition table = passwords.moveOut(FlinkTables.create(name, definition), Map.of(), directory);
            created = tables.create(table, Constraints.NONE);
            if (!created) {
                passwords.deleteUnused(table.parameters(), Map.of());
            }
        }
        if (!created && !ignoreIfExists) {
            throw new TableAlreadyExistException(catalog, path);
        }
    }

    void alter(ObjectPath path, CatalogBaseTable definition, boolean ignoreIfNotExists) throws TableNotExistException {
        TableName name = nameOf(path);
        requireStorable(name, definition);
        try (DdlLock lock = DdlLock.toAlter(metastore, name)) {
            find(path, ignoreIfNotExists).ifPresent(table -> {
                Map<String, String> before = Map.copyOf(table.parameters());
                TableDefinition changed = altered(name, table, definition);
                replace(name, changed);
                passwords.deleteUnused(before, changed.parameters());
            });
        }
    }

    /** Changes of a Hive table's columns are known only from the list, since a definition does not tell a rename from a drop. */
    void alter(ObjectPath path, CatalogBaseTable definition, List<TableChange> changes, boolean ignoreIfNotExists)
            throws TableNotExistException {
        try (DdlLock lock = DdlLock.toAlter(metastore, nameOf(path))) {
            Optional<TableDefinition> table =
                    find(path).filter(found -> !FlinkTables.isFlinkOnly(found) && !found.isView());
            if (table.isPresent()
                    && !changes.isEmpty()
                    && changes.stream()
                            .allMatch(change -> new ColumnChanges(table.get()).apply(change, metastore.version()))) {
                replace(nameOf(path), table.get());
                return;
            }
        }
        alter(path, definition, ignoreIfNotExists);
    }

    void changeParameters(ObjectPath path, Consumer<Map<String, String>> change, boolean ignoreIfNotExists)
            throws TableNotExistException {
        try (DdlLock lock = DdlLock.toAlter(metastore, nameOf(path))) {
            find(path, ignoreIfNotExists).ifPresent(table -> {
                change.accept(table.parameters());
                tables.replace(nameOf(path), table);
            });
        }
    }

    private TableDefinition altered(TableName name, TableDefinition table, CatalogBaseTable definition) {
        boolean flinkOnly = FlinkTables.isFlinkOnly(table);
        if (definition instanceof ResolvedCatalogTable changed && !table.isView()) {
            if (!flinkOnly) {
                return hiveTable(table).alteredTo(changed, metastore.version());
            }
            if (HiveParameters.HIVE.equalsIgnoreCase(changed.getOptions().get(HiveParameters.CONNECTOR))
                    && !HiveConnector.isAlias(changed.getOptions())) {
                throw cannotAlter(name, "A Flink-only table cannot become a Hive table.");
            }
            return passwords.moveOut(FlinkTables.redefine(table, definition), table.parameters(), directoryOf(name));
        }
        if (definition instanceof ResolvedCatalogView && table.isView()) {
            if (!flinkOnly) {
                throw cannotAlter(name, "Hive made this view, and could not read it in Flink SQL.");
            }
            return FlinkTables.redefine(table, definition);
        }
        throw cannotAlter(name, "A table cannot become a view, nor a view a table.");
    }

    private String directoryOf(TableName table) {
        return new Databases(metastore).find(table.database()).orElseThrow().location();
    }

    void rename(ObjectPath path, String newName, boolean ignoreIfNotExists)
            throws TableNotExistException, TableAlreadyExistException {
        try (DdlLock lock = DdlLock.toRemove(metastore, nameOf(path))) {
            Optional<TableDefinition> table = find(path, ignoreIfNotExists);
            if (table.isPresent()) {
                ObjectPath target = new ObjectPath(path.getDatabaseName(), newName);
                if (find(target).isPresent()) {
                    throw new TableAlreadyExistException(catalog, target);
                }
                table.get().setName(nameOf(target));
                replace(nameOf(path), table.get());
            }
        }
    }

    void drop(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
        try (DdlLock lock = DdlLock.toRemove(metastore, nameOf(path))) {
            Optional<TableDefinition> table = find(path, ignoreIfNotExists);
            table.ifPresent(found -> Safeguards.checkDrop(metastore, found));
            if (table.isPresent()
                    && !tables.drop(nameOf(path), !FlinkTables.isFlinkOnly(table.get()))
                    && !ignoreIfNotExists) {
                throw new TableNotExistException(catalog, path);
            }
            table.ifPresent(dropped -> passwords.deleteUnused(dropped.parameters(), Map.of()));
        }
    }

    private void replace(TableName name, TableDefinition changed) {
        Safeguards.checkAlter(metastore, name, changed);
        tables.replace(name, changed);
    }

    private StoredHiveTable hiveTable(TableDefinition table) {
        return new StoredHiveTable(table, Constraints.read(metastore, table));
    }

    private static void requireStorable(TableName name, CatalogBaseTable definition) {
        if (definition.getTableKind() == CatalogBaseTable.TableKind.MATERIALIZED_TABLE) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot store the materialized table " + name,
                    "Skep's own commands create one, and keep it current.");
        }
        if (!(definition instanceof ResolvedCatalogBaseTable<?>)) {
            throw new SkepException(ErrorCode.INVALID_TABLE, "cannot store the unresolved definition of " + name)
                    .withAdvice(
                            "Go through a TableEnvironment, or pass a ResolvedCatalogTable or ResolvedCatalogView.");
        }
    }

    private static SkepException cannotAlter(TableName name, String reason) {
        return new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "cannot alter " + name, reason)
                .withAdvice("Drop it and create it again.");
    }
}
