package dev.skep.flink.data;

import java.util.stream.Collectors;

/** Shows the beginning of a value in a message. */
public final class Excerpts {
    private static final int SHOWN = 60;

    private Excerpts() {}

    public static String quoted(String value) {
        return "'" + of(value, SHOWN) + "'";
    }

    /** The text's beginning, on one line, and with nothing that a terminal would act on. */
    public static String of(String text, int length) {
        String shown = text.codePoints()
                .limit(length)
                .mapToObj(c -> switch (Character.getType(c)) {
                    case Character.CONTROL, Character.FORMAT, Character.SURROGATE -> "\\u%04x".formatted(c);
                    default -> Character.toString(c);
                })
                .collect(Collectors.joining());
        return text.codePointCount(0, text.length()) > length ? shown + "..." : shown;
    }
}
