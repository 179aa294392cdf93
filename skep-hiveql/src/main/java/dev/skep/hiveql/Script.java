package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/** Hands out a script's statements one at a time, since each may change the dialect of the next. */
public final class Script {
    private final String text;
    private Position position = Position.START;
    private boolean lastHadSemicolon;

    public Script(String text) {
        this.text = text.replace("\r\n", "\n");
    }

    /**
     * The next statement, if there is one. The last needs no semicolon.
     *
     * @throws HiveQlException if a string, name or comment in it is never closed
     */
    public Optional<StatementText> next(Dialect dialect) {
        List<Token> tokens = Lexing.upToSemicolon(text, position.offset(), dialect);
        while (tokens.size() == 1 && last(tokens).getType() != Token.EOF) {
            position = position.advance(text, endOf(last(tokens)));
            lastHadSemicolon = true;
            tokens = Lexing.upToSemicolon(text, position.offset(), dialect);
        }
        if (tokens.size() == 1) {
            return Optional.empty();
        }
        Dialect strings = dialectOfStrings(tokens, dialect);
        if (strings != dialect) {
            tokens = Lexing.upToSemicolon(text, position.offset(), strings);
        }
        if (opensStatementSet(tokens)) {
            readToEndOfSet(tokens, dialect);
        }
        Token closing = tokens.get(tokens.size() - 2);
        Optional<String> unclosed = Lexing.unclosed(closing);
        if (unclosed.isPresent()) {
            throw HiveQlException.at(text, closing.getStartIndex(), unclosed.get());
        }
        Position start = position.advance(text, tokens.get(0).getStartIndex());
        position = start.advance(text, endOf(last(tokens)));
        lastHadSemicolon = last(tokens).getType() == HiveQlLexer.SEMICOLON;
        return Optional.of(new StatementText(
                text.substring(start.offset(), endOf(closing)), strings, start.line(), start.column()));
    }

    /** How much of the text has been handed out. */
    public int offset() {
        return position.offset();
    }

    /** Whether the text ends with a statement's semicolon, so that a shell may run it. */
    public static boolean isComplete(String text, Dialect dialect) {
        Script script = new Script(text);
        try {
            Optional<StatementText> statement;
            do {
                statement = script.next(dialect);
            } while (statement.isPresent());
            return script.lastHadSemicolon;
        } catch (HiveQlException unclosed) {
            return false;
        }
    }

    /** The dialects disagree on where a string ends, and either's DDL may be in a script of the other. */
    private Dialect dialectOfStrings(List<Token> tokens, Dialect script) {
        return switch (DialectDetector.of(text, tokens)) {
            case FLINK -> Dialect.FLINK;
            case HIVE -> Dialect.HIVE;
            case NEITHER ->
                script == Dialect.FLINK
                                && hasBackslash(tokens)
                                && isHivesDdl(tokens.get(0).getStartIndex())
                        ? Dialect.HIVE
                        : script;
            case BY_DIALECT, OTHER_STATEMENT -> script;
        };
    }

    /** Without one, both dialects end each statement at the same place. */
    private static boolean hasBackslash(List<Token> tokens) {
        return tokens.stream().anyMatch(token -> token.getText().contains("\\"));
    }

    private boolean isHivesDdl(int start) {
        int end = last(Lexing.upToSemicolon(text, start, Dialect.HIVE)).getStartIndex();
        try {
            Parsing.ofHiveQl(text.substring(start, end)).read(Parsing::ddl);
            return true;
        } catch (HiveQlException notHive) {
            return false;
        }
    }

    private static boolean opensStatementSet(List<Token> tokens) {
        return IntStream.range(2, tokens.size())
                .anyMatch(i -> is(tokens.get(i), "BEGIN")
                        && is(tokens.get(i - 1), "SET")
                        && is(tokens.get(i - 2), "STATEMENT"));
    }

    private void readToEndOfSet(List<Token> tokens, Dialect dialect) {
        boolean ended = is(tokens.get(tokens.size() - 2), "END") && is(tokens.get(tokens.size() - 3), "BEGIN");
        while (!ended && last(tokens).getType() != Token.EOF) {
            List<Token> part = Lexing.upToSemicolon(text, endOf(last(tokens)), dialect);
            tokens.addAll(part);
            ended = is(part.get(0), "END");
        }
    }

    private static boolean is(Token token, String word) {
        return Lexing.isWord(token) && token.getText().equalsIgnoreCase(word);
    }

    private static Token last(List<Token> tokens) {
        return tokens.get(tokens.size() - 1);
    }

    private int endOf(Token token) {
        return token.getType() == Token.EOF ? text.length() : token.getStopIndex() + 1;
    }
}
