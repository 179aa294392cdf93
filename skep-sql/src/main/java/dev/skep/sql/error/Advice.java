package dev.skep.sql.error;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** What to do next, for the mistakes that Flink reports without saying. */
public final class Advice {
    private static final int MAX_TYPOS = 3;
    private static final String SYNTAX_ERROR = "syntax error at \"";

    /** Reserved words that people give to columns. */
    private static final Set<String> RESERVED = Set.of(
            "year",
            "month",
            "day",
            "hour",
            "minute",
            "second",
            "date",
            "time",
            "timestamp",
            "user",
            "value",
            "count",
            "result",
            "rank",
            "method",
            "language",
            "position",
            "start",
            "system",
            "module",
            "model",
            "period");

    private Advice() {}

    static Optional<String> on(String problem) {
        String lower = problem.toLowerCase(Locale.ROOT);
        if (lower.matches("(classnotfoundexception|noclassdeffounderror): dev[./]skep.*")) {
            return Optional.of("Put the jars of Skep's connectors/ directory in the cluster's lib/, and restart it.");
        }
        if (lower.contains("signature tumbling") || lower.startsWith(SYNTAX_ERROR + "tumbling")) {
            return Optional.of("The names are TUMBLE, TUMBLE_START and TUMBLE_END, and the table needs a WATERMARK.");
        }
        if (lower.startsWith(SYNTAX_ERROR)) {
            return Arrays.stream(lower.substring(SYNTAX_ERROR.length())
                            .replace('"', ' ')
                            .split(" ", -1))
                    .filter(RESERVED::contains)
                    .sorted()
                    .findFirst()
                    .map(word ->
                            "If '%s' is a name, write it as `%s`: Flink SQL reserves the word.".formatted(word, word));
        }
        return Optional.empty();
    }

    /** The known name that a misspelt one was most likely meant to be. */
    public static Optional<String> closest(String misspelt, Collection<String> known) {
        LevenshteinDistance distance = new LevenshteinDistance(Math.min(MAX_TYPOS, misspelt.length() / 3 + 1));
        return known.stream()
                .sorted()
                .filter(name -> distance.apply(misspelt, name) >= 0)
                .min(Comparator.comparing(name -> distance.apply(misspelt, name)));
    }
}
