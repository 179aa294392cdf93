package dev.skep.jobs.store;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a file in shared storage, such as {@code files.7.3fa85f645717.2}.
 *
 * @param generation grows by one with each holder of the lock
 * @param token random for each writer, so that no two create the same name
 * @param number orders one writer's files of a kind
 */
record NumberedFile(Kind kind, long generation, String token, long number) {
    /** Each is stored as its name in lower case. */
    enum Kind {
        /** Asks for the lock, and says who asks. */
        CLAIM,
        /** Shows that the holder is alive. */
        BEAT,
        /** Gives the lock back. */
        FREE,
        /** Asks the holder to stop its jobs. */
        STOP,
        /** All of a run's files. */
        FILES,
        /** A part of the log. Its generation is its place there. */
        LOG
    }

    private static final Pattern NAME =
            Pattern.compile("(claim|beat|free|stop|files|log)\\.(\\d{1,18})\\.([0-9a-f]+)\\.(\\d{1,18})");
    private static final Comparator<NumberedFile> ORDER = Comparator.comparingLong(NumberedFile::generation)
            .thenComparing(NumberedFile::token)
            .thenComparingLong(NumberedFile::number);

    static String newToken() {
        return UUID.randomUUID().toString().replace("-", "").substring(0, 12);
    }

    /** The oldest comes first. Other names, such as those of drafts, are left out. */
    static List<NumberedFile> among(List<String> names) {
        return names.stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new NumberedFile(
                        Kind.valueOf(name.group(1).toUpperCase(Locale.ROOT)),
                        Long.parseLong(name.group(2)),
                        name.group(3),
                        Long.parseLong(name.group(4))))
                .sorted(ORDER)
                .toList();
    }

    /** Another file of the same writer. */
    NumberedFile sibling(Kind otherKind, long otherNumber) {
        return new NumberedFile(otherKind, generation, token, otherNumber);
    }

    String name() {
        return kind.name().toLowerCase(Locale.ROOT) + "." + generation + "." + token + "." + number;
    }
}
