package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.QueryEvent;
import dev.skep.mysqlcdc.binlog.Transaction;
import dev.skep.mysqlcdc.schema.DdlException;
import dev.skep.mysqlcdc.schema.LoggedStatement;
import dev.skep.mysqlcdc.schema.LoggedStatement.RowChange;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each table's schema in step with the binlog's DDL, and stops at a statement after which the rows delivered so
 * far would differ from the table's. No message quotes a statement, which could hold data.
 */
final class SchemaTracker {
    private final Server server;
    private final Subscription subscription;
    private final Map<MysqlTableName, Layout> layouts = new LinkedHashMap<>();
    private final Map<MysqlTableName, Map<String, Object>> laterNames = new HashMap<>();
    private final Map<MysqlTableName, TableSchema> unreported = new LinkedHashMap<>();
    private final Set<MysqlTableName> approximate;

    SchemaTracker(Server server, Subscription subscription, Start start, Collection<TableSchema> schemas) {
        this.server = server;
        this.subscription = subscription;
        this.approximate = new HashSet<>(start.approximate().keySet());
        approximate.removeAll(start.schemas().keySet());
        for (TableSchema schema : schemas) {
            // Without a snapshot, the rows from before the start were never promised.
            Layout layout = begin(
                    start.chunks().isEmpty() ? schema.map(column -> column.withComplete(true)) : schema,
                    start.position());
            requireComplete(layout, null, "has values from before the job read it");
        }
    }

    static LoggedStatement parse(QueryEvent query, Transaction transaction) {
        try {
            return LoggedStatement.parse(query.sql(), query.session());
        } catch (DdlException e) {
            throw UNSUPPORTED_SOURCE.error(
                    e,
                    "cannot tell which tables the statement after " + transaction.start() + " changes: "
                            + e.getMessage(),
                    START_OVER);
        }
    }

    Collection<Layout> layouts() {
        return layouts.values();
    }

    boolean follows(MysqlTableName table) {
        return layouts.containsKey(table) || (!subscription.snapshotsNewTables() && subscription.includes(table));
    }

    @Nullable
    Layout layout(MysqlTableName table) {
        Layout layout = layouts.get(table);
        return layout == null || layout.schema().isAbsent() ? null : layout;
    }

    /** The schemas that have changed since the last call. */
    List<TableSchema> takeChanged() {
        List<TableSchema> changed = List.copyOf(unreported.values());
        unreported.clear();
        return changed;
    }

    /** Notes a row of the table, and the unwanted columns in which it is the first to have a value. */
    void saw(Layout layout, @Nullable Object[] row) {
        TableSchema schema = layout.schema();
        if (!approximate.isEmpty()) {
            approximate.remove(schema.name());
        }
        for (int i = layout.blank().nextSetBit(0); i >= 0; i = layout.blank().nextSetBit(i + 1)) {
            if (row[i] != null) {
                layout.blank().clear(i);
                Object id = schema.columns().get(i).id();
                put(layouts.getOrDefault(schema.name(), layout)
                        .schema()
                        .map(column -> column.id().equals(id) ? column.withComplete(false) : column));
            }
        }
    }

    private Layout begin(TableSchema schema, BinlogPosition position) {
        List<String> missing = schema.isAbsent()
                ? List.of()
                : subscription.columns(schema).stream()
                        .filter(name -> schema.indexOf(name) < 0)
                        .toList();
        Map<String, Object> later = new HashMap<>();
        if (!missing.isEmpty()) {
            later.putAll(new LookAhead(server, position, Set.of(schema.name())).origins(schema, missing));
        }
        laterNames.put(schema.name(), later);
        return put(schema);
    }

    private Layout put(TableSchema schema) {
        Map<String, Object> later = laterNames.computeIfAbsent(schema.name(), table -> new HashMap<>());
        later.keySet().removeIf(name -> schema.indexOf(name) >= 0);
        Layout layout = Layout.of(schema, subscription, server, later);
        layouts.put(schema.name(), layout);
        unreported.put(schema.name(), schema);
        return layout;
    }

    /** @param matters whether the statement comes after the start of a table's snapshot */
    void apply(LoggedStatement statement, Transaction transaction, Predicate<MysqlTableName> matters) {
        List<MysqlTableName> named = statement instanceof LoggedStatement.DropDatabase drop
                ? layouts.keySet().stream()
                        .filter(table -> table.database().equals(drop.database()))
                        .toList()
                : statement.tables();
        for (MysqlTableName table :
                named.stream().distinct().filter(this::follows).filter(matters).toList()) {
            try {
                apply(statement, table, transaction);
            } catch (DdlException e) {
                if (!approximate.contains(table)) {
                    throw UNSUPPORTED_SOURCE.error(
                            e,
                            "cannot follow the DDL on MySQL's table " + table + " after " + transaction.start() + ": "
                                    + e.getMessage(),
                            START_OVER);
                }
            }
        }
    }

    private void apply(LoggedStatement statement, MysqlTableName table, Transaction transaction) {
        Layout old = layout(table);
        if (statement instanceof LoggedStatement.CreateTable create) {
            create(create, table, old, transaction);
        } else if (statement instanceof LoggedStatement.Rename rename) {
            rename(rename.tables(), table, old, transaction);
        } else if (statement instanceof LoggedStatement.AlterTable alter) {
            alter(alter, table, old, transaction);
        } else if (old != null && statement instanceof LoggedStatement.Truncate) {
            removesRows(UnloggedChange.TRUNCATE, table, "was truncated", transaction);
        } else if (old != null) {
            removesRows(UnloggedChange.DROP_TABLE, table, "was dropped", transaction);
            put(TableSchema.absent(table));
        }
    }

    private void create(
            LoggedStatement.CreateTable create, MysqlTableName table, @Nullable Layout old, Transaction transaction) {
        if (old != null) {
            if (!create.ifNotExists() && !approximate.contains(table)) {
                throw replaced(table, "was made anew", transaction);
            }
            return;
        }
        Optional<MysqlTableName> like = create.like();
        Layout model = like.map(this::layout).orElse(null);
        TableSchema schema = like.isEmpty()
                ? create.schema(server.encodingOf(table.database()))
                : model != null ? model.schema().named(table) : schemaAfter(transaction, table);
        begin(schema.map(column -> column.withComplete(true)), transaction.end());
    }

    private TableSchema schemaAfter(Transaction transaction, MysqlTableName table) {
        return new LookAhead(server, transaction.end(), Set.of(table))
                .unchangedSchema(table)
                .orElse(TableSchema.absent(table));
    }

    private void rename(
            List<MysqlTableName> pairs, MysqlTableName table, @Nullable Layout old, Transaction transaction) {
        List<MysqlTableName> sources = new ArrayList<>();
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            if (pairs.get(i + 1).equals(table)) {
                sources.add(pairs.get(i));
            }
        }
        if (sources.isEmpty()) {
            if (old != null) {
                removesRows(UnloggedChange.DROP_TABLE, table, "was renamed", transaction);
                put(TableSchema.absent(table));
            }
            return;
        }
        boolean online = old != null
                && sources.get(0)
                        .table()
                        .replaceFirst("^_+(.*)_(gho|new)$", "$1")
                        .equals(table.table())
                && !sources.get(0).table().equals(table.table());
        if (online && !subscription.followsOnlineSchemaChanges()) {
            throw SOURCE_CHANGED.error(
                    "MySQL's table " + table + " was replaced by " + sources.get(0) + " after " + transaction.start(),
                    "If gh-ost or pt-online-schema-change did that, add 'scan.parse.online.schema.changes.enabled' = 'true'"
                            + " and run the job again. Otherwise it must start over.",
                    START_OVER);
        }
        TableSchema copy = online ? schemaAfter(transaction, table) : TableSchema.absent(table);
        if (old == null || copy.isAbsent()) {
            throw replaced(table, "was replaced by " + sources.get(0), transaction);
        }
        change(old, copy.copiedFrom(old.schema()), transaction);
    }

    private void alter(
            LoggedStatement.AlterTable alter, MysqlTableName table, @Nullable Layout old, Transaction transaction) {
        if (alter.rowChange() == RowChange.REPLACES_ROWS) {
            throw replaced(table, "was renamed, or had rows exchanged or discarded,", transaction);
        }
        if (old == null) {
            if (layouts.containsKey(table)) {
                begin(schemaAfter(transaction, table), transaction.end());
            }
            return;
        }
        if (alter.rowChange() == RowChange.DROPS_PARTITION) {
            removesRows(
                    UnloggedChange.DROP_PARTITION,
                    table,
                    "had a partition dropped or truncated, or a LIST partition reorganized,",
                    transaction);
        }
        change(old, alter.applyTo(old.schema(), server.encodingOf(table.database())), transaction);
    }

    private void change(Layout old, TableSchema schema, Transaction transaction) {
        requireComplete(put(schema), old, "got new values from the DDL after " + transaction.start());
    }

    private void requireComplete(Layout layout, @Nullable Layout old, String what) {
        boolean ignored = false;
        for (int i = 0; i < layout.names().size(); i++) {
            MysqlColumn column = layout.column(i).orElse(null);
            int before = old == null ? -1 : old.names().indexOf(layout.names().get(i));
            boolean isAnother = column != null
                    && old != null
                    && before >= 0
                    && old.column(before)
                            .filter(was -> !was.id().equals(column.id()))
                            .isPresent();
            if (column != null && (isAnother || !column.complete())) {
                if (!subscription.ignores(UnloggedChange.COLUMN_VALUES)) {
                    throw UnloggedChange.COLUMN_VALUES.error(
                            "the column " + column.name() + " of MySQL's table "
                                    + layout.schema().name() + " " + what,
                            "The binlog does not hold them, so the rows that the job has written would not get them.");
                }
                ignored = true;
            }
        }
        if (ignored) {
            List<MysqlColumn> columns = layout.schema().columns();
            put(layout.schema()
                    .map(column -> layout.wants(columns.indexOf(column)) ? column.withComplete(true) : column));
        }
    }

    private void removesRows(UnloggedChange change, MysqlTableName table, String what, Transaction transaction) {
        if (!subscription.ignores(change)) {
            throw change.error(
                    "MySQL's table " + table + " " + what + " after " + transaction.start(),
                    "The binlog does not list the rows that went, so the job cannot delete them.");
        }
    }

    private static SourceException replaced(MysqlTableName table, String what, Transaction transaction) {
        return SOURCE_CHANGED.error(
                "MySQL's table " + table + " " + what + " after " + transaction.start(),
                "The binlog does not list the rows that came and went.",
                START_OVER);
    }
}
