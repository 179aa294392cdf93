package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import dev.skep.hiveql.grammar.HiveQlParser;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Parses one statement within fixed limits, and stops at its first fault. */
final class Parsing extends HiveQlParser {
    static final int MAX_LENGTH = 1_000_000;
    static final int MAX_TYPE_DEPTH = 32;
    static final int MAX_PARENTHESES = 64;

    /** Of the parse tree. It bounds the stack of every later pass. */
    private static final int MAX_HEIGHT = 600;

    /** For text that is left to Flink, of which only the brackets nest. A translation has more of them than its source. */
    private static final int MAX_HEIGHT_OF_BRACKETS = 1500;

    private final String statement;
    private final CommonTokenStream tokens;
    private final int maxHeight;

    private Parsing(String statement, CommonTokenStream tokens, int maxHeight) {
        super(tokens);
        this.statement = statement;
        this.tokens = tokens;
        this.maxHeight = maxHeight;
        removeErrorListeners();
        addErrorListener(new StopAtFirstError());
    }

    /** For the rules that leave most of the text to Flink. They take time that grows only with the text's length. */
    static Parsing ofFlinkSql(String statement) {
        Parsing parser = new Parsing(statement, tokensOf(statement, Dialect.FLINK), MAX_HEIGHT_OF_BRACKETS);
        // These rules overlap on purpose, and the first that fits wins. A second look would change nothing.
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        return parser;
    }

    static Parsing ofHiveQl(String statement) {
        if (statement.length() > MAX_LENGTH) {
            throw HiveQlException.at(statement, 0, "a Hive statement may have at most " + MAX_LENGTH + " characters");
        }
        CommonTokenStream tokens = tokensOf(statement, Dialect.HIVE);
        // The value of a SET is any text.
        if (tokens.LA(1) != SET) {
            checkDepth(statement, tokens.getTokens());
        }
        return new Parsing(statement, tokens, MAX_HEIGHT);
    }

    private static CommonTokenStream tokensOf(String statement, Dialect dialect) {
        CommonTokenStream tokens = new CommonTokenStream(Lexing.lexer(statement, 0, dialect));
        tokens.fill();
        return tokens;
    }

    /** Goes on from the current token with a rule whose tree later passes will walk. */
    <T extends ParserRuleContext> T read(Function<Parsing, T> rule) {
        T tree = rule.apply(this);
        checkHeight(tree, 0);
        return tree;
    }

    /** All of the statement's, without the comments. */
    List<Token> tokens() {
        return tokens.getTokens().stream()
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL && token.getType() != EOF)
                .filter(token -> token.getType() != UNCLOSED_COMMENT)
                .toList();
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
        super.enterRule(context, state, rule);
        checkHeight(context.depth(), getCurrentToken());
    }

    @Override
    public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
        super.enterRecursionRule(context, state, rule, precedence);
        checkHeight(context.depth(), getCurrentToken());
    }

    /** A row of tests, lateral views or set operators is flat in the grammar, and nested in the typed tree. */
    private void checkHeight(ParserRuleContext context, int above) {
        int height = above
                + 1
                + context.getRuleContexts(TestContext.class).size()
                + context.getRuleContexts(LateralViewContext.class).size()
                + context.getRuleContexts(SetOperatorContext.class).size() / 2;
        checkHeight(height, context.getStart());
        for (ParserRuleContext child : context.getRuleContexts(ParserRuleContext.class)) {
            checkHeight(child, height);
        }
    }

    private void checkHeight(int height, Token where) {
        if (height > maxHeight) {
            throw HiveQlException.at(
                    statement, where.getStartIndex(), "this statement is nested too deeply; move a part into a view");
        }
    }

    /** Before the parser runs, whose lookahead takes ever longer as parentheses nest. */
    private static void checkDepth(String statement, List<Token> tokens) {
        int depth = 0;
        int parentheses = 0;
        int previous = Token.EOF;
        for (Token token : tokens) {
            if (token.getChannel() != Token.DEFAULT_CHANNEL) {
                continue;
            }
            if (token.getType() == HiveQlLexer.GREATER) {
                depth--;
            } else if (token.getType() == HiveQlLexer.LESS
                    && (previous == ARRAY || previous == MAP || previous == STRUCT)) {
                depth++;
            }
            if (depth > MAX_TYPE_DEPTH) {
                throw HiveQlException.at(
                        statement, token.getStartIndex(), "types may be nested at most " + MAX_TYPE_DEPTH + " deep");
            }
            previous = token.getType();
            parentheses += previous == LEFT_PAREN ? 1 : previous == RIGHT_PAREN ? -1 : 0;
            if (parentheses > MAX_PARENTHESES) {
                throw HiveQlException.at(
                        statement,
                        token.getStartIndex(),
                        "parentheses may be nested at most " + MAX_PARENTHESES + " deep");
            }
        }
    }

    @Override
    protected void refuse(Token feature) {
        String message =
                switch (feature.getType()) {
                    case TEMPORARY ->
                        "TEMPORARY Hive tables are not supported; create an ordinary table and drop it afterwards";
                    case SET -> "SET takes a key, = and a value";
                    case HINT -> "UPDATE and MERGE take no hint on their table";
                    case SKEWED -> "SKEWED BY is not supported";
                    case STORED -> "STORED BY is not supported; for Kafka and the like, use a Flink connector";
                    case UNIONTYPE -> "UNIONTYPE is not supported; use a STRUCT";
                    case TIMESTAMP -> "TIMESTAMP WITH LOCAL TIME ZONE is not supported; use TIMESTAMP";
                    case TO -> "an INTERVAL of two units is not supported; add one interval for each unit";
                    case FORMAT -> "CAST with FORMAT is not supported; use date_format or unix_timestamp";
                    case TRANSFORM, MAP, REDUCE ->
                        "TRANSFORM, MAP and REDUCE are not supported; make a function of the script";
                    case QUALIFY -> "QUALIFY is not supported; filter in an outer query";
                    case TABLESAMPLE -> "TABLESAMPLE is not supported; filter with rand() or hash()";
                    case DIRECTORY ->
                        "INSERT into a DIRECTORY is not supported; write to an external table with that location";
                    case IF -> "INSERT with IF NOT EXISTS is not supported";
                    case FOREIGN, REFERENCES -> "FOREIGN KEY constraints are not supported";
                    default -> feature.getText().toUpperCase(Locale.ROOT) + " constraints are not supported";
                };
        throw HiveQlException.at(statement, feature.getStartIndex(), message);
    }

    private final class StopAtFirstError extends BaseErrorListener {
        @Override
        public void syntaxError(
                Recognizer<?, ?> recognizer,
                Object offending,
                int line,
                int column,
                String message,
                @Nullable RecognitionException cause) {
            Token token = (Token) offending;
            throw new SyntaxError(token, expected(cause), Position.START.advance(statement, token.getStartIndex()));
        }

        private IntervalSet expected(@Nullable RecognitionException cause) {
            if (!(cause instanceof NoViableAltException deadEnd) || deadEnd.getDeadEndConfigs() == null) {
                return cause == null ? getExpectedTokens() : cause.getExpectedTokens();
            }
            // The parser has looked ahead, so its own state is some tokens before the fault.
            IntervalSet expected = new IntervalSet();
            for (ATNConfig config : deadEnd.getDeadEndConfigs()) {
                for (Transition transition : config.state.getTransitions()) {
                    expected.addAll(transition.label());
                }
            }
            return expected;
        }
    }
}
