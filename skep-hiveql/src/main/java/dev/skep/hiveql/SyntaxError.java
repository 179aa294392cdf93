package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;

/** A token that the grammar has no place for, described in a user's words. */
final class SyntaxError extends HiveQlException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_SHOWN_LENGTH = 40;
    private static final int MAX_SHOWN_CHOICES = 12;

    /** The grammar knows most of these only to refuse them, or to pass the statement to Flink. */
    private static final IntervalSet NEVER_SUGGESTED = new IntervalSet(
            HiveQlLexer.AS,
            HiveQlLexer.LIKE,
            HiveQlLexer.SKEWED,
            HiveQlLexer.TEMPORARY,
            HiveQlLexer.UNIONTYPE,
            HiveQlLexer.CHECK,
            HiveQlLexer.DEFAULT,
            HiveQlLexer.UNIQUE,
            HiveQlLexer.REFERENCES,
            HiveQlLexer.FOREIGN,
            HiveQlLexer.CATALOG,
            HiveQlLexer.CATALOGS,
            HiveQlLexer.JARS,
            HiveQlLexer.JOBS,
            HiveQlLexer.MATERIALIZED,
            HiveQlLexer.MODULE,
            HiveQlLexer.MODULES);

    private final transient Token token;

    SyntaxError(Token token, IntervalSet expected, Position position) {
        super(describe(token, expected), position.line(), position.column());
        this.token = token;
    }

    Token token() {
        return token;
    }

    private static String describe(Token token, IntervalSet expected) {
        Optional<String> unclosed = Lexing.unclosed(token);
        if (unclosed.isPresent()) {
            return unclosed.get();
        }
        if (token.getTokenIndex() == 0 && Lexing.isWord(token) && expected.contains(HiveQlLexer.EXPLAIN)) {
            return shown(token) + " starts no statement that is supported in Hive's dialect";
        }
        if (expected.contains(HiveQlLexer.TBLPROPERTIES)) {
            if (token.getType() == HiveQlLexer.WITH) {
                return "Flink's WITH cannot follow Hive's clauses; write TBLPROPERTIES";
            }
            if (token.getText().equalsIgnoreCase("DISTRIBUTED")) {
                return "Flink's DISTRIBUTED BY cannot follow Hive's clauses; write CLUSTERED BY";
            }
        }
        return "expected " + choices(expected) + ", but found " + shown(token);
    }

    private static String shown(Token token) {
        if (token.getType() == Token.EOF) {
            return "the end of the statement";
        }
        String text = token.getText().lines().findFirst().orElse("");
        String brief = text.length() > MAX_SHOWN_LENGTH ? text.substring(0, MAX_SHOWN_LENGTH) + "..." : text;
        return token.getType() == HiveQlLexer.STRING_LITERAL ? "the string " + brief : "'" + brief + "'";
    }

    private static String choices(IntervalSet expected) {
        if (expected.contains(HiveQlLexer.TILDE)) {
            return "an expression";
        }
        if (expected.contains(HiveQlLexer.QUOTED_NAME)) {
            return expected.contains(Token.EOF) ? "an alias, a clause or the end of the statement" : "a name";
        }
        if (expected.contains(HiveQlLexer.BIGINT)) {
            return "a Hive type, such as STRING, BIGINT or ARRAY<INT>";
        }
        List<String> names = (expected.size() > 2 ? expected.subtract(NEVER_SUGGESTED) : expected)
                .toList().stream()
                        .sorted(Comparator.comparing((Integer type) -> type == Token.EOF))
                        .map(SyntaxError::nameOf)
                        .limit(MAX_SHOWN_CHOICES)
                        .toList();
        if (names.size() < 2) {
            return names.isEmpty() ? "something else" : names.get(0);
        }
        return String.join(", ", names.subList(0, names.size() - 1)) + " or " + names.get(names.size() - 1);
    }

    private static String nameOf(int type) {
        return switch (type) {
            case Token.EOF -> "the end of the statement";
            case HiveQlLexer.STRING_LITERAL -> "a quoted string";
            case HiveQlLexer.INTEGER_LITERAL -> "a whole number";
            case HiveQlLexer.DECIMAL_LITERAL -> "a decimal number";
            case HiveQlLexer.TIME_UNIT -> "a unit such as DAY";
            case HiveQlLexer.HINT -> "a hint";
            case HiveQlLexer.WORD -> "a format such as ORC";
            default -> {
                String quoted = HiveQlLexer.VOCABULARY.getDisplayName(type);
                yield type < HiveQlLexer.LEFT_PAREN ? Quoting.undouble(quoted) : quoted;
            }
        };
    }
}
