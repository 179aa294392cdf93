package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import dev.skep.hiveql.tree.CreateDatabase;
import dev.skep.hiveql.tree.CreateTable;
import dev.skep.hiveql.tree.Ddl;
import dev.skep.hiveql.tree.Show;
import dev.skep.hiveql.tree.Translated;
import dev.skep.hiveql.tree.UseDatabase;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/** Recognizes Hive's DDL among Flink's statements, and rewrites it for Flink. */
public final class HiveDdl {
    /** Where Hive's grammar stops at one of these in a column list, Flink's may go on. */
    private static final Set<String> FLINK_COLUMN_SYNTAX = Set.of(
            "ARRAY",
            "AS",
            "BYTES",
            "CHARACTER",
            "DEC",
            "INTERVAL",
            "METADATA",
            "MULTISET",
            "NOT",
            "NULL",
            "RAW",
            "ROW",
            "STRUCTURED",
            "TIME",
            "TIMESTAMP_LTZ",
            "VARBINARY",
            "VARIANT",
            "VARYING",
            "WITH",
            "WITHOUT",
            "(",
            ")",
            ",",
            ">");

    private HiveDdl() {}

    /**
     * The same statement in Flink SQL, or empty if it is not Hive's DDL and should reach Flink as it is.
     *
     * @throws HiveQlException if it is Hive's DDL, and is malformed or has no translation
     */
    public static Optional<String> toFlinkSql(String statement, Dialect dialect) {
        DialectDetector evidence = evidence(statement, Lexing.upToSemicolon(statement, 0, dialect));
        if (isCertainlyHive(evidence, dialect)) {
            return Optional.of(translate(statement, Parsing.parse(statement), dialect));
        }
        if (evidence != DialectDetector.NEITHER) {
            return Optional.empty();
        }
        try {
            Ddl tree = Parsing.parse(statement);
            // As Flink's statement, this promises a column order that translation would change.
            boolean reorders = tree instanceof CreateTable table && CreateTableTranslator.movesColumns(table);
            return reorders ? Optional.empty() : Optional.of(translate(statement, tree, dialect));
        } catch (SyntaxError e) {
            Token token = e.token();
            if (token.getType() == HiveQlLexer.STRING_LITERAL
                    || FLINK_COLUMN_SYNTAX.contains(token.getText().toUpperCase(Locale.ROOT))
                    || leavesStringOpen(statement)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Whether the statement is DDL in a script of Hive's dialect, where a statement on a table needs no sign of Hive. */
    static boolean isDdl(String statement) {
        List<Token> tokens = Lexing.upToSemicolon(statement, 0, Dialect.HIVE);
        return switch (tokens.get(0).getType()) {
            case HiveQlLexer.TRUNCATE, HiveQlLexer.ANALYZE -> true;
            case HiveQlLexer.ALTER ->
                tokens.get(1).getType() == HiveQlLexer.TABLE
                        && (HiveTableClauses.isHive(tokens)
                                || tokens.stream().noneMatch(token -> token.getType() == HiveQlLexer.RENAME));
            default -> isCertainlyHive(evidence(statement, tokens), Dialect.HIVE);
        };
    }

    /** Whether the statement defines a table or a database with a clause that only Flink has. */
    public static boolean isFlinks(String statement) {
        return evidence(statement, Lexing.upToSemicolon(statement, 0, Dialect.FLINK)) == DialectDetector.FLINK;
    }

    /** Whose rules say where the strings end, in the statement that starts with these tokens. */
    static Dialect dialectOfStrings(String script, List<Token> tokens, Dialect dialect) {
        DialectDetector evidence = evidence(script, tokens);
        if (evidence == DialectDetector.FLINK) {
            return Dialect.FLINK;
        }
        if (isCertainlyHive(evidence, dialect)) {
            return Dialect.HIVE;
        }
        if (evidence != DialectDetector.NEITHER) {
            return dialect;
        }
        int start = tokens.get(0).getStartIndex();
        try {
            Parsing.parse(script.substring(start, endForHive(script, start)));
            return Dialect.HIVE;
        } catch (HiveQlException notHive) {
            return dialect;
        }
    }

    /** Each language's clauses are looked for under its own rules for strings. */
    private static DialectDetector evidence(String text, List<Token> tokens) {
        if (DialectDetector.of(tokens) == DialectDetector.OTHER_STATEMENT) {
            return DialectDetector.OTHER_STATEMENT;
        }
        int start = tokens.get(0).getStartIndex();
        DialectDetector asFlink = DialectDetector.of(Lexing.upToSemicolon(text, start, Dialect.FLINK));
        if (asFlink == DialectDetector.FLINK || asFlink == DialectDetector.BY_DIALECT) {
            return asFlink;
        }
        return DialectDetector.of(Lexing.upToSemicolon(text, start, Dialect.HIVE)) == DialectDetector.HIVE
                ? DialectDetector.HIVE
                : DialectDetector.NEITHER;
    }

    private static boolean isCertainlyHive(DialectDetector evidence, Dialect dialect) {
        return switch (evidence) {
            case HIVE -> true;
            case BY_DIALECT, NEITHER -> dialect == Dialect.HIVE;
            case FLINK, OTHER_STATEMENT -> false;
        };
    }

    /** A string such as 'C:\' is complete for Flink alone. */
    private static boolean leavesStringOpen(String statement) {
        return Lexing.upToSemicolon(statement, 0, Dialect.HIVE).stream()
                .anyMatch(token -> Lexing.unclosed(token).isPresent());
    }

    private static int endForHive(String script, int start) {
        List<Token> tokens = Lexing.upToSemicolon(script, start, Dialect.HIVE);
        return tokens.get(tokens.size() - 1).getStartIndex();
    }

    static String translate(String statement, Ddl tree, Dialect dialect) {
        if (tree instanceof Translated translated) {
            return translated.flinkSql();
        }
        if (tree instanceof CreateTable table) {
            if (dialect == Dialect.HIVE && table.query().isPresent()) {
                throw HiveQlException.at(
                        statement, table.query().get().offset(), "AS SELECT in Hive's dialect needs the catalog");
            }
            return new CreateTableTranslator(statement, table).translate();
        }
        if (tree instanceof CreateDatabase database) {
            Options options = new Options(statement);
            database.location().ifPresent(uri -> options.put("hive.database.location-uri", uri));
            database.managedLocation().ifPresent(uri -> options.put("hive.database.managed-location-uri", uri));
            database.properties().forEach(property -> options.add("", property));
            return FlinkText.create("DATABASE", database.ifNotExists(), database.name())
                    + FlinkText.comment(database.comment())
                    + options.withClause();
        }
        if (tree instanceof Show show) {
            return "CALL sys.show_" + show.subject() + "()";
        }
        return "USE " + FlinkText.path(((UseDatabase) tree).name());
    }
}
