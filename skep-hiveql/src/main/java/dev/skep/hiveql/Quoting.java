package dev.skep.hiveql;

import java.util.HexFormat;

/** Reads and writes both dialects' quoted text. */
public final class Quoting {
    private Quoting() {}

    public static String flinkName(String name) {
        return "`" + withinName(name) + "`";
    }

    public static String flinkString(String value) {
        return "'" + withinString(value, Dialect.FLINK) + "'";
    }

    /** The text as it must be written between backticks. */
    public static String withinName(String text) {
        return text.replace("`", "``");
    }

    /** The text as it must be written inside one of that dialect's strings. */
    public static String withinString(String text, Dialect dialect) {
        return dialect == Dialect.HIVE
                ? text.replace("\\", "\\\\").replace("'", "\\'").replace("\"", "\\\"")
                : text.replace("'", "''");
    }

    /** The content of a quoted name, or of one of Flink's strings. */
    static String undouble(String quoted) {
        String quote = quoted.substring(0, 1);
        return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
    }

    /** The content of one of Hive's strings. */
    static String unescape(String quoted) {
        String text = quoted.substring(1, quoted.length() - 1);
        StringBuilder value = new StringBuilder();
        int i = 0;
        while (i < text.length()) {
            if (text.charAt(i) != '\\') {
                value.append(text.charAt(i++));
            } else if (text.charAt(i + 1) == 'u' && areDigits(text, i + 2, 4, 16)) {
                value.append((char) HexFormat.fromHexDigits(text, i + 2, i + 6));
                i += 6;
            } else if (text.charAt(i + 1) <= '1' && areDigits(text, i + 1, 3, 8)) {
                value.append((char) Integer.parseInt(text, i + 1, i + 4, 8));
                i += 4;
            } else {
                value.append(escaped(text.charAt(i + 1)));
                i += 2;
            }
        }
        return value.toString();
    }

    private static boolean areDigits(String text, int start, int count, int radix) {
        return start + count <= text.length()
                && text.substring(start, start + count)
                        .chars()
                        .allMatch(c -> HexFormat.isHexDigit(c) && HexFormat.fromHexDigit(c) < radix);
    }

    private static String escaped(char c) {
        return switch (c) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            // These two keep their backslash, for LIKE to see.
            case '%', '_' -> "\\" + c;
            default -> String.valueOf(c);
        };
    }
}
