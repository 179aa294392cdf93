package dev.skep.sql.layout;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The pattern after LIKE. Hive 3 has {@code *} for any text and {@code |} between choices, and Hive 4 has SQL's {@code %}
 * and {@code _}. Both are taken, since clients are written for either.
 */
final class LikePattern {
    private static final int LONGEST = 1000;

    private LikePattern() {}

    static Predicate<String> ofObjects(Optional<String> pattern) {
        // Only an underscore with a backslash before it stands for itself.
        return matching(pattern.map(text -> text.replaceAll("(?<!\\\\)_", "?")));
    }

    /** In SHOW COLUMNS, Hive 4 too takes an underscore for itself. */
    static Predicate<String> ofColumns(Optional<String> pattern) {
        return matching(pattern);
    }

    private static Predicate<String> matching(Optional<String> pattern) {
        if (pattern.orElse("").length() > LONGEST) {
            throw new SkepException(
                    ErrorCode.LIMIT_EXCEEDED, "a pattern for names can have at most " + LONGEST + " characters");
        }
        List<String> choices = List.of(pattern.orElse("*")
                .toLowerCase(Locale.ROOT)
                .replace("\\_", "_")
                .replace('%', '*')
                .split("\\|", -1));
        return name -> choices.stream().anyMatch(choice -> matches(name.toLowerCase(Locale.ROOT), choice.strip()));
    }

    /** It goes back only to the latest star. A regular expression with many of them could take hours. */
    private static boolean matches(String name, String pattern) {
        int inName = 0;
        int inPattern = 0;
        int afterStar = -1;
        int starEnd = 0;
        while (inName < name.length()) {
            char wanted = inPattern < pattern.length() ? pattern.charAt(inPattern) : '\0';
            if (wanted == '*') {
                afterStar = ++inPattern;
                starEnd = inName;
            } else if (wanted == '?' || wanted == name.charAt(inName)) {
                inPattern++;
                inName++;
            } else if (afterStar >= 0) {
                inPattern = afterStar;
                inName = ++starEnd;
            } else {
                return false;
            }
        }
        return pattern.chars().skip(inPattern).allMatch(rest -> rest == '*');
    }
}
