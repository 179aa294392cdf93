package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/**
 * What a statement's keywords say about whose it is. This comes before any parse, since the dialects disagree on where a
 * string ends, and a statement with a mistake must get the complaint of the right parser.
 */
enum DialectDetector {
    /** Not a kind of statement that is translated. */
    OTHER_STATEMENT,
    /** It has a clause that only Flink has. */
    FLINK,
    /** It has a clause or a type that only Hive has. */
    HIVE,
    /** Both languages have such statements, with meanings that differ: LIKE, AS SELECT, TEMPORARY, USE. */
    BY_DIALECT,
    /** Only parts that both languages have. */
    NEITHER;

    private static final Set<Integer> HIVES_LISTINGS =
            Set.of(HiveQlLexer.COMPACTIONS, HiveQlLexer.LOCKS, HiveQlLexer.TRANSACTIONS);
    private static final Set<String> QUERY_STARTS = Set.of("SELECT", "WITH", "(", "VALUES", "TABLE", "FROM");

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

    /**
     * Looks for each dialect's clauses under its own rules for strings.
     *
     * @param tokens those of one statement in the text, with its semicolon or the text's end
     */
    static DialectDetector of(String text, List<Token> tokens) {
        if (ofTokens(tokens) == OTHER_STATEMENT) {
            return OTHER_STATEMENT;
        }
        int start = tokens.get(0).getStartIndex();
        DialectDetector asFlink = ofTokens(Lexing.upToSemicolon(text, start, Dialect.FLINK));
        if (asFlink == FLINK || asFlink == BY_DIALECT) {
            return asFlink;
        }
        return ofTokens(Lexing.upToSemicolon(text, start, Dialect.HIVE)) == HIVE ? HIVE : NEITHER;
    }

    /** Whether Flink might take a statement in which Hive's rules stop at that token. A string such as 'C:\' is complete for Flink alone. */
    static boolean mayBeFlinks(String statement, Token stop) {
        return stop.getType() == HiveQlLexer.STRING_LITERAL
                || FLINK_COLUMN_SYNTAX.contains(stop.getText().toUpperCase(Locale.ROOT))
                || Lexing.upToSemicolon(statement, 0, Dialect.HIVE).stream()
                        .anyMatch(token -> Lexing.unclosed(token).isPresent());
    }

    private static DialectDetector ofTokens(List<Token> tokens) {
        if (type(tokens, 0) == HiveQlLexer.USE) {
            return ofUse(tokens);
        }
        if (type(tokens, 0) == HiveQlLexer.SHOW) {
            return HIVES_LISTINGS.contains(type(tokens, 1)) ? HIVE : OTHER_STATEMENT;
        }
        if (type(tokens, 0) != HiveQlLexer.CREATE) {
            return HiveTableClauses.isHive(tokens) ? HIVE : OTHER_STATEMENT;
        }
        boolean temporary = type(tokens, 1) == HiveQlLexer.TEMPORARY;
        int keyword = temporary ? 2 : 1;
        return switch (type(tokens, keyword)) {
            case HiveQlLexer.EXTERNAL, HiveQlLexer.TRANSACTIONAL, HiveQlLexer.MANAGED, HiveQlLexer.SCHEMA -> HIVE;
            case HiveQlLexer.TABLE, HiveQlLexer.DATABASE -> {
                DialectDetector clauses = ofClauses(tokens, afterName(tokens, keyword + 1));
                yield temporary && clauses == NEITHER ? BY_DIALECT : clauses;
            }
            default -> OTHER_STATEMENT;
        };
    }

    private static DialectDetector ofUse(List<Token> tokens) {
        int second = type(tokens, 1);
        if (second == HiveQlLexer.DATABASE || second == HiveQlLexer.SCHEMA || second == HiveQlLexer.DEFAULT) {
            return HIVE;
        }
        return tokens.size() == 3 ? BY_DIALECT : OTHER_STATEMENT;
    }

    private static int afterName(List<Token> tokens, int start) {
        int i = type(tokens, start) == HiveQlLexer.IF && type(tokens, start + 1) == HiveQlLexer.NOT ? start + 3 : start;
        while (type(tokens, i + 1) == HiveQlLexer.DOT) {
            i += 2;
        }
        return type(tokens, i) == HiveQlLexer.LEFT_PAREN ? i : i + 1;
    }

    /** The first clause that only one language has decides. Failing that, the column list does. */
    private static DialectDetector ofClauses(List<Token> tokens, int start) {
        DialectDetector columns = NEITHER;
        int depth = 0;
        for (int i = start; i < tokens.size(); i++) {
            int type = type(tokens, i);
            if (type == HiveQlLexer.LEFT_PAREN) {
                depth++;
            } else if (type == HiveQlLexer.RIGHT_PAREN) {
                depth--;
            } else if (depth > 0) {
                columns = columns == HIVE ? HIVE : ofColumnPart(tokens, i).orElse(columns);
            } else {
                DialectDetector clause = ofClause(tokens, i);
                if (clause != NEITHER) {
                    return clause;
                }
            }
        }
        return columns;
    }

    private static DialectDetector ofClause(List<Token> tokens, int i) {
        return switch (type(tokens, i)) {
            case HiveQlLexer.STORED,
                    HiveQlLexer.CLUSTERED,
                    HiveQlLexer.SKEWED,
                    HiveQlLexer.ROW,
                    HiveQlLexer.LOCATION,
                    HiveQlLexer.MANAGEDLOCATION,
                    HiveQlLexer.TBLPROPERTIES,
                    HiveQlLexer.DBPROPERTIES -> HIVE;
            case HiveQlLexer.PARTITIONED -> hasTypedColumn(tokens, i + 3) ? HIVE : NEITHER;
            case HiveQlLexer.WITH -> type(tokens, i + 1) == HiveQlLexer.LEFT_PAREN ? FLINK : NEITHER;
            case HiveQlLexer.LIKE -> BY_DIALECT;
            case HiveQlLexer.AS -> QUERY_STARTS.contains(text(tokens, i + 1)) ? BY_DIALECT : NEITHER;
            default -> text(tokens, i).equals("DISTRIBUTED") ? FLINK : NEITHER;
        };
    }

    private static Optional<DialectDetector> ofColumnPart(List<Token> tokens, int i) {
        int next = type(tokens, i + 1);
        return switch (type(tokens, i)) {
            case HiveQlLexer.STRUCT, HiveQlLexer.UNIONTYPE -> Optional.of(HIVE).filter(e -> next == HiveQlLexer.LESS);
            case HiveQlLexer.DISABLE ->
                Optional.of(HIVE).filter(e -> next == HiveQlLexer.NOVALIDATE || next == HiveQlLexer.RELY);
            case HiveQlLexer.TIMESTAMP -> Optional.of(BY_DIALECT).filter(e -> next == HiveQlLexer.LEFT_PAREN);
            case HiveQlLexer.NOT -> Optional.of(BY_DIALECT).filter(e -> next == HiveQlLexer.ENFORCED);
            default ->
                Optional.of(FLINK)
                        .filter(e -> text(tokens, i).equals("WATERMARK")
                                && text(tokens, i + 1).equals("FOR"));
        };
    }

    private static boolean hasTypedColumn(List<Token> tokens, int start) {
        for (int i = start; i + 1 < tokens.size() && type(tokens, i) != HiveQlLexer.RIGHT_PAREN; i++) {
            if (Lexing.isName(tokens.get(i)) && Lexing.isWord(tokens.get(i + 1))) {
                return true;
            }
        }
        return false;
    }

    private static int type(List<Token> tokens, int i) {
        return i < tokens.size() ? tokens.get(i).getType() : Token.EOF;
    }

    private static String text(List<Token> tokens, int i) {
        return i < tokens.size() ? tokens.get(i).getText().toUpperCase(Locale.ROOT) : "";
    }
}
