package dev.skep.sql.layout;

import java.util.function.IntPredicate;

/** The ways in which Hive escapes a text that it shows. Each keeps it on one line. */
final class Escapes {
    private static final IntPredicate CONTROL = character -> character < ' ';
    private static final IntPredicate BEYOND_ASCII = CONTROL.or(character -> character > 0x7f);

    private Escapes() {}

    /** For a comment, or a table's property. */
    static String readable(String text) {
        return escape(text, "\"\\", CONTROL);
    }

    /** For a property of a SerDe or a partition. */
    static String ascii(String text) {
        return escape(text, "\"\\", BEYOND_ASCII);
    }

    /** As a string of HiveQL, with its quotes. */
    static String literal(String text) {
        return "'" + escape(text, "';\\", CONTROL) + "'";
    }

    /** Likewise, for a property of a SerDe. */
    static String asciiLiteral(String text) {
        return "'" + escape(text, "';\\", BEYOND_ASCII) + "'";
    }

    private static String escape(String text, String marked, IntPredicate byNumber) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(character -> {
            int control = "\b\t\n\f\r".indexOf(character);
            if (control >= 0) {
                escaped.append('\\').append("btnfr".charAt(control));
            } else if (byNumber.test(character)) {
                escaped.append("\\u%04X".formatted(character));
            } else {
                escaped.append(marked.indexOf(character) >= 0 ? "\\" : "").append((char) character);
            }
        });
        return escaped.toString();
    }
}
