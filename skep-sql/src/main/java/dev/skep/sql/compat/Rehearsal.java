package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.FlinkText;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.script.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.AlterTableChangeOperation;
import org.apache.flink.table.operations.ddl.AlterTableRenameOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateDatabaseOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropDatabaseOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.ddl.DropViewOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;
import org.apache.flink.util.ExceptionUtils;

/**
 * Checks statements without changing anything that outlasts the session. What a script would create becomes a
 * temporary table, which hides any real one from its later statements.
 */
final class Rehearsal {
    private final CatalogManager catalogs;
    private final FunctionCatalog functions;
    private final UserFunctions userFunctions;
    private final Set<List<String>> emptied = new HashSet<>();
    private final Set<ObjectIdentifier> dropped = new HashSet<>();
    private final Set<List<String>> databases = new HashSet<>();

    Rehearsal(CatalogManager catalogs, FunctionCatalog functions, UserFunctions userFunctions) {
        this.userFunctions = userFunctions;
        this.catalogs = catalogs;
        this.functions = functions;
    }

    boolean hasDatabase(String catalog, String database) {
        return databases.contains(List.of(catalog, database));
    }

    boolean isDropped(String catalog, ObjectPath table) {
        return emptied.contains(List.of(catalog, table.getDatabaseName()))
                || dropped.contains(ObjectIdentifier.of(catalog, table.getDatabaseName(), table.getObjectName()));
    }

    void check(TableEnvironmentImpl planner, Step step) {
        try {
            Optional<Call.TableAction> action = step.tableAction();
            if (action.isPresent()) {
                alter(action.get());
                return;
            }
            if (step.statement() instanceof MaterializedStatement materialized) {
                define(planner, materialized);
                return;
            }
            if (changesRehearsedTable(planner, step.statement())) {
                return;
            }
            Optional<RowChanges> changes = RowChanges.of(planner, step.statement());
            if (changes.isPresent()) {
                try (RowChanges open = changes.get()) {
                    planner.explainInternal(List.of(open.toInsert()));
                }
            } else {
                plan(planner, step.sql());
            }
        } catch (RuntimeException e) {
            if (ExceptionUtils.findThrowable(e, OnlyRehearsed.class).isEmpty()) {
                throw e;
            }
        }
    }

    private void define(TableEnvironmentImpl planner, MaterializedStatement statement) {
        if (statement instanceof MaterializedStatement.CreateMaterialized given
                && planner.getParser().parse(given.flinkSql()).get(0)
                        instanceof CreateMaterializedTableOperation create) {
            create(
                    create.getTableIdentifier(),
                    create.getCatalogMaterializedTable().getUnresolvedSchema(),
                    List.of(),
                    given.ifAbsent());
        } else if (statement instanceof MaterializedStatement.DropMaterialized drop) {
            drop(qualify(drop.name()));
        }
    }

    /** Flink would refuse these statements for a temporary table. */
    private boolean changesRehearsedTable(TableEnvironmentImpl planner, Statement statement) {
        if (statement instanceof RowChange change) {
            return change.source() != null && isRehearsed(qualify(change.target()));
        }
        if (!(statement instanceof ObjectStatement.Alter alter)
                || !List.of(ObjectStatement.ObjectKind.TABLE, ObjectStatement.ObjectKind.VIEW)
                        .contains(alter.kind())
                || !isRehearsed(qualify(alter.name()))) {
            return false;
        }
        ObjectIdentifier name = qualify(alter.name());
        alter.newName()
                .ifPresentOrElse(to -> rename(name, qualify(to)), () -> alterStandIn(planner, name, alter.change()));
        return true;
    }

    private boolean isRehearsed(ObjectIdentifier name) {
        return catalogs.getTable(name)
                .filter(table -> table.getTable().getOptions().equals(OnlyRehearsed.OPTIONS))
                .isPresent();
    }

    private ObjectIdentifier qualify(List<String> name) {
        return catalogs.qualifyIdentifier(UnresolvedIdentifier.of(name));
    }

    /** Flink works out the changed table for a copy in a catalog of its own, where it is not temporary. */
    @SuppressWarnings("deprecation") // Its successor takes a descriptor.
    private void alterStandIn(TableEnvironmentImpl planner, ObjectIdentifier name, String change) {
        ObjectIdentifier copy = ObjectIdentifier.of("skep$rehearsal", name.getDatabaseName(), name.getObjectName());
        catalogs.registerCatalog(
                copy.getCatalogName(), new GenericInMemoryCatalog(copy.getCatalogName(), copy.getDatabaseName()));
        try {
            catalogs.createTable(catalogs.getTableOrError(name).getTable(), copy, false);
            if (planner.getParser()
                            .parse("ALTER TABLE " + copy.asSerializableString() + " " + change)
                            .get(0)
                    instanceof AlterTableChangeOperation alter) {
                follow(name, alter);
            }
        } finally {
            catalogs.unregisterCatalog(copy.getCatalogName(), true);
        }
    }

    /** A table stays the real one for as long as its columns do, since only then can statements on it be planned. */
    private void follow(ObjectIdentifier name, AlterTableChangeOperation alter) {
        if (alter.getTableChanges().stream()
                .allMatch(change ->
                        change instanceof TableChange.SetOption || change instanceof TableChange.ResetOption)) {
            return;
        }
        CatalogTable changed = alter.getNewTable();
        drop(name);
        create(name, changed.getUnresolvedSchema(), changed.getPartitionKeys(), false);
    }

    private void rename(ObjectIdentifier from, ObjectIdentifier to) {
        CatalogTable table = catalogs.getTableOrError(from).getTable();
        drop(from);
        create(to, table.getUnresolvedSchema(), table.getPartitionKeys(), false);
    }

    private void plan(TableEnvironmentImpl planner, String sql) {
        Operation operation = planner.getParser().parse(sql).get(0);
        if (operation instanceof QueryOperation || operation instanceof SinkModifyOperation) {
            planner.explainInternal(
                    List.of(operation instanceof ModifyOperation write ? KeyedTargets.declare(write) : operation));
        } else if (operation instanceof StatementSetOperation set) {
            planner.explainInternal(set.getOperations().stream()
                    .<Operation>map(KeyedTargets::declare)
                    .toList());
        } else if (operation instanceof CreateTableASOperation create) {
            create(create.getCreateTableOperation());
            planner.explainInternal(List.of(create.getChild()));
        } else if (operation instanceof ReplaceTableAsOperation replace) {
            ObjectIdentifier name = replace.getCreateTableOperation().getTableIdentifier();
            if (!replace.isCreateOrReplace()) {
                catalogs.getTableOrError(name);
            }
            drop(name);
            create(replace.getCreateTableOperation());
            planner.explainInternal(List.of(replace.getChild()));
        } else if (operation instanceof AlterTableChangeOperation alter) {
            follow(alter.getTableIdentifier(), alter);
        } else if (operation instanceof CreateTableOperation create) {
            create(create);
        } else if (operation instanceof CreateViewOperation view) {
            create(
                    view.getViewIdentifier(),
                    view.getCatalogView().getUnresolvedSchema(),
                    List.of(),
                    view.isIgnoreIfExists());
        } else if (operation instanceof DropTableOperation drop) {
            drop(drop.getTableIdentifier());
        } else if (operation instanceof DropViewOperation drop) {
            drop(drop.getViewIdentifier());
        } else if (operation instanceof AlterTableRenameOperation rename) {
            rename(rename.getTableIdentifier(), rename.getNewTableIdentifier());
        } else if (operation instanceof CreateDatabaseOperation create) {
            databases.add(List.of(create.getCatalogName(), create.getDatabaseName()));
        } else if (operation instanceof DropDatabaseOperation drop) {
            emptied.add(List.of(drop.getCatalogName(), drop.getDatabaseName()));
        } else if (operation instanceof CreateCatalogFunctionOperation create && !userFunctions.registers(create)) {
            functions.registerTemporaryCatalogFunction(
                    UnresolvedIdentifier.of(create.getFunctionIdentifier()), create.getCatalogFunction(), true);
        }
    }

    private void create(CreateTableOperation create) {
        ResolvedCatalogTable table = create.getCatalogTable();
        if (!table.getOptions().getOrDefault("connector", "hive").equalsIgnoreCase("hive")) {
            create(
                    create.getTableIdentifier(),
                    table.getUnresolvedSchema(),
                    table.getPartitionKeys(),
                    create.isIgnoreIfExists());
            return;
        }
        // Hive's names are in lower case, and its partition keys come last.
        Schema.Builder schema = Schema.newBuilder();
        table.getResolvedSchema().getColumns().stream()
                .sorted(Comparator.comparingInt(
                        column -> table.getPartitionKeys().indexOf(column.getName())))
                .forEach(column -> schema.column(column.getName().toLowerCase(Locale.ROOT), column.getDataType()));
        table.getResolvedSchema().getPrimaryKey().ifPresent(key -> schema.primaryKey(lowerCase(key.getColumns())));
        create(
                create.getTableIdentifier(),
                schema.build(),
                lowerCase(table.getPartitionKeys()),
                create.isIgnoreIfExists());
    }

    private static List<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }

    private void create(ObjectIdentifier name, Schema schema, List<String> partitionKeys, boolean ifAbsent) {
        if (catalogs.getTable(name).isEmpty()) {
            catalogs.createTemporaryTable(
                    CatalogTable.newBuilder()
                            .schema(schema)
                            .partitionKeys(partitionKeys)
                            .options(OnlyRehearsed.OPTIONS)
                            .build(),
                    name,
                    false);
        } else if (!ifAbsent) {
            throw new SkepException(ErrorCode.INVALID_TABLE, name.toObjectPath() + " already exists");
        }
    }

    private void drop(ObjectIdentifier name) {
        catalogs.dropTemporaryTable(name, true);
        dropped.add(name);
    }

    /** A call of the catalog's procedure for Hive's DDL. Of its actions, those that make a view or change columns are followed. */
    private void alter(Call.TableAction action) {
        ObjectIdentifier name = qualify(action.table());
        List<String> words = action.arguments();
        if (action.action().equals("view")) {
            // What to do if it exists, its two texts, the count of its columns, and those.
            if (words.get(0).equals("REPLACE")) {
                drop(name);
            }
            create(
                    name,
                    Schema.newBuilder()
                            .fromColumns(columns(words.subList(4, 4 + 3 * Integer.parseInt(words.get(3)))))
                            .build(),
                    List.of(),
                    words.get(0).equals("KEEP"));
            return;
        }
        CatalogBaseTable found = catalogs.getTable(name)
                .orElseThrow(
                        () -> new SkepException(ErrorCode.TABLE_NOT_FOUND, "there is no table " + name.toObjectPath()))
                .getTable();
        if (action.action().endsWith(" columns")
                && action.partition().isEmpty()
                && found instanceof CatalogTable table) {
            List<Schema.UnresolvedColumn> all =
                    new ArrayList<>(table.getUnresolvedSchema().getColumns());
            changeColumns(
                    all.subList(0, all.size() - table.getPartitionKeys().size()),
                    action.action(),
                    words.subList(1, words.size()));
            drop(name);
            create(name, Schema.newBuilder().fromColumns(all).build(), table.getPartitionKeys(), false);
        }
    }

    private static void changeColumns(List<Schema.UnresolvedColumn> columns, String action, List<String> words) {
        if (!action.startsWith("change")) {
            if (action.startsWith("replace")) {
                columns.clear();
            }
            columns.addAll(columns(words));
            return;
        }
        // The old name, the new column, and where it goes if it moves.
        int place = indexOf(columns, words.get(0));
        columns.remove(place);
        if (words.size() > 4) {
            place = words.get(4).isEmpty() ? 0 : indexOf(columns, words.get(4)) + 1;
        }
        columns.addAll(place, columns(words.subList(1, 4)));
    }

    private static int indexOf(List<Schema.UnresolvedColumn> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new SkepException(ErrorCode.INVALID_SQL, "the table has no column '" + name + "'"));
    }

    /** Each is a name, a type and a comment. */
    private static List<Schema.UnresolvedColumn> columns(List<String> words) {
        Schema.Builder schema = Schema.newBuilder();
        for (int i = 0; i < words.size(); i += 3) {
            schema.column(words.get(i), FlinkText.type(HiveQl.parseType(words.get(i + 1))));
        }
        return schema.build().getColumns();
    }
}
