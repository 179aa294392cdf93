package dev.skep.mysqlcdc.schema;

import dev.skep.mysqlcdc.schema.Lexer.Kind;
import dev.skep.mysqlcdc.schema.Lexer.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A cursor over a part of a statement. */
final class DdlTokens {
    private final List<Token> tokens;
    private final StatementSettings session;
    private int at;

    DdlTokens(String sql, StatementSettings session) {
        this(Lexer.tokens(sql, session), session);
    }

    private DdlTokens(List<Token> tokens, StatementSettings session) {
        this.tokens = tokens;
        this.session = session;
    }

    StatementSettings session() {
        return session;
    }

    /** A cursor of its own over what is left. */
    DdlTokens rest() {
        return new DdlTokens(tokens.subList(at, tokens.size()), session);
    }

    boolean hasNext() {
        return at < tokens.size();
    }

    boolean startsWith(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (at + i >= tokens.size() || !tokens.get(at + i).is(words[i])) {
                return false;
            }
        }
        return true;
    }

    boolean startsWithAny(String... words) {
        return Arrays.stream(words).anyMatch(this::startsWith);
    }

    boolean startsWithName() {
        return hasNext()
                && (tokens.get(at).kind() == Kind.WORD || tokens.get(at).kind() == Kind.QUOTED_NAME);
    }

    /** Passes the words if they come next, in this order. */
    boolean accept(String... words) {
        boolean found = startsWith(words);
        at += found ? words.length : 0;
        return found;
    }

    boolean acceptAny(String... words) {
        return Arrays.stream(words).anyMatch(this::accept);
    }

    Token next() {
        if (!hasNext()) {
            throw new DdlException("it ends too early");
        }
        return tokens.get(at++);
    }

    String name() {
        return next().text();
    }

    String lowerCase() {
        return name().toLowerCase(Locale.ROOT);
    }

    MysqlTableName table() {
        accept(".");
        String first = name();
        return accept(".")
                ? MysqlTableName.of(first, name(), session.anyCase())
                : MysqlTableName.of(session.database(), first, session.anyCase());
    }

    /** Passes one token, or all that is in the brackets that come next. */
    void skip() {
        int depth = 0;
        do {
            Token token = next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        } while (depth > 0);
    }

    /** Passes everything up to and including the words, outside brackets. */
    boolean skipPast(String... words) {
        while (hasNext()) {
            if (accept(words)) {
                return true;
            }
            skip();
        }
        return false;
    }

    /** Passes the brackets that come next, and returns the comma-separated items in them. */
    List<DdlTokens> group() {
        if (!startsWith("(")) {
            throw new DdlException("a list in brackets is missing");
        }
        int start = at;
        skip();
        return new DdlTokens(tokens.subList(start + 1, at - 1), session).items();
    }

    /** Passes all that is left, and returns its comma-separated items. */
    List<DdlTokens> items() {
        List<DdlTokens> items = new ArrayList<>();
        while (hasNext()) {
            int start = at;
            int end = skipPast(",") ? at - 1 : at;
            items.add(new DdlTokens(tokens.subList(start, end), session));
        }
        return items;
    }
}
