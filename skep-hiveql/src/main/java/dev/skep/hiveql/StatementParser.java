package dev.skep.hiveql;

import dev.skep.hiveql.ParsedStatement.InsertClause;
import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.statement.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;

/** Reads one statement of either dialect into a {@link ParsedStatement}. */
final class StatementParser {
    /** The statements that Skep takes apart itself in Flink's dialect, and whose mistakes it therefore reports. */
    private static final Set<Integer> OWN_VERBS = Set.of(HiveQlParser.MERGE, HiveQlParser.UPDATE, HiveQlParser.ANALYZE);

    private final String text;
    private final Dialect dialect;
    private final StatementParts parts;
    private final List<InsertClause> inserts = new ArrayList<>();
    private final Map<String, String> options = new LinkedHashMap<>();

    StatementParser(String text, Dialect dialect) {
        this.text = text;
        this.dialect = dialect;
        this.parts = new StatementParts(text, dialect);
    }

    ParsedStatement parse() {
        CommonTokenStream stream = new CommonTokenStream(Lexing.lexer(text, 0, dialect));
        stream.fill();
        List<Token> tokens = stream.getTokens().stream()
                .filter(token -> token.getType() != HiveQlParser.EOF)
                .map(token -> Tokens.of(token, dialect))
                .filter(token -> token.kind() != Token.Kind.COMMENT)
                .toList();
        int verb = stream.LA(1);
        ParserRuleContext tree;
        try {
            tree = Parsing.anyStatement(text, stream, dialect);
        } catch (SyntaxError e) {
            if (OWN_VERBS.contains(verb)) {
                throw e;
            }
            return new ParsedStatement(text, tokens, new Statement.Other(), List.of(), Map.of(), false);
        }
        collect(tree);
        StatementBuilder builder = new StatementBuilder(parts);
        Statement statement = builder.visit(tree);
        return new ParsedStatement(
                text,
                tokens,
                statement,
                inserts,
                verb == HiveQlParser.CREATE ? options : Map.of(),
                builder.isOnlyInFlink());
    }

    private void collect(ParserRuleContext context) {
        if (context instanceof HiveQlParser.InsertClauseContext insert) {
            inserts.add(new InsertClause(
                    insert.getStart().getStartIndex(),
                    insert.OVERWRITE() != null,
                    insert.TABLE() == null
                            ? OptionalInt.empty()
                            : OptionalInt.of(insert.TABLE().getSymbol().getStartIndex()),
                    parts.path(insert.anyPath())));
        } else if (context instanceof HiveQlParser.StringPairContext pair) {
            options.put(parts.value(pair.key), parts.value(pair.value));
        } else {
            context.getRuleContexts(ParserRuleContext.class).forEach(this::collect);
        }
    }
}
