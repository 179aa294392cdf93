package dev.skep.core.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Numbers, dates and times as text. What does not parse is NULL, as it is to Hive. */
final class Scalars {
    /** Hive drops the fraction of an integer. */
    private static final Pattern INTEGER = Pattern.compile("([+-]?)([0-9]*)(\\.[0-9]*)?");

    private static final Pattern DATE = Pattern.compile("(-?[0-9]{1,10})-([0-9]{1,2})-([0-9]{1,2})");
    private static final Pattern TIME = Pattern.compile(" ([0-9]{1,2}):([0-9]{1,2}):([0-9]{1,2})(?:\\.([0-9]{1,9}))?");

    private static final DateTimeFormatter PRINTED = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    /** Hive 3 takes 30 February for a day in March. Hive 4 takes it for NULL. */
    private final boolean strict;

    private final List<DateTimeFormatter> timestampFormats = new ArrayList<>();
    private boolean timestampsMayBeMillis;

    Scalars(HiveVersion hive, Optional<String> timestampFormats) {
        strict = hive == HiveVersion.HIVE_4;
        timestampFormats.stream()
                .flatMap(formats -> Arrays.stream(formats.split("(?<!\\\\),", -1)))
                .filter(format -> !format.isEmpty())
                .forEach(format -> addFormat(format.replace("\\,", ",")));
    }

    private void addFormat(String format) {
        try {
            switch (format) {
                case "millis" -> timestampsMayBeMillis = true;
                case "iso8601" -> timestampFormats.add(DateTimeFormatter.ISO_INSTANT);
                case "rfc1123" -> timestampFormats.add(DateTimeFormatter.RFC_1123_DATE_TIME);
                default -> timestampFormats.add(formatter(format));
            }
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.INVALID_TABLE,
                    e,
                    "'" + format + "' in timestamp.formats is not a pattern",
                    String.valueOf(e.getMessage()));
        }
    }

    /** Hive 3's patterns are Joda's: Y is the year, and they take fewer digits than they show. */
    private DateTimeFormatter formatter(String pattern) {
        if (strict) {
            return DateTimeFormatter.ofPattern(pattern, Locale.US);
        }
        String[] parts = pattern.split("'", -1);
        for (int i = 0; i < parts.length; i += 2) {
            if (parts[i].chars().anyMatch(letter -> "Cxwe".indexOf(letter) >= 0)) {
                throw new IllegalArgumentException("Skep does not read centuries or weeks as Hive 3 does.");
            }
            parts[i] = parts[i].replace('Y', 'y');
        }
        return new DateTimeFormatterBuilder()
                .parseLenient()
                .parseCaseInsensitive()
                .appendPattern(String.join("'", parts))
                .toFormatter(Locale.US);
    }

    /** For any primitive type but BOOLEAN, BINARY and the strings. */
    @Nullable
    Object parse(String text, TypeDescription type) {
        try {
            return switch (type.getCategory()) {
                case BYTE -> Byte.valueOf(whole(text));
                case SHORT -> Short.valueOf(whole(text));
                case INT -> Integer.valueOf(whole(text));
                case LONG -> Long.valueOf(whole(text));
                case FLOAT -> Float.valueOf(text);
                case DOUBLE -> Double.valueOf(text);
                case DECIMAL -> ReaderValues.decimal(HiveDecimal.create(text, strict), type);
                case DATE -> date(text.trim());
                case TIMESTAMP -> timestamp(text);
                default -> throw new IllegalArgumentException("Not a scalar: " + type);
            };
        } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
            return null;
        }
    }

    private static String whole(String text) {
        Matcher number = INTEGER.matcher(text);
        if (!number.matches() || (number.group(2).isEmpty() && (number.group(3) == null || text.length() == 1))) {
            throw new NumberFormatException();
        }
        return number.group(1) + "0" + number.group(2);
    }

    private @Nullable LocalDate date(String text) {
        Matcher date = DATE.matcher(text);
        if (!date.lookingAt()) {
            return null;
        }
        String rest = text.substring(date.end());
        boolean ends = strict
                ? date.group(1).length() <= 4 && (rest.isEmpty() || !Character.isDigit(rest.charAt(0)))
                : rest.isEmpty() || rest.charAt(0) == ' ';
        return ends ? day(date) : null;
    }

    private LocalDate day(Matcher date) {
        int year = Integer.parseInt(date.group(1));
        int month = Integer.parseInt(date.group(2));
        int day = Integer.parseInt(date.group(3));
        return strict
                ? LocalDate.of(year, month, day)
                : LocalDate.of(year, 1, 1).plusMonths(month - 1L).plusDays(day - 1L);
    }

    private LocalDateTime timestamp(String text) {
        if (timestampsMayBeMillis && !text.isEmpty() && INTEGER.matcher(text).matches()) {
            return LocalDateTime.ofInstant(Instant.ofEpochMilli(Long.parseLong(whole(text))), ZoneOffset.UTC);
        }
        return timestampFormats.stream()
                .flatMap(format -> inFormat(text, format).stream())
                .findFirst()
                .orElseGet(() -> inUsualFormat(text.trim()));
    }

    private Optional<LocalDateTime> inFormat(String text, DateTimeFormatter format) {
        TemporalAccessor parsed;
        try {
            parsed = format.parse(text);
        } catch (DateTimeException e) {
            return Optional.empty();
        }
        LocalDateTime time = LocalDate.EPOCH.atStartOfDay();
        if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
            time = LocalDateTime.ofInstant(Instant.from(parsed), ZoneOffset.UTC);
        } else {
            for (ChronoField field : List.of(
                    ChronoField.YEAR,
                    ChronoField.MONTH_OF_YEAR,
                    ChronoField.DAY_OF_MONTH,
                    // Without AM or PM, Hive 3 takes an hour of the clock for the morning's, and Hive 4 drops it.
                    strict ? ChronoField.HOUR_OF_DAY : ChronoField.HOUR_OF_AMPM,
                    ChronoField.HOUR_OF_DAY,
                    ChronoField.MINUTE_OF_HOUR,
                    ChronoField.SECOND_OF_MINUTE,
                    ChronoField.NANO_OF_SECOND)) {
                time = parsed.isSupported(field) ? time.with(field, parsed.getLong(field)) : time;
            }
        }
        return Optional.of(time.truncatedTo(ChronoUnit.MILLIS));
    }

    private LocalDateTime inUsualFormat(String text) {
        Matcher date = DATE.matcher(text);

        Matcher time = TIME.matcher(text);
        if (!date.lookingAt() || !time.region(date.end(), text.length()).matches()) {
            return LocalDateTime.parse(text);
        }
        int hour = Integer.parseInt(time.group(1));
        int minute = Integer.parseInt(time.group(2));
        int second = Integer.parseInt(time.group(3));
        int nanos = Integer.parseInt((Objects.requireNonNullElse(time.group(4), "") + "000000000").substring(0, 9));
        return strict
                ? day(date).atTime(hour, minute, second, nanos)
                : day(date).atStartOfDay().plus(Duration.ofSeconds(hour * 3600L + minute * 60L + second, nanos));
    }

    /** For any primitive value but bytes. */
    static String print(Object value) {
        if (value instanceof LocalDateTime time) {
            return PRINTED.format(time);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }
}
