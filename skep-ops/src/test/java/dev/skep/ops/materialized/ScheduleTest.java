package dev.skep.ops.materialized;

import static dev.skep.ops.TestTables.partitionedBy;
import static dev.skep.ops.materialized.Definitions.continuous;
import static dev.skep.ops.materialized.Definitions.every;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.sql.PartitionScope;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final HiveTable TABLE = partitionedBy("t", "dt string", "hr int");
    private static final Map<String, String> BY_DAY = Map.of("dt", "yyyy-MM-dd");
    private static final Map<String, String> BY_HOUR = Map.of("dt", "yyyy-MM-dd", "hr", "HH");

    /** A time in May 2024, like {@code 20T23:59:59}, in UTC. */
    private static Instant may(String time) {
        return Instant.parse("2024-05-" + time + "Z");
    }

    private static Schedule lastAt(String time, MaterializedDefinition definition, Schedule... sources) {
        return new Schedule(TABLE, definition, Optional.of(may(time)), () -> Stream.of(sources));
    }

    private static Schedule neverRun(MaterializedDefinition definition, Schedule... sources) {
        return new Schedule(TABLE, definition, Optional.empty(), () -> Stream.of(sources));
    }

    @Test
    void theFirstRoundIsDueAtOnceAndTakesTheWholeTable() {
        Schedule schedule = neverRun(
                every(DAY).timeFormats(BY_DAY).build(), neverRun(every(DAY).build()));

        assertThat(schedule.isDueAt(may("20T00:00:01"))).isTrue();
        assertThat(schedule.scopeAt(may("20T00:00:01"))).isEqualTo(PartitionScope.ALL);
    }

    @ParameterizedTest
    @CsvSource({
        "UTC, 20T23:59:59, false",
        "UTC, 21T00:00:00, true",
        "UTC, 19T12:00:00, false",
        "Asia/Shanghai, 20T15:59:59, false",
        "Asia/Shanghai, 20T16:00:00, true",
    })
    void aRoundIsDueOnceMidnightHasPassedInTheTablesZone(String zone, String now, boolean due) {
        assertThat(lastAt("20T09:00:00", every(DAY).zone(zone).build()).isDueAt(may(now)))
                .isEqualTo(due);
    }

    @Test
    void aRoundWaitsHalfAPeriodForAScheduledSource() {
        MaterializedDefinition hourly = every(HOUR).build();
        Schedule behind = lastAt("20T09:05:00", hourly, lastAt("20T09:00:00", hourly));
        Schedule level = lastAt("20T09:05:00", hourly, lastAt("20T10:00:30", hourly));
        Schedule suspended = lastAt("20T09:05:00", hourly, lastAt("20T09:00:00", hourly.withSuspended(true)));

        assertThat(behind.isDueAt(may("20T10:29:59"))).isFalse();
        assertThat(behind.isDueAt(may("20T10:30:00"))).isTrue();
        assertThat(level.isDueAt(may("20T10:01:00"))).isTrue();
        assertThat(suspended.isDueAt(may("20T10:01:00"))).isTrue();
    }

    @Test
    void aRoundWaitsForACheckpointOfAStreamThatBeganInTheNewPeriod() {
        MaterializedDefinition hourly = every(HOUR).build();
        MaterializedDefinition stream = continuous().build();
        Instant now = may("20T10:01:00");

        assertThat(lastAt("20T09:05:00", hourly, neverRun(stream)).isDueAt(now)).isFalse();
        assertThat(lastAt("20T09:05:00", hourly, lastAt("20T10:00:09", stream)).isDueAt(now))
                .isFalse();
        assertThat(lastAt("20T09:05:00", hourly, lastAt("20T10:00:10", stream)).isDueAt(now))
                .isTrue();
    }

    @Test
    void aRoundTakesEveryPeriodThatHasEndedSinceTheLast() {
        Schedule schedule =
                lastAt("20T22:10:00", every(HOUR).timeFormats(BY_HOUR).build());

        assertThat(schedule.scopeAt(may("21T01:59:00")).names(TABLE))
                .contains(List.of("dt=2024-05-20/hr=22", "dt=2024-05-20/hr=23", "dt=2024-05-21/hr=0"));
    }

    @Test
    void aPeriodHasAllPartitionsOfAFinerKey() {
        Schedule schedule =
                lastAt("20T00:10:00", every(DAY).timeFormats(BY_HOUR).build());

        assertThat(schedule.scopeAt(may("21T00:10:00")).names(TABLE).orElseThrow())
                .hasSize(24)
                .startsWith("dt=2024-05-20/hr=0")
                .endsWith("dt=2024-05-20/hr=23");
    }

    @Test
    void aRoundTakesTheWholeTableWithoutFormatsOrAfterMoreThanAThousandPeriods() {
        Schedule hourly = lastAt("01T00:00:00", every(HOUR).timeFormats(BY_HOUR).build());

        assertThat(hourly.scopeAt(may("01T00:00:00").plus(HOUR.multipliedBy(1000)))
                        .boxes())
                .hasSize(1000);
        assertThat(hourly.scopeAt(may("01T00:00:00").plus(HOUR.multipliedBy(1001))))
                .isEqualTo(PartitionScope.ALL);
        assertThat(lastAt("20T00:00:00", every(DAY).build()).scopeAt(may("21T00:00:00")))
                .isEqualTo(PartitionScope.ALL);
    }

    @ParameterizedTest
    @CsvSource({
        "dt=2024-05-20/hr=8, false",
        "dt=2024-05-20/hr=9, true",
        "dt=2024-05-20/hr=10, true",
        "dt=2024-05-19/hr=23, false",
        "dt=2024-05-21/hr=0, true",
    })
    void aLaterRoundReachesThePartitionsFromTheCurrentPeriodOn(String partition, boolean reached) {
        MaterializedDefinition hourly = every(HOUR).timeFormats(BY_HOUR).build();

        assertThat(lastAt("20T09:05:00", hourly).willReach(partition)).isEqualTo(reached);
        assertThat(neverRun(hourly).willReach(partition)).isTrue();
        assertThat(lastAt("20T09:05:00", hourly.withSuspended(true)).willReach(partition))
                .isFalse();
    }

    /** The rounds come at random times, around the two changes of New York's clocks. */
    @ParameterizedTest
    @CsvSource({
        "PT10M, 2024-03-08T00:00:00Z",
        "PT1H, 2024-03-08T00:00:00Z",
        "PT1H, 2024-11-01T00:00:00Z",
        "PT6H, 2024-11-01T00:00:00Z",
        "PT24H, 2024-03-08T00:00:00Z",
        "PT24H, 2024-11-01T00:00:00Z",
    })
    void aPartitionWithRowsThatNoRoundHasTakenIsAlwaysStillToBeReached(Duration freshness, Instant start) {
        DateTimeFormatter partitionOf = DateTimeFormatter.ofPattern("'dt='yyyy-MM-dd'/hr='H", Locale.ROOT)
                .withZone(ZoneId.of("America/New_York"));
        MaterializedDefinition definition =
                every(freshness).zone("America/New_York").timeFormats(BY_HOUR).build();
        Random random = new Random(1);
        Schedule schedule = new Schedule(TABLE, definition, Optional.of(start), Stream::empty);
        Set<String> stale = new HashSet<>();
        int rounds = 0;

        for (Instant now = start; now.isBefore(start.plus(DAY.multipliedBy(5))); now = now.plusSeconds(300)) {
            stale.add(partitionOf.format(now));
            if (random.nextInt(4) == 0 && schedule.isDueAt(now)) {
                PartitionScope scope = schedule.scopeAt(now);
                stale.removeIf(partition -> scope.contains(TABLE, partition));
                schedule = new Schedule(TABLE, definition, Optional.of(now), Stream::empty);
                rounds++;
            }
            assertThat(stale).as("at %s", now).allMatch(schedule::willReach);
        }

        assertThat(rounds).isGreaterThanOrEqualTo(4);
    }
}
