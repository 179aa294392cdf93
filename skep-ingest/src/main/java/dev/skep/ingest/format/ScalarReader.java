package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.LogicalTypes;
import dev.skep.flink.data.Decimals;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Reads the text of one value as its column's type. Only the digits that end a fraction may be lost. */
final class ScalarReader {
    /** Parsing a number takes time by the square of its length. */
    private static final int LONGEST_NUMBER = 1100;

    private static final String OUT_OF_RANGE = "is out of range";

    @FunctionalInterface
    private interface Parser {
        Object parse(String text) throws BadRecordException;
    }

    @FunctionalInterface
    private interface Dated {
        Object apply(String text, TemporalAccessor parsed) throws BadRecordException;
    }

    final String column;
    final LogicalType type;
    private final Parser parser;

    ScalarReader(String column, LogicalType type, TimeSyntax times) {
        this.column = column;
        this.type = type;
        this.parser = switch (type.getTypeRoot()) {
            case BOOLEAN -> this::bool;
            case TINYINT -> text -> (byte) whole(text, Byte.MAX_VALUE);
            case SMALLINT -> text -> (short) whole(text, Short.MAX_VALUE);
            case INTEGER, INTERVAL_YEAR_MONTH -> text -> (int) whole(text, Integer.MAX_VALUE);
            case BIGINT, INTERVAL_DAY_TIME -> text -> whole(text, Long.MAX_VALUE);
            case FLOAT -> text -> floating(text, Float::valueOf);
            case DOUBLE -> text -> floating(text, Double::valueOf);
            case DECIMAL -> decimal(LogicalTypes.precision(type), LogicalTypes.scale(type));
            case CHAR, VARCHAR -> string(LogicalTypes.length(type));
            case BINARY, VARBINARY -> bytes(LogicalTypes.length(type));
            case DATE -> date(times);
            case TIME_WITHOUT_TIME_ZONE -> time();
            case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(times);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> instant(times);
            default ->
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "the format cannot read %s, which is %s".formatted(column, type.asSummaryString()));
        };
    }

    Object read(String text) throws BadRecordException {
        return parser.parse(text);
    }

    /** Returns the NULL that the column allows. */
    static @Nullable Object absent(String column, LogicalType type) throws BadRecordException {
        if (!type.isNullable()) {
            throw BadRecordException.of(column, type, "has no value");
        }
        return null;
    }

    BadRecordException misfit(String text, String problem) {
        return BadRecordException.of(column, type, Excerpts.quoted(text) + " " + problem);
    }

    private boolean bool(String text) throws BadRecordException {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw misfit(text, "is neither true nor false");
        };
    }

    private long whole(String text, long max) throws BadRecordException {
        long value;
        try {
            value = Long.parseLong(text);
        } catch (NumberFormatException notPlain) {
            BigDecimal number = number(text);
            try {
                value = number.longValueExact();
            } catch (ArithmeticException e) {
                boolean large = number.abs().compareTo(BigDecimal.valueOf(max)) > 0;
                throw misfit(text, large ? OUT_OF_RANGE : "is not a whole number");
            }
        }
        if (value > max || value < -max - 1) {
            throw misfit(text, OUT_OF_RANGE);
        }
        return value;
    }

    private BigDecimal number(String text) throws BadRecordException {
        if (text.length() > LONGEST_NUMBER) {
            throw misfit(text, "is too long for a number");
        }
        try {
            return new BigDecimal(text.strip());
        } catch (NumberFormatException e) {
            throw misfit(text, "is not a number");
        }
    }

    private Number floating(String text, Function<String, Number> parse) throws BadRecordException {
        String number = text.strip();
        Number value;
        try {
            value = parse.apply(number);
        } catch (NumberFormatException e) {
            throw misfit(text, "is not a number");
        }
        // Java also takes its own literals, such as 30d.
        if ("dDfF".indexOf(number.charAt(number.length() - 1)) >= 0) {
            throw misfit(text, "is not a number");
        }
        if (Double.isInfinite(value.doubleValue()) && !number.endsWith("Infinity")) {
            throw misfit(text, OUT_OF_RANGE);
        }
        return value;
    }

    private Parser decimal(int precision, int scale) {
        return text -> {
            DecimalData value = Decimals.rounded(number(text), precision, scale);
            if (value == null) {
                throw misfit(text, OUT_OF_RANGE);
            }
            return value;
        };
    }

    private Parser string(int length) {
        return text -> {
            int characters = 0;
            for (int i = 0; i < text.length(); characters++) {
                int c = text.codePointAt(i);
                if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                    throw misfit(text, "has half of a surrogate pair");
                }
                i += Character.charCount(c);
            }
            if (characters > length) {
                throw misfit(text, "has " + characters + " characters");
            }
            return StringData.fromString(text);
        };
    }

    private Parser bytes(int length) {
        return text -> {
            byte[] bytes;
            try {
                bytes = Base64.getDecoder().decode(text.replace("\r", "").replace("\n", ""));
            } catch (IllegalArgumentException e) {
                throw misfit(text, "is not Base64");
            }
            if (bytes.length > length) {
                throw misfit(text, "holds " + bytes.length + " bytes");
            }
            return bytes;
        };
    }

    private Parser time() {
        int unit = nanosOfLastDigit();
        return text -> {
            TemporalAccessor time = parse(text, TimeSyntax.timeLayouts());
            if (time == null) {
                throw misfit(text, "is not written like 23:59:59");
            }
            return (int) (LocalTime.from(time).toNanoOfDay() / unit * unit / 1_000_000);
        };
    }

    private Parser date(TimeSyntax times) {
        return dated(times, DateTimeFormatter.ISO_LOCAL_DATE, "2024-12-31", (text, parsed) -> {
            if (!timeOf(parsed).equals(LocalTime.MIDNIGHT) || parsed.isSupported(ChronoField.OFFSET_SECONDS)) {
                throw misfit(text, "has a time of day");
            }
            return (int) LocalDate.from(parsed).toEpochDay();
        });
    }

    private Parser timestamp(TimeSyntax times) {
        int unit = nanosOfLastDigit();
        DateTimeFormatter usual = TimeSyntax.strict(dateAndTime(times.separator()));
        return dated(times, usual, "2024-12-31" + times.separator() + "23:59:59", (text, parsed) -> {
            if (parsed.query(TemporalQueries.offset()) != null) {
                throw misfit(text, "has a time zone, which needs a TIMESTAMP_LTZ");
            }
            return TimestampData.fromLocalDateTime(cut(parsed, unit));
        });
    }

    private Parser instant(TimeSyntax times) {
        int unit = nanosOfLastDigit();
        DateTimeFormatter usual =
                TimeSyntax.strict(dateAndTime(times.separator()).appendOffsetId());
        return dated(times, usual, "2024-12-31" + times.separator() + "23:59:59Z", (text, parsed) -> {
            ZoneOffset offset = parsed.query(TemporalQueries.offset());
            if (offset == null) {
                throw misfit(text, "has no time zone, such as Z or +08:00");
            }
            return TimestampData.fromInstant(cut(parsed, unit).toInstant(offset));
        });
    }

    private static LocalTime timeOf(TemporalAccessor parsed) {
        return Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
    }

    private static LocalDateTime cut(TemporalAccessor parsed, int unit) {
        LocalTime time = timeOf(parsed);
        return LocalDate.from(parsed).atTime(time.withNano(time.get(ChronoField.NANO_OF_SECOND) / unit * unit));
    }

    private int nanosOfLastDigit() {
        return (int) Math.pow(10, 9 - LogicalTypes.precision(type));
    }

    /** @param usual the layout that nearly all values have, which is tried first and at no extra cost */
    private Parser dated(TimeSyntax times, DateTimeFormatter usual, String example, Dated convert) {
        List<DateTimeFormatter> layouts = times.dateLayouts();
        boolean allowsUsual = times.allowsUsualDates();
        return text -> {
            String value = text.strip();
            if (allowsUsual && resembles(value, example)) {
                try {
                    return convert.apply(text, usual.parse(value));
                } catch (DateTimeException unusual) {
                    // The other layouts read it, or find what is wrong.
                }
            }
            TemporalAccessor parsed = parse(text, layouts);
            if (parsed == null) {
                throw misfit(text, times.problemOf(value, example));
            }
            // Java takes a year of up to nine digits if it has a sign.
            int year = parsed.get(ChronoField.YEAR);
            if (year < 0 || year > 9999) {
                throw misfit(text, OUT_OF_RANGE);
            }
            return convert.apply(text, parsed);
        };
    }

    /** Spares a file in another layout the cost of an exception for each value. */
    private static boolean resembles(String value, String example) {
        return value.length() >= 10
                && value.charAt(4) == '-'
                && (value.length() == 10
                        ? example.length() == 10
                        : example.length() > 10 && value.charAt(10) == example.charAt(10));
    }

    private @Nullable TemporalAccessor parse(String text, List<DateTimeFormatter> layouts) throws BadRecordException {
        try {
            return TimeSyntax.parse(text.strip(), layouts);
        } catch (DateTimeException e) {
            throw misfit(text, "does not exist");
        }
    }

    /** The seconds are optional only in ISO 8601, since an optional part slows the parser down. */
    private static DateTimeFormatterBuilder dateAndTime(char separator) {
        DateTimeFormatterBuilder date = new DateTimeFormatterBuilder()
                .append(DateTimeFormatter.ISO_LOCAL_DATE)
                .appendLiteral(separator);
        return separator == 'T'
                ? date.append(DateTimeFormatter.ISO_LOCAL_TIME)
                : date.appendPattern("HH:mm:ss").appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
    }
}
