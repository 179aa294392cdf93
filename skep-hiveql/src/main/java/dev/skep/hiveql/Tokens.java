package dev.skep.hiveql;

import dev.skep.hiveql.Token.Kind;
import dev.skep.hiveql.grammar.HiveQlLexer;
import java.util.List;

/** Cuts SQL into tokens, for code that needs to look at a statement without parsing it. */
public final class Tokens {
    private Tokens() {}

    /** Never fails: a string, name or comment that is not closed runs to the end of the text. */
    public static List<Token> of(String sql, Dialect dialect) {
        return Lexing.lexer(sql, 0, dialect).getAllTokens().stream()
                .map(token -> of(token, dialect))
                .toList();
    }

    public static List<Token> withoutComments(String sql, Dialect dialect) {
        return of(sql, dialect).stream()
                .filter(token -> token.kind() != Kind.COMMENT)
                .toList();
    }

    static Token of(org.antlr.v4.runtime.Token token, Dialect dialect) {
        String text = token.getText();
        Kind kind = Lexing.isWord(token) ? Kind.WORD : kindOf(token.getType());
        return new Token(kind, text, token.getStartIndex(), valueOf(token.getType(), text, dialect));
    }

    private static Kind kindOf(int type) {
        return switch (type) {
            case HiveQlLexer.QUOTED_NAME, HiveQlLexer.UNCLOSED_NAME -> Kind.QUOTED_NAME;
            case HiveQlLexer.STRING_LITERAL, HiveQlLexer.UNCLOSED_STRING -> Kind.STRING;
            case HiveQlLexer.INTEGER_LITERAL, HiveQlLexer.DECIMAL_LITERAL -> Kind.NUMBER;
            case HiveQlLexer.LINE_COMMENT, HiveQlLexer.BLOCK_COMMENT, HiveQlLexer.UNCLOSED_COMMENT -> Kind.COMMENT;
            case HiveQlLexer.HINT -> Kind.HINT;
            default -> Kind.SYMBOL;
        };
    }

    private static String valueOf(int type, String text, Dialect dialect) {
        return switch (type) {
            case HiveQlLexer.QUOTED_NAME -> Quoting.undouble(text);
            case HiveQlLexer.STRING_LITERAL ->
                dialect == Dialect.HIVE ? Quoting.unescape(text) : Quoting.undouble(text);
            case HiveQlLexer.UNCLOSED_NAME, HiveQlLexer.UNCLOSED_STRING -> text.substring(1);
            default -> text;
        };
    }
}
