package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Token;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Hive's drivers write a parameter into the statement as a string, with Hive's escapes, and leave its dollar signs as they
 * are. So in their sessions any string but an option's may be data.
 */
final class BoundValues {
    private static final Pattern DRIVERS_ESCAPE = Pattern.compile("\\\\[\\\\'nrt]");

    private BoundValues() {}

    /** The strings of a statement, without its comments, that are no option's value. */
    static List<Token> candidates(List<Token> statement) {
        boolean hasOptions = !statement.isEmpty() && statement.get(0).text().matches("(?i)CREATE|ALTER|SET");
        return IntStream.range(0, statement.size())
                .filter(at -> statement.get(at).kind() == Token.Kind.STRING)
                .filter(at -> !hasOptions
                        || at < 2
                        || statement.get(at - 2).kind() != Token.Kind.STRING
                        || !statement.get(at - 1).text().equals("="))
                .mapToObj(statement::get)
                .toList();
    }

    /** Flink's dialect would keep such a backslash, or end the string at the quote after it. */
    static boolean hasDriversEscape(Token string) {
        return DRIVERS_ESCAPE.matcher(string.text()).find();
    }

    static SkepException escapeInFlinksDialect() {
        return new SkepException(
                        ErrorCode.INVALID_SQL,
                        "this string has one of Hive's escapes, which Flink's dialect does not know",
                        "Hive's drivers write them into a parameter that has a quote, a backslash or a line break.")
                .withAdvice("Bind parameters in Hive's dialect. For a backslash of your own, write U&'\\005C'.");
    }

    static SkepException variableOfServer(String name) {
        return new SkepException(
                        ErrorCode.INVALID_SQL,
                        "${" + name + "} in this string may be text, or the server's variable of that name")
                .withAdvice(("For the variable, first give SET hivevar:%s=${%1$s} in Hive's dialect. "
                                + "For the text, write concat('$', '{%1$s}').")
                        .formatted(name));
    }
}
