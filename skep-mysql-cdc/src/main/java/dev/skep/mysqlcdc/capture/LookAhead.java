package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.QueryEvent;
import dev.skep.mysqlcdc.binlog.Transaction;
import dev.skep.mysqlcdc.binlog.TransactionReader;
import dev.skep.mysqlcdc.schema.DdlException;
import dev.skep.mysqlcdc.schema.LoggedStatement;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The DDL on some tables between a position and the end of the binlog, which links their past to their present. */
final class LookAhead {
    private final Server server;
    private final Map<MysqlTableName, TableSchema> present = new HashMap<>();
    private final List<LoggedStatement> statements = new ArrayList<>();

    LookAhead(Server server, BinlogPosition from, Collection<MysqlTableName> tables) {
        this.server = server;
        // The schemas come first, so that every statement that they reflect is before the end.
        server.tables(tables::contains).forEach(table -> present.put(table, server.exactSchema(table)));
        try (TransactionReader reader = TransactionReader.statements(server, from, BinlogPosition.end(server))) {
            while (!reader.isFinished()) {
                try (Transaction transaction = reader.next()) {
                    if (transaction != null) {
                        collect(transaction, tables);
                    }
                }
            }
        }
    }

    private void collect(Transaction transaction, Collection<MysqlTableName> tables) {
        for (Transaction.Event event = transaction.next(); event != null; event = transaction.next()) {
            LoggedStatement statement = SchemaTracker.parse(QueryEvent.of(event.raw(), server), transaction);
            if (!(statement instanceof LoggedStatement.Write) && !Collections.disjoint(statement.tables(), tables)) {
                statements.add(statement);
            }
        }
    }

    /** The table's present schema, if its columns were the same at the position. */
    Optional<TableSchema> unchangedSchema(MysqlTableName table) {
        boolean changed = statements.stream()
                .filter(statement -> statement.tables().contains(table))
                .anyMatch(LookAhead::changesColumns);
        return changed ? Optional.empty() : Optional.ofNullable(present.get(table));
    }

    private static boolean changesColumns(LoggedStatement statement) {
        if (statement instanceof LoggedStatement.AlterTable alter) {
            return alter.changesColumns() || alter.tables().size() > 1;
        }
        // This one is logged also when the table is there already. If it was not, it has no rows before it.
        return !(statement instanceof LoggedStatement.Truncate)
                && !(statement instanceof LoggedStatement.CreateTable create && create.ifNotExists());
    }

    /** For each name that a column gets later: the id of that column in the schema, or {@link Layout#NOT_YET}. */
    Map<String, Object> origins(TableSchema schema, List<String> names) {
        Map<String, Object> origins = new HashMap<>();
        List<Object> ids = schema.columns().stream().map(MysqlColumn::id).toList();
        TableSchema later = schema;
        for (LoggedStatement statement : statements) {
            if (statement instanceof LoggedStatement.AlterTable alter
                    && alter.tables().equals(List.of(schema.name()))) {
                try {
                    later = alter.applyTo(later, server.encodingOf(schema.name().database()));
                } catch (DdlException reportedWhenItIsReached) {
                    continue;
                }
            } else if (statement instanceof LoggedStatement.Rename && present.containsKey(schema.name())) {
                later = present.get(schema.name());
            }
            for (String name : names) {
                later.column(name)
                        .ifPresent(column ->
                                origins.putIfAbsent(name, ids.contains(column.id()) ? column.id() : Layout.NOT_YET));
            }
        }
        return origins;
    }
}
