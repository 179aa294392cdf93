package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.BitSet;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of JDBC's: {@code %} is any text, {@code _} any character, and a backslash makes the next one plain. As in
 * HiveServer2, {@code *} and {@code .} do the same, and {@code |} parts alternatives. It never backtracks.
 */
record JdbcPattern(String pattern) {
    private static final int LONGEST = 1000;

    JdbcPattern {
        if (pattern.length() > LONGEST) {
            throw new SkepException(
                    ErrorCode.LIMIT_EXCEEDED, "a pattern for names can have at most " + LONGEST + " characters");
        }
    }

    /** With none given, every name matches. */
    static JdbcPattern of(@Nullable String pattern) {
        return new JdbcPattern(pattern == null ? "%" : pattern);
    }

    /** For databases and tables, whose names the metastore keeps in lower case. */
    static JdbcPattern inAnyCase(@Nullable String pattern) {
        return of(StringUtils.lowerCase(StringUtils.defaultIfEmpty(pattern, null), Locale.ROOT));
    }

    boolean matches(String name) {
        return Stream.of(pattern.split("\\|", -1)).anyMatch(alternative -> matches(alternative, name));
    }

    private static boolean matches(String alternative, String name) {
        // The lengths of the name's beginnings that the pattern so far matches.
        BitSet reached = new BitSet();
        reached.set(0);
        int next = 0;
        while (next < alternative.length() && !reached.isEmpty()) {
            boolean plain = alternative.charAt(next) == '\\' && next + 1 < alternative.length();
            next += plain ? 2 : 1;
            char wanted = alternative.charAt(next - 1);
            if (!plain && (wanted == '%' || wanted == '*')) {
                reached.set(reached.nextSetBit(0), name.length() + 1);
            } else {
                boolean any = !plain && (wanted == '_' || wanted == '.');
                for (int length = name.length(); length > 0; length--) {
                    reached.set(length, reached.get(length - 1) && (any || name.charAt(length - 1) == wanted));
                }
                reached.clear(0);
            }
        }
        return reached.get(name.length());
    }
}
