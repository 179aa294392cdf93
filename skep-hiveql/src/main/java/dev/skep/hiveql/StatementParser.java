package dev.skep.hiveql;

import dev.skep.hiveql.ParsedStatement.InsertClause;
import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.CreateTable;
import dev.skep.hiveql.tree.Ddl;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Translated;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Reads one statement by the rules of one dialect. All that a {@link ParsedStatement} holds comes from that one parse. */
final class StatementParser {
    /** The statements that Skep takes apart itself in Flink's dialect, and whose mistakes it therefore reports. */
    private static final Set<Integer> OWN_VERBS = Set.of(HiveQlParser.MERGE, HiveQlParser.UPDATE, HiveQlParser.ANALYZE);

    private static final Set<Integer> LISTING_VERBS =
            Set.of(HiveQlParser.SHOW, HiveQlParser.DESC, HiveQlParser.DESCRIBE);

    private final String text;
    private final StatementParts parts;
    private final Parsing parser;
    private final int verb;
    private final List<InsertClause> inserts = new ArrayList<>();
    private final Map<String, String> options = new LinkedHashMap<>();

    private StatementParser(String text, Dialect dialect) {
        this.text = text;
        this.parts = new StatementParts(text, dialect);
        this.parser = dialect == Dialect.HIVE ? Parsing.ofHiveQl(text) : Parsing.ofFlinkSql(text);
        this.verb = parser.getCurrentToken().getType();
    }

    /** Picks the rules for a statement of a script, which may hold the other dialect's DDL. */
    static ParsedStatement parse(String text, Dialect script) {
        DialectDetector signs = DialectDetector.of(text, Lexing.upToSemicolon(text, 0, script));
        if (script == Dialect.HIVE) {
            return parse(text, script, signs == DialectDetector.FLINK ? Dialect.FLINK : Dialect.HIVE);
        }
        return switch (signs) {
            case HIVE -> parse(text, script, Dialect.HIVE);
            case NEITHER -> ddlOfEither(text);
            case FLINK, BY_DIALECT, OTHER_STATEMENT -> flinkSql(text);
        };
    }

    static ParsedStatement parse(String text, Dialect script, Dialect rules) {
        if (script == Dialect.HIVE) {
            return rules == Dialect.HIVE
                    ? new StatementParser(text, Dialect.HIVE).readHiveQl()
                    : flinksDdlInHiveScript(text);
        }
        return rules == Dialect.HIVE ? hivesDdlInFlinkScript(text, true).orElseThrow() : flinkSql(text);
    }

    static ParsedStatement flinkSql(String text) {
        return new StatementParser(text, Dialect.FLINK).readFlinkSql();
    }

    static Optional<ParsedStatement> listing(String text) {
        if (!LISTING_VERBS.contains(firstToken(text))) {
            return Optional.empty();
        }
        StatementParser reader = new StatementParser(text, Dialect.HIVE);
        try {
            Statement listing = new ListingBuilder(text).visit(reader.parser.read(Parsing::listing));
            return Optional.of(reader.parsed(listing, null));
        } catch (SyntaxError anotherStatement) {
            return Optional.empty();
        }
    }

    private static int firstToken(String text) {
        return new CommonTokenStream(Lexing.lexer(text, 0, Dialect.HIVE)).LA(1);
    }

    private static ParsedStatement flinksDdlInHiveScript(String text) {
        ParsedStatement parsed = flinkSql(text);
        if (parsed.statement() instanceof ObjectStatement.CreateTableAs) {
            throw HiveQlException.at(
                    text,
                    0,
                    "a table with Flink's clauses cannot take a query in Hive's dialect; create it, then INSERT");
        }
        return parsed;
    }

    /** DDL with no sign of either dialect is Hive's, unless it turns out to hold one of Flink's types or columns. */
    private static ParsedStatement ddlOfEither(String text) {
        try {
            return hivesDdlInFlinkScript(text, false).orElseGet(() -> flinkSql(text));
        } catch (SyntaxError e) {
            if (DialectDetector.mayBeFlinks(text, e.token())) {
                return flinkSql(text);
            }
            throw e;
        }
    }

    /** @param mayMoveColumns false if it could be Flink's statement, which promises the columns' order */
    private static Optional<ParsedStatement> hivesDdlInFlinkScript(String text, boolean mayMoveColumns) {
        StatementParser reader = new StatementParser(text, Dialect.HIVE);
        HiveQlParser.DdlContext tree = reader.parser.read(Parsing::ddl);
        Ddl ddl = reader.build(tree);
        if (!mayMoveColumns && ddl instanceof CreateTable table && CreateTableTranslator.movesColumns(table)) {
            return Optional.empty();
        }
        return Optional.of(reader.translated(tree, ddl));
    }

    private ParsedStatement readFlinkSql() {
        HiveQlParser.FlinkStatementContext tree;
        try {
            tree = parser.flinkStatement();
        } catch (SyntaxError e) {
            if (OWN_VERBS.contains(verb)) {
                throw e;
            }
            return parsed(new Statement.Other(), null);
        }
        collect(tree);
        return parsed(new StatementBuilder(parts).visit(tree), null);
    }

    private ParsedStatement readHiveQl() {
        HiveQlParser.HiveStatementContext tree = parser.read(Parsing::hiveStatement);
        if (tree.flinkOnly() != null) {
            return flinkSql(text);
        }
        if (tree.sharedStatement() != null) {
            return parsed(new StatementBuilder(parts).visit(tree.sharedStatement()), null);
        }
        collect(tree);
        HiveStatementBuilder statements = new HiveStatementBuilder(parts);
        if (tree.command() != null) {
            return parsed(statements.build(tree.command()), new CommandBuilder(text).visit(tree.command()));
        }
        Ddl ddl = build(tree.ddl());
        if (ddl instanceof CreateTable table && table.query().isPresent()) {
            Query query = new QueryBuilder(new Terminals(text))
                    .query(parser.read(Parsing::wholeQuery).query());
            return parsed(statements.build(tree.ddl()), new Command.CreateAs(table, query));
        }
        return translated(tree.ddl(), ddl);
    }

    /** The parser has stopped at the end of the text, or at the first token of a query. */
    private Ddl build(HiveQlParser.DdlContext tree) {
        return new TreeBuilder(text).build(tree, parser.getCurrentToken());
    }

    private ParsedStatement translated(HiveQlParser.DdlContext tree, Ddl ddl) {
        return parsed(new HiveStatementBuilder(parts).build(tree), new Translated(HiveDdl.translate(text, ddl)));
    }

    private ParsedStatement parsed(Statement statement, @Nullable Command hiveQl) {
        return new ParsedStatement(
                text,
                parts.dialect(),
                parser.tokens().stream()
                        .map(token -> Tokens.of(token, parts.dialect()))
                        .toList(),
                statement,
                inserts,
                verb == HiveQlParser.CREATE ? options : Map.of(),
                Optional.ofNullable(hiveQl));
    }

    private void collect(ParserRuleContext context) {
        if (context instanceof HiveQlParser.InsertClauseContext insert) {
            addInsert(insert, insert.OVERWRITE() != null, insert.TABLE(), parts.path(insert.anyPath()));
        } else if (context instanceof HiveQlParser.DestinationContext insert) {
            addInsert(
                    insert,
                    insert.OVERWRITE() != null,
                    insert.TABLE(),
                    parts.names(insert.qualifiedName().name()));
        } else if (context instanceof HiveQlParser.StringPairContext pair) {
            options.put(parts.value(pair.key), parts.value(pair.value));
        } else if (context instanceof HiveQlParser.PropertyContext pair) {
            options.put(parts.value(pair.key), parts.value(pair.value));
        } else {
            context.getRuleContexts(ParserRuleContext.class).forEach(this::collect);
        }
    }

    private void addInsert(
            ParserRuleContext clause, boolean overwrites, @Nullable TerminalNode keyword, List<String> table) {
        inserts.add(new InsertClause(
                clause.getStart().getStartIndex(),
                overwrites,
                keyword == null
                        ? OptionalInt.empty()
                        : OptionalInt.of(keyword.getSymbol().getStartIndex()),
                table));
    }
}
