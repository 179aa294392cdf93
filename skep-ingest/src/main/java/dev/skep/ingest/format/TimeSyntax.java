package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.data.Excerpts;
import java.io.Serializable;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table's dates and times are spelled. Any spelling that can mean only one day is read. One that begins with
 * two small numbers needs a pattern, even where one is above 12, since the file's next date may not tell.
 *
 * @param iso whether the usual timestamp has a T between its date and its time
 * @param option the key of the option that gives the pattern
 */
public record TimeSyntax(
        boolean iso, String option, @Nullable String datePattern) implements Serializable {
    private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?([./-])\\d\\d?\\1\\d\\d.*");
    private static final List<DateTimeFormatter> TIMES = List.of(time("H:mm", ""), time("h:mm", "[ ]a"));
    private static final List<DateTimeFormatter> UNAMBIGUOUS = Stream.of(
                    "uuuu-M-d",
                    "uuuu/M/d",
                    "uuuu.M.d",
                    "uuuuMMdd",
                    "uuuu年M月d日",
                    "d MMM uuuu",
                    "d MMMM uuuu",
                    "d-MMM-uuuu",
                    "MMM d[,] uuuu",
                    "MMMM d[,] uuuu")
            .flatMap(TimeSyntax::withTimes)
            .toList();

    public TimeSyntax {
        if (datePattern != null && !givesTheDayBack(datePattern)) {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "'%s' is %s, which is not the layout of a date"
                                    .formatted(option, Excerpts.quoted(datePattern)))
                    .withAdvice(
                            "Write d for the day, M for the month and yyyy for the year, as in 'd/M/yyyy', and no time.");
        }
    }

    private static boolean givesTheDayBack(String pattern) {
        LocalDate day = LocalDate.of(2024, 11, 23);
        try {
            DateTimeFormatter format = strict(date(pattern));
            return LocalDate.parse(format.format(day), format).equals(day);
        } catch (IllegalArgumentException | DateTimeException e) {
            return false;
        }
    }

    char separator() {
        return iso ? 'T' : ' ';
    }

    /** A pattern such as yyyy-dd-MM gives the usual spelling another meaning. */
    boolean allowsUsualDates() {
        return datePattern == null || !(datePattern.startsWith("y") || datePattern.startsWith("u"));
    }

    /** Each is a date, which a time and then an offset may follow. */
    List<DateTimeFormatter> dateLayouts() {
        return datePattern == null
                ? UNAMBIGUOUS
                : Stream.concat(withTimes(datePattern), allowsUsualDates() ? UNAMBIGUOUS.stream() : Stream.empty())
                        .toList();
    }

    static List<DateTimeFormatter> timeLayouts() {
        return TIMES;
    }

    /**
     * Null if the text has none of the layouts.
     *
     * @throws DateTimeException if it has one, and names a day or time that does not exist
     */
    static @Nullable TemporalAccessor parse(String text, List<DateTimeFormatter> layouts) {
        for (DateTimeFormatter layout : layouts) {
            ParsePosition end = new ParsePosition(0);
            if (layout.parseUnresolved(text, end) != null && end.getIndex() == text.length()) {
                return layout.parse(text);
            }
        }
        return null;
    }

    /** What is wrong with a date that has none of the layouts. */
    String problemOf(String text, String example) {
        if (datePattern != null) {
            return "is not written like " + datePattern;
        }
        return YEAR_LAST.matcher(text).matches()
                ? "may have the day or the month first. Give the layout, such as '%s'='d%sM%2$syyyy'"
                        .formatted(option, YEAR_LAST.matcher(text).replaceFirst("$1"))
                : "is not written like " + example;
    }

    private static Stream<DateTimeFormatter> withTimes(String datePattern) {
        return TIMES.stream()
                .flatMap(time -> Stream.of(' ', 'T')
                        .map(separator -> strict(date(datePattern)
                                .optionalStart()
                                .appendLiteral(separator)
                                .append(time)
                                .appendPattern("[[ ]XXX][[ ]XX][[ ]X]"))));
    }

    private static DateTimeFormatter time(String hourAndMinute, String suffix) {
        return strict(new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(hourAndMinute)
                .optionalStart()
                .appendPattern(":ss")
                .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                .optionalEnd()
                .appendPattern(suffix));
    }

    private static DateTimeFormatterBuilder date(String pattern) {
        DateTimeFormatterBuilder date =
                new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
        return pattern.contains("y") ? date.parseDefaulting(ChronoField.ERA, 1) : date;
    }

    static DateTimeFormatter strict(DateTimeFormatterBuilder format) {
        return format.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    }
}
