package dev.skep.core.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.impl.DateUtils;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;

/**
 * The dates and timestamps of one Parquet file. A timestamp is stored as an instant, so its wall-clock
 * time depends on a zone: the writer's if the file names it, and otherwise that of Hive's servers.
 *
 * @param hybridDates the file counts days before 1582 by the Julian calendar
 * @param hybridTimestamps likewise, which Hive 4 holds true of every INT96
 * @param oldZoneRules offsets are those of {@link TimeZone}, which knows none from before 1900
 * @param spark what a file of Spark's says of its calendar
 */
record ParquetTimes(
        ZoneId zone,
        ZoneId hivesZone,
        boolean hybridDates,
        boolean hybridTimestamps,
        boolean oldZoneRules,
        SparkCalendar spark) {
    private static final String ZONE = "writer.time.zone";
    private static final String PROLEPTIC = "writer.date.proleptic";
    private static final String LEGACY = "writer.zone.conversion.legacy";
    private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final Instant GREGORIAN_START = Instant.parse("1582-10-15T00:00:00Z");

    static ParquetTimes toRead(FileMetaData file, HiveVersion hive, Configuration site) {
        Map<String, String> notes = file.getKeyValueMetaData();
        boolean four = hive == HiveVersion.HIVE_4;
        boolean foreignIsUtc = site.getBoolean("hive.parquet.timestamp.skip.conversion", hive != HiveVersion.HIVE_3);
        ZoneId hivesZone = HiveSettings.zoneOfHive(site);
        Optional<SparkCalendar> spark = SparkCalendar.of(notes, hivesZone);
        if (spark.isPresent()) {
            return new ParquetTimes(hivesZone, hivesZone, false, false, false, spark.get());
        }
        ZoneId zone = foreignIsUtc && !String.valueOf(file.getCreatedBy()).startsWith("parquet-mr")
                ? ZoneOffset.UTC
                : Optional.ofNullable(notes.get(ZONE)).map(ZoneId::of).orElse(hivesZone);
        boolean proleptic = Optional.ofNullable(notes.get(PROLEPTIC))
                .map(Boolean::parseBoolean)
                .orElseGet(() -> site.getBoolean("hive.parquet.date.proleptic.gregorian.default", false));
        boolean legacy = Optional.ofNullable(notes.get(LEGACY))
                .map(Boolean::parseBoolean)
                .orElseGet(() -> !notes.containsKey(ZONE)
                        && site.getBoolean("hive.parquet.timestamp.legacy.conversion.enabled", true));
        return new ParquetTimes(
                zone,
                hivesZone,
                four && !proleptic,
                four,
                hive == HiveVersion.HIVE_2 || (four && legacy),
                SparkCalendar.PROLEPTIC);
    }

    static ParquetTimes toWrite(ZoneId zone, HiveVersion hive) {
        return new ParquetTimes(zone, zone, false, hive == HiveVersion.HIVE_4, false, SparkCalendar.PROLEPTIC);
    }

    Map<String, String> notes() {
        return Map.of(ZONE, zone.getId(), PROLEPTIC, "true", LEGACY, "false");
    }

    LocalDate date(int day) {
        return spark.date(hybridDates ? DateUtils.convertDateToProleptic(day) : day);
    }

    LocalDateTime timestamp(Binary int96) {
        NanoTime stored = NanoTime.fromBinary(int96);
        int day = stored.getJulianDay() - JULIAN_DAY_OF_EPOCH;
        Instant instant = LocalDate.ofEpochDay(hybridTimestamps ? DateUtils.convertDateToProleptic(day) : day)
                .atStartOfDay()
                .plusNanos(stored.getTimeOfDayNanos())
                .toInstant(ZoneOffset.UTC);
        return oldZoneRules
                ? LocalDateTime.ofInstant(
                        instant.plusMillis(TimeZone.getTimeZone(zone).getOffset(instant.toEpochMilli())),
                        ZoneOffset.UTC)
                : LocalDateTime.ofInstant(spark.ofInt96(instant), zone);
    }

    LocalDateTime timestamp(long count, LogicalTypeAnnotation.TimestampLogicalTypeAnnotation type) {
        ChronoUnit unit =
                switch (type.getUnit()) {
                    case MILLIS -> ChronoUnit.MILLIS;
                    case MICROS -> ChronoUnit.MICROS;
                    case NANOS -> ChronoUnit.NANOS;
                };
        Instant stored = Instant.EPOCH.plus(count, unit);
        return type.isAdjustedToUTC()
                ? LocalDateTime.ofInstant(spark.ofInt64(stored), hivesZone)
                : LocalDateTime.ofInstant(stored, ZoneOffset.UTC);
    }

    /** Hive 4 counts the days of every INT96 by the Julian calendar before 1582, and Spark only those that it is told to. */
    void requireSameForSpark(LocalDateTime time) {
        if (hybridTimestamps && time.atZone(zone).toInstant().isBefore(GREGORIAN_START)) {
            throw new SkepException(
                    ErrorCode.VALUE_DOES_NOT_FIT,
                    "Parquet cannot store the timestamp %s so that Hive 4 and Spark read the same"
                            .formatted(Scalars.print(time)),
                    "They count the days before 1582-10-15 differently. Change the value in the query, or store the table as ORC.");
        }
    }

    Binary int96(LocalDateTime time) {
        LocalDateTime utc = LocalDateTime.ofInstant(time.atZone(zone).toInstant(), ZoneOffset.UTC);
        int day = Math.toIntExact(utc.toLocalDate().toEpochDay());
        Binary stored = new NanoTime(
                        (hybridTimestamps ? DateUtils.convertDateToHybrid(day) : day) + JULIAN_DAY_OF_EPOCH,
                        utc.toLocalTime().toNanoOfDay())
                .toBinary();
        if (!timestamp(stored).equals(time)) {
            throw new SkepException(
                            ErrorCode.VALUE_DOES_NOT_FIT,
                            "Parquet cannot store the timestamp %s, which never occurred in %s"
                                    .formatted(Scalars.print(time), zone),
                            "It would be read back as " + Scalars.print(timestamp(stored)) + ".")
                    .withAdvice("Set '%s'='UTC' on the table. Hive reads the same times then; other engines may not."
                            .formatted(ParquetFiles.TIME_ZONE));
        }
        return stored;
    }
}
