package dev.skep.mysqlcdc.schema;

import dev.skep.mysqlcdc.schema.LoggedStatement.RowChange;
import java.util.ArrayList;
import java.util.List;

/** Finds a statement's kind, and the tables that it is about. */
final class LoggedStatementParser {
    private final DdlTokens tokens;

    LoggedStatementParser(DdlTokens tokens) {
        this.tokens = tokens;
    }

    LoggedStatement parse() {
        if (tokens.accept("CREATE")) {
            return create();
        }
        if (tokens.accept("DROP")) {
            return drop();
        }
        if (tokens.accept("ALTER")) {
            tokens.acceptAny("ONLINE", "IGNORE");
            return tokens.accept("TABLE") ? alter() : new LoggedStatement.Other();
        }
        if (tokens.accept("TRUNCATE")) {
            tokens.accept("TABLE");
            return new LoggedStatement.Truncate(List.of(tokens.table()));
        }
        if (tokens.accept("RENAME") && tokens.acceptAny("TABLE", "TABLES")) {
            List<MysqlTableName> names = new ArrayList<>();
            do {
                names.add(tokens.table());
            } while (tokens.acceptAny("TO", ","));
            return new LoggedStatement.Rename(names);
        }
        return write();
    }

    private LoggedStatement create() {
        if (tokens.accept("TABLE")) {
            boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
            return new LoggedStatement.CreateTable(tokens.table(), ifNotExists, tokens.rest());
        }
        boolean unique = tokens.accept("UNIQUE");
        if (tokens.accept("INDEX")) {
            String index = tokens.name();
            tokens.skipPast("ON");
            return new LoggedStatement.AlterTable(
                    tokens.table(),
                    List.of(),
                    RowChange.NONE,
                    tokens.session(),
                    editor -> editor.addKey(index, unique, tokens.rest()));
        }
        return new LoggedStatement.Other();
    }

    private LoggedStatement drop() {
        if (tokens.acceptAny("TABLE", "TABLES")) {
            tokens.accept("IF", "EXISTS");
            return new LoggedStatement.DropTables(
                    tokens.items().stream().map(DdlTokens::table).toList());
        }
        if (tokens.acceptAny("DATABASE", "SCHEMA")) {
            tokens.accept("IF", "EXISTS");
            return new LoggedStatement.DropDatabase(
                    MysqlTableName.of(tokens.name(), "", tokens.session().anyCase())
                            .database());
        }
        if (tokens.accept("INDEX")) {
            String clause = "DROP INDEX " + MysqlTableName.quote(tokens.name());
            tokens.accept("ON");
            return new LoggedStatement.AlterTable(
                    tokens.table(),
                    List.of(),
                    RowChange.NONE,
                    tokens.session(),
                    editor -> editor.alter(new DdlTokens(clause, tokens.session())));
        }
        return new LoggedStatement.Other();
    }

    private LoggedStatement alter() {
        MysqlTableName name = tokens.table();
        List<DdlTokens> clauses = tokens.items();
        List<MysqlTableName> others = new ArrayList<>();
        RowChange change = RowChange.NONE;
        for (DdlTokens original : clauses) {
            DdlTokens clause = original.rest();
            if (clause.startsWith("DROP", "PARTITION")
                    || clause.startsWith("TRUNCATE", "PARTITION")
                    || redefinesLists(clause.rest())) {
                change = RowChange.DROPS_PARTITION;
            } else if (clause.accept("EXCHANGE", "PARTITION")) {
                clause.skipPast("WITH", "TABLE");
                others.add(clause.table());
                change = RowChange.REPLACES_ROWS;
            } else if (clause.startsWithAny("DISCARD", "IMPORT") || discardsRows(clause.rest())) {
                change = RowChange.REPLACES_ROWS;
            } else if (clause.accept("RENAME") && !clause.startsWithAny("COLUMN", "INDEX", "KEY")) {
                clause.acceptAny("TO", "AS", "=");
                MysqlTableName renamed = clause.table();
                if (!renamed.equals(name)) {
                    others.add(renamed);
                    change = RowChange.REPLACES_ROWS;
                }
            }
        }
        return new LoggedStatement.AlterTable(
                name, others, change, tokens.session(), editor -> clauses.forEach(one -> editor.alter(one.rest())));
    }

    /** REORGANIZE PARTITION deletes the rows whose values are in none of the new lists. It refuses to narrow a range. */
    private static boolean redefinesLists(DdlTokens clause) {
        return clause.skipPast("INTO")
                && clause.startsWith("(")
                && clause.group().stream().anyMatch(partition -> partition.skipPast("VALUES", "IN"));
    }

    private static boolean discardsRows(DdlTokens clause) {
        clause.skipPast("ENGINE");
        clause.accept("=");
        return clause.hasNext() && clause.name().equalsIgnoreCase("BLACKHOLE");
    }

    private LoggedStatement write() {
        if (tokens.acceptAny("INSERT", "REPLACE")) {
            while (tokens.startsWithAny("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO")) {
                tokens.skip();
            }
            return new LoggedStatement.Write(List.of(tokens.table()));
        }
        if (tokens.accept("LOAD") && tokens.skipPast("INTO", "TABLE")) {
            return new LoggedStatement.Write(List.of(tokens.table()));
        }
        if (tokens.acceptAny("UPDATE", "DELETE", "WITH")) {
            List<MysqlTableName> names = new ArrayList<>();
            int depth = 0;
            while (tokens.hasNext() && (depth > 0 || !tokens.startsWithAny("SET", "WHERE"))) {
                if (tokens.startsWithName()) {
                    names.add(tokens.table());
                } else {
                    Lexer.Token token = tokens.next();
                    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
                }
            }
            return new LoggedStatement.Write(names);
        }
        return tokens.acceptAny("SELECT", "DO", "CALL")
                ? new LoggedStatement.Write(List.of())
                : new LoggedStatement.Other();
    }
}
