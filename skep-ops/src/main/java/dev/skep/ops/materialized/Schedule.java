package dev.skep.ops.materialized;

import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionValues;
import dev.skep.ops.sql.PartitionScope;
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
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * When a table in full mode is refreshed: once in each period of its freshness, counted from midnight in its time
 * zone. Its last round is on record beside the table, so a restart neither repeats nor forgets one.
 */
public final class Schedule {
    public static final String ZONE = "table.local-time-zone";

    private static final int MOST_PERIODS_TO_NAME = 1000;

    private final HiveTable table;
    private final MaterializedDefinition definition;
    private final Optional<Instant> lastProgress;
    private final Optional<Long> lastPeriod;
    private final Supplier<Stream<Schedule>> sources;

    public Schedule(MaterializedTable table) {
        this(
                table.table(),
                table.definition(),
                table.progress().latest().map(last -> Instant.ofEpochMilli(last.epochMillis())),
                () -> table.definition().sources().hive().stream()
                        .flatMap(name -> MaterializedTable.find(table.metastore(), name).stream())
                        .map(Schedule::new));
    }

    /**
     * Takes what the metastore and the table's files would say.
     *
     * @param lastProgress when the last round began or, for a continuous table, when its stream last reported
     * @param sources the materialized tables that the query reads
     */
    Schedule(
            HiveTable table,
            MaterializedDefinition definition,
            Optional<Instant> lastProgress,
            Supplier<Stream<Schedule>> sources) {
        this.table = table;
        this.definition = definition;
        this.lastProgress = lastProgress;
        this.lastPeriod = lastProgress.map(this::periodOf);
        this.sources = sources;
    }

    public boolean isDueAt(Instant now) {
        return lastPeriod.isEmpty() || (isBehind(now) && !awaitsSources(now));
    }

    /** A round waits up to half a period for the materialized tables that the query reads to catch up. */
    private boolean awaitsSources(Instant now) {
        long period = periodOf(now);
        return periodOf(now.minus(definition.freshness().dividedBy(2))) < period
                && sources.get()
                        .filter(source -> !source.definition.suspended())
                        .anyMatch(source -> source.definition.continuous()
                                ? source.lastProgress
                                        // The reported checkpoint may have begun one interval earlier.
                                        .filter(time -> periodOf(time.minus(source.definition.freshness())) >= period)
                                        .isEmpty()
                                : source.isBehind(now));
    }

    private boolean isBehind(Instant now) {
        return lastPeriod.map(last -> periodOf(now) > last).orElse(true);
    }

    /** The partitions of the periods that have ended since the last round. The first round takes the whole table. */
    PartitionScope scopeAt(Instant now) {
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
                .map(start ->
                        new PartitionScope(LongStream.iterate(start, second -> second < end, second -> second + step)
                                .mapToObj(this::boxAt)
                                .distinct()
                                .toList()))
                .orElse(PartitionScope.ALL);
    }

    /** Whether a later round will refresh the partition. */
    boolean willReach(String partition) {
        if (definition.suspended() || lastPeriod.isEmpty()) {
            return !definition.suspended();
        }
        Map<String, PartitionScope.Range> next = boxAt(lastPeriod.get() * definition.freshnessSeconds());
        Map<String, String> values = PartitionScope.valuesOf(table, partition);
        return table.partitionKeys().stream()
                        .filter(key -> next.containsKey(key.name()))
                        .mapToInt(key -> PartitionScope.order(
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

    private Map<String, PartitionScope.Range> boxAt(long localSecond) {
        LocalDateTime start = LocalDateTime.ofEpochSecond(localSecond, 0, ZoneOffset.UTC);
        Map<String, PartitionScope.Range> box = new HashMap<>();
        for (Column key : table.partitionKeys()) {
            Optional.ofNullable(definition.timeFormats().get(key.name()))
                    .ifPresent(pattern -> box.put(
                            key.name(),
                            PartitionScope.Range.of(PartitionValues.respell(
                                    key,
                                    DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
                                            .format(start)))));
        }
        return box;
    }
}
