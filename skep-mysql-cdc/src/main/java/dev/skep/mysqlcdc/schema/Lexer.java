package dev.skep.mysqlcdc.schema;

import java.util.ArrayList;
import java.util.List;

/** Cuts a statement that MySQL has accepted into tokens. It never fails. */
final class Lexer {
    enum Kind {
        /** A keyword, a bare name or a number. */
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL
    }

    record Token(Kind kind, String text) {
        boolean is(String word) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
        }
    }

    private final String sql;
    private final StatementSettings session;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private boolean inVersionComment;

    private Lexer(String sql, StatementSettings session) {
        this.sql = sql;
        this.session = session;
    }

    static List<Token> tokens(String sql, StatementSettings session) {
        Lexer lexer = new Lexer(sql, session);
        while (lexer.at < sql.length()) {
            lexer.step();
        }
        return lexer.tokens;
    }

    private void step() {
        char first = sql.charAt(at);
        if (first <= ' ' || first == ';') {
            at++;
        } else if (sql.startsWith("/*!", at)) {
            // The server has run this comment. It logs one that is for a later version without the exclamation mark.
            at += 3;
            inVersionComment = true;
            while (at < sql.length() && Character.isDigit(sql.charAt(at))) {
                at++;
            }
        } else if (inVersionComment && sql.startsWith("*/", at)) {
            at += 2;
            inVersionComment = false;
        } else if (sql.startsWith("/*", at)) {
            at += 2;
            skipPast("*/");
        } else if (first == '#'
                || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
            skipPast("\n");
        } else if (first == '`' || (first == '"' && session.ansiQuotes())) {
            tokens.add(new Token(Kind.QUOTED_NAME, quoted(first, false)));
        } else if (first == '\'' || first == '"') {
            tokens.add(new Token(Kind.STRING, quoted(first, session.backslashEscapes())));
        } else if (isInWord(first)) {
            int start = at;
            while (at < sql.length() && isInWord(sql.charAt(at))) {
                at++;
            }
            tokens.add(new Token(Kind.WORD, sql.substring(start, at)));
        } else {
            tokens.add(new Token(Kind.SYMBOL, String.valueOf(first)));
            at++;
        }
    }

    private static boolean isInWord(char letter) {
        return letter >= 0x80 || letter == '_' || letter == '$' || Character.isLetterOrDigit(letter);
    }

    private void skipPast(String end) {
        int found = sql.indexOf(end, at);
        at = found < 0 ? sql.length() : found + end.length();
    }

    private String quoted(char quote, boolean escapes) {
        StringBuilder text = new StringBuilder();
        at++;
        while (at < sql.length()) {
            char letter = sql.charAt(at++);
            if (letter == '\\' && escapes && at < sql.length()) {
                text.append(unescape(sql.charAt(at++)));
            } else if (letter != quote) {
                text.append(letter);
            } else if (at < sql.length() && sql.charAt(at) == quote) {
                text.append(sql.charAt(at++));
            } else {
                break;
            }
        }
        return text.toString();
    }

    private static String unescape(char letter) {
        return switch (letter) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            case '%', '_' -> "\\" + letter;
            default -> String.valueOf(letter);
        };
    }
}
