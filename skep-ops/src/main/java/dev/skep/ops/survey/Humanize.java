package dev.skep.ops.survey;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Formats durations, counts and lists for messages. */
public final class Humanize {
    private Humanize() {}

    public static String time(long millis) {
        Duration time = Duration.ofMillis(Math.max(0, millis));
        if (time.toSeconds() < 120) {
            return time.toSeconds() < 1 ? time.toMillis() + " ms" : time.toSeconds() + " s";
        }
        return time.toMinutes() < 120
                ? time.toMinutes() + " min"
                : time.toHours() < 48 ? time.toHours() + " h" : time.toDays() + " days";
    }

    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** The first three items, and the number of the others. */
    public static String some(List<String> items) {
        return items.stream().limit(3).collect(Collectors.joining(", "))
                + (items.size() > 3 ? " and " + (items.size() - 3) + " more" : "");
    }
}
