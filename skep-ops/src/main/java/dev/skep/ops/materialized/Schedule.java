package dev.skep.ops.materialized;

import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.Column;
import dev.skep.core.table.PartitionValues;
import dev.skep.ops.sql.Scope;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * When a table in full mode is refreshed: once in each period of its freshness, counted from midnight in its time
 * zone. Its last round is on record beside the table, so a restart neither repeats nor forgets one.
 */
public final class Schedule {
    public static final String ZONE = "table.local-time-zone";

    private static final int MOST_PERIODS_TO_NAME = 1000;

    private final MaterializedTable table;
    private final MaterializedDefinition definition;
    private final Optional<Long> lastPeriod;

    public Schedule(MaterializedTable table) {
        this.table = table;
        this.definition = table.definition();
        this.lastPeriod = table.progress().latest().map(last -> periodOf(Instant.ofEpochMilli(last.epochMillis())));
    }

    public boolean isDueAt(Instant now) {
        return lastPeriod.isEmpty() || (isBehind(now) && !awaitsSources(now));
    }

    /** The materialized tables that it reads get up to half a period to catch up. */
    private boolean awaitsSources(Instant now) {
        long period = periodOf(now);
        return periodOf(now.minus(definition.freshness().dividedBy(2))) < period
                && definition.sources().hive().stream()
                        .flatMap(name -> MaterializedTable.find(table.metastore(), name).stream())
                        .filter(source -> !source.definition().suspended())
                        .anyMatch(source -> source.definition().continuous()
                                ? Standing.of(source)
                                        .reported()
                                        // The checkpoint that it speaks of may have begun an interval before.
                                        .filter(time -> periodOf(time.minus(
                                                        source.definition().freshness()))
                                                >= period)
                                        .isEmpty()
                                : new Schedule(source).isBehind(now));
    }

    private boolean isBehind(Instant now) {
        return lastPeriod.map(last -> periodOf(now) > last).orElse(true);
    }

    /** The partitions of the periods that have ended since the last round. The first round takes the whole table. */
    Scope scopeAt(Instant now) {
        long length = definition.freshnessSeconds();
        // A period has several partitions if their keys are finer than it.
        long step = LongStream.of(1, 60, 3600, 86_400)
                .filter(unit -> length % unit == 0 && !boxAt(unit).equals(boxAt(0)))
                .findFirst()
                .orElse(length % 86_400 == 0 ? 86_400 : length);
        long end = periodOf(now) * length;
        return lastPeriod
                .map(last -> last * length)
                .filter(start -> (end - start) / step <= MOST_PERIODS_TO_NAME)
                .map(start -> new Scope(LongStream.iterate(start, second -> second < end, second -> second + step)
                        .mapToObj(this::boxAt)
                        .distinct()
                        .toList()))
                .orElse(Scope.ALL);
    }

    /** Whether a later round will refresh the partition. */
    boolean willReach(String partition) {
        if (definition.suspended() || lastPeriod.isEmpty()) {
            return !definition.suspended();
        }
        Map<String, Scope.Range> next = boxAt(lastPeriod.get() * definition.freshnessSeconds());
        Map<String, String> values = Scope.valuesOf(table.table(), partition);
        return table.table().partitionKeys().stream()
                        .filter(key -> next.containsKey(key.name()))
                        .mapToInt(key -> Scope.order(
                                key,
                                values.getOrDefault(key.name(), ""),
                                Objects.requireNonNull(next.get(key.name())).first()))
                        .filter(order -> order != 0)
                        .findFirst()
                        .orElse(0)
                >= 0;
    }

    private long periodOf(Instant time) {
        ZoneId zone =
                ZoneId.of(Objects.requireNonNull(definition.session().options().get(ZONE)));
        return Math.floorDiv(
                LocalDateTime.ofInstant(time, zone).toEpochSecond(ZoneOffset.UTC), definition.freshnessSeconds());
    }

    private Map<String, Scope.Range> boxAt(long localSecond) {
        LocalDateTime start = LocalDateTime.ofEpochSecond(localSecond, 0, ZoneOffset.UTC);
        Map<String, Scope.Range> box = new HashMap<>();
        for (Column key : table.table().partitionKeys()) {
            Optional.ofNullable(definition.timeFormats().get(key.name()))
                    .ifPresent(pattern -> box.put(
                            key.name(),
                            Scope.Range.of(PartitionValues.respell(
                                    key,
                                    DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
                                            .format(start)))));
        }
        return box;
    }
}
