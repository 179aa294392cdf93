package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.RowImages;
import dev.skep.mysqlcdc.schema.ForeignKey;
import dev.skep.mysqlcdc.schema.ForeignKey.Action;
import dev.skep.mysqlcdc.schema.LoggedStatement;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.StatementSettings;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The other tables through which a write can change the followed ones, without a row in the binlog. InnoDB does not log
 * what a foreign key's action does. This goes by the server's present definitions.
 */
final class IndirectWrites {
    /** Which changes to a table matter, and the followed table that they reach. */
    private static final class Reach {
        final MysqlTableName followed;
        final Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        boolean deletes;

        Reach(MysqlTableName followed) {
            this.followed = followed;
        }
    }

    private final Server server;
    private final Set<String> databases;
    private final Map<MysqlTableName, Reach> parents = new HashMap<>();
    private final Map<MysqlTableName, Optional<LoggedStatement.CreateTable>> definitions = new HashMap<>();
    private final Map<MysqlTableName, BitSet> referenced = new HashMap<>();
    private final Map<MysqlTableName, Boolean> forwarding = new HashMap<>();

    IndirectWrites(Server server, Subscription subscription, Collection<Layout> layouts) {
        this.server = server;
        this.databases = layouts.stream()
                .map(layout -> layout.schema().name().database())
                .collect(Collectors.toSet());
        if (!subscription.ignores(UnloggedChange.CASCADE)) {
            for (Layout layout : layouts) {
                Reach reach = new Reach(layout.schema().name());
                reach.deletes = true;
                for (int i = 0; i < layout.names().size(); i++) {
                    layout.column(i).ifPresent(column -> reach.columns.add(column.name()));
                }
                findParents(reach.followed, reach);
            }
        }
    }

    private void findParents(MysqlTableName child, Reach reach) {
        for (ForeignKey key :
                definition(child).map(LoggedStatement.CreateTable::foreignKeys).orElse(List.of())) {
            boolean matters = key.columns().stream().anyMatch(reach.columns::contains);
            boolean deletes =
                    key.onDelete() == Action.CASCADE ? reach.deletes : key.onDelete() == Action.SET_NULL && matters;
            boolean updates = key.onUpdate() != Action.NONE && matters;
            if (deletes || updates) {
                Reach parent = parents.computeIfAbsent(key.parent(), table -> new Reach(reach.followed));
                boolean grew = (updates && parent.columns.addAll(key.parentColumns())) || (deletes && !parent.deletes);
                parent.deletes |= deletes;
                if (grew) {
                    findParents(key.parent(), parent);
                }
            }
        }
    }

    private Optional<LoggedStatement.CreateTable> definition(MysqlTableName table) {
        return definitions.computeIfAbsent(
                table,
                name -> server.definitionIfVisible(name)
                        .map(sql -> LoggedStatement.parse(
                                sql, StatementSettings.plain(name.database(), server.ignoresCase())))
                        .filter(LoggedStatement.CreateTable.class::isInstance)
                        .map(LoggedStatement.CreateTable.class::cast));
    }

    boolean isParent(MysqlTableName table) {
        return parents.containsKey(table);
    }

    /** Whether DDL on this table can change what is known here. */
    boolean dependsOn(MysqlTableName table) {
        return definitions.containsKey(table);
    }

    /** Forgets which tables have triggers, as any DDL can change that. */
    void forgetTriggers() {
        forwarding.clear();
    }

    /** Whether a write to this name can go on to a followed table. */
    boolean forwardsWrites(MysqlTableName table) {
        return isParent(table) || forwarding.computeIfAbsent(table, this::hasViewOrTrigger);
    }

    /** One in another database counts if it names a followed database, or if its text is hidden from the user. */
    private boolean hasViewOrTrigger(MysqlTableName table) {
        String database = Server.literal(table.database());
        String name = Server.literal(table.table());
        return server
                .query(
                        "SELECT view_definition FROM information_schema.views WHERE table_schema = " + database
                                + " AND table_name = " + name
                                + " UNION ALL SELECT action_statement FROM information_schema.triggers"
                                + " WHERE event_object_schema = " + database + " AND event_object_table = " + name,
                        row -> Objects.toString(row.getString(1), "").toLowerCase(Locale.ROOT))
                .stream()
                .anyMatch(text -> text.isEmpty()
                        || databases.stream()
                                .anyMatch(own ->
                                        own.equals(table.database()) || text.contains(own.toLowerCase(Locale.ROOT))));
    }

    /** Stops at a parent's row event that sets off a foreign key's action. */
    void check(MysqlTableName table, RowImages rows, BinlogPosition position) {
        Reach reach = parents.get(table);
        if (reach == null || !rows.hasBefore()) {
            return;
        }
        if (rows.hasAfter() ? changesKey(table, reach, rows) : reach.deletes) {
            throw UnloggedChange.CASCADE.error(
                    "a foreign key may have changed rows of MySQL's table " + reach.followed + " after " + position,
                    "A row of " + table + (rows.hasAfter() ? " got a new key" : " was deleted")
                            + ", and the binlog does not list what CASCADE or SET NULL then does.");
        }
    }

    private boolean changesKey(MysqlTableName table, Reach reach, RowImages rows) {
        if (reach.columns.isEmpty()) {
            return false;
        }
        if (definition(table).isEmpty() || rows.hasPartialJson()) {
            return true;
        }
        BitSet columns = referenced.computeIfAbsent(table, name -> {
            TableSchema schema = server.schema(name);
            BitSet places = new BitSet();
            reach.columns.stream().mapToInt(schema::indexOf).filter(i -> i >= 0).forEach(places::set);
            return places;
        });
        while (rows.hasNext()) {
            if (rows.nextChangesAny(columns)) {
                return true;
            }
        }
        return false;
    }
}
