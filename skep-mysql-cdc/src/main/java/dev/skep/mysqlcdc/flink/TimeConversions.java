package dev.skep.mysqlcdc.flink;

import dev.skep.mysqlcdc.flink.ColumnConversions.Conversion;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.function.Function;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/** From MySQL's text of a date or time to Flink's types. Both have the Gregorian calendar for all years. */
final class TimeConversions {
    private static final String ZERO = "0000-00-00 00:00:00.000000";
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    private static final int DATE_LENGTH = 10;
    private static final int SECONDS_LENGTH = 19;

    private TimeConversions() {}

    static @Nullable Conversion between(ColumnType from, LogicalType to, ZoneId zone) {
        boolean dated = from.kind() == Kind.DATE || from.kind() == Kind.DATETIME || from.kind() == Kind.TIMESTAMP;
        ZoneId shownIn = from.kind() == Kind.TIMESTAMP ? zone : ZoneOffset.UTC;
        return switch (to.getTypeRoot()) {
            case DATE ->
                !dated
                        ? null
                        : unlessZero(shownIn, time -> {
                            ColumnConversions.requireExact(time.toLocalTime().equals(LocalTime.MIDNIGHT));
                            return (int) time.toLocalDate().toEpochDay();
                        });
            case TIMESTAMP_WITHOUT_TIME_ZONE -> dated ? timestamp(shownIn, to) : null;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> from.kind() == Kind.TIMESTAMP ? timestamp(ZoneOffset.UTC, to) : null;
            // Flink holds milliseconds, whatever precision is declared.
            case TIME_WITHOUT_TIME_ZONE ->
                from.kind() != Kind.TIME
                        ? null
                        : value -> {
                            LocalTime time = LocalTime.parse((String) value);
                            requireDigits(time.get(ChronoField.NANO_OF_SECOND), 3);
                            return (int) (time.toNanoOfDay() / 1_000_000);
                        };
            default -> null;
        };
    }

    /** A TIMESTAMP's text in UTC, as a session in the zone shows it. */
    static String textIn(ZoneId zone, String text) {
        return ZERO.startsWith(text) ? text : SECONDS.format(parse(text, zone)) + text.substring(SECONDS_LENGTH);
    }

    private static Conversion timestamp(ZoneId zone, LogicalType to) {
        int precision = to instanceof TimestampType wallClock
                ? wallClock.getPrecision()
                : ((LocalZonedTimestampType) to).getPrecision();
        return unlessZero(zone, time -> {
            requireDigits(time.get(ChronoField.NANO_OF_SECOND), precision);
            return TimestampData.fromLocalDateTime(time);
        });
    }

    private static Conversion unlessZero(ZoneId zone, Function<LocalDateTime, Object> conversion) {
        return value -> ZERO.startsWith((String) value) ? null : conversion.apply(parse((String) value, zone));
    }

    private static void requireDigits(int nanos, int digits) {
        ColumnConversions.requireExact(nanos % (int) Math.pow(10, 9 - digits) == 0);
    }

    private static LocalDateTime parse(String text, ZoneId zone) {
        LocalDate date = LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, DATE_LENGTH));
        if (text.length() == DATE_LENGTH) {
            return date.atStartOfDay();
        }
        int digits = text.length() - SECONDS_LENGTH - 1;
        int nanos = digits <= 0 ? 0 : number(text, SECONDS_LENGTH + 1, text.length()) * (int) Math.pow(10, 9 - digits);
        LocalDateTime time =
                date.atTime(number(text, 11, 13), number(text, 14, 16), number(text, 17, SECONDS_LENGTH), nanos);
        return LocalDateTime.ofInstant(time.toInstant(ZoneOffset.UTC), zone);
    }

    private static int number(String text, int start, int end) {
        return Integer.parseInt(text, start, end, 10);
    }
}
