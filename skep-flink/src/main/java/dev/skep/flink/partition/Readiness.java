package dev.skep.flink.partition;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Decides when a partition is ready. It judges a checkpoint by the watermark at its barrier, and only once
 * its rows are committed, so a partition is never ready without a row that came before that watermark.
 */
public final class Readiness {
    private static final int REMEMBERED_IDLE = 1000;

    /**
     * What a checkpoint holds.
     *
     * @param waiting the partitions with rows that no mark covers, and when their first came
     * @param watermark the last by which partitions were marked
     * @param markedWhenIdle partitions that were marked ahead of the watermark
     */
    public record State(
            @JsonProperty("waiting") Map<String, Long> waiting,
            @JsonProperty("watermark") long watermark,
            @JsonProperty("markedWhenIdle") List<String> markedWhenIdle) {
        public static final State START = new State(Map.of(), Long.MIN_VALUE, List.of());
    }

    /** Late rows are those that went to a partition after its time had passed. */
    public record Verdict(List<String> ready, long lateRows) {}

    private record Arrivals(long first, long rows) {
        Arrivals and(Arrivals later) {
            return new Arrivals(first, rows + later.rows);
        }
    }

    private record Checkpointed(Map<String, Arrivals> arrivals, long watermark, boolean idle, boolean ended) {}

    private final CommitPlan plan;
    private final Function<String, Optional<LocalDateTime>> times;
    private final LongSupplier clock;
    private final long delay;
    private final Map<String, Long> waiting;
    private final Set<String> markedWhenIdle;
    private final NavigableMap<Long, Checkpointed> checkpointed = new TreeMap<>();
    private Map<String, Arrivals> arrivals = new TreeMap<>();
    private long markedThrough;
    private long watermark = Long.MIN_VALUE;
    private long lastSignOfLife;
    private boolean ended;

    public Readiness(
            CommitPlan plan, Function<String, Optional<LocalDateTime>> times, LongSupplier clock, State state) {
        this.plan = plan;
        this.times = times;
        this.clock = clock;
        this.delay = plan.options().get(PartitionOptions.DELAY).toMillis();
        this.waiting = new TreeMap<>(state.waiting());
        this.markedWhenIdle = new LinkedHashSet<>(state.markedWhenIdle());
        this.markedThrough = state.watermark();
        this.lastSignOfLife = clock.getAsLong();
    }

    public void rowsArrived(String partition, long rows) {
        lastSignOfLife = clock.getAsLong();
        arrivals.merge(partition, new Arrivals(lastSignOfLife, rows), Arrivals::and);
    }

    public void watermarkArrived(long time) {
        if (time > watermark) {
            watermark = time;
            lastSignOfLife = clock.getAsLong();
        }
    }

    public void inputEnded() {
        ended = true;
    }

    public State checkpoint(long checkpoint) {
        long timeout = plan.options().get(PartitionOptions.IDLE_TIMEOUT).toMillis();
        boolean idle = timeout > 0 && arrivals.isEmpty() && clock.getAsLong() - lastSignOfLife >= timeout;
        checkpointed.put(checkpoint, new Checkpointed(arrivals, watermark, idle, ended));
        arrivals = new TreeMap<>();
        Map<String, Long> all = new TreeMap<>(waiting);
        checkpointed
                .values()
                .forEach(
                        each -> each.arrivals().forEach((partition, rows) -> all.putIfAbsent(partition, rows.first())));
        return new State(all, markedThrough, List.copyOf(markedWhenIdle));
    }

    /** Call it when the rows through a checkpoint are in the table. If marking then fails, the job must restart. */
    public Verdict committedThrough(long checkpoint) {
        SortedMap<Long, Checkpointed> done = checkpointed.headMap(checkpoint, true);
        if (done.isEmpty()) {
            return new Verdict(List.of(), 0);
        }
        long late = 0;
        for (Checkpointed each : done.values()) {
            for (Map.Entry<String, Arrivals> entry : each.arrivals().entrySet()) {
                waiting.putIfAbsent(entry.getKey(), entry.getValue().first());
                late += isLate(entry.getKey()) ? entry.getValue().rows() : 0;
            }
        }
        Checkpointed last = Objects.requireNonNull(done.get(done.lastKey()));
        done.clear();
        markedThrough = Math.max(markedThrough, last.watermark());
        List<String> ready = waiting.entrySet().stream()
                .filter(entry -> last.ended() || isReady(entry.getKey(), entry.getValue(), last.idle()))
                .map(Map.Entry::getKey)
                .toList();
        ready.forEach(waiting::remove);
        if (last.idle() && plan.byPartitionTime()) {
            markedWhenIdle.addAll(ready);
        }
        markedWhenIdle.removeIf(partition -> hasPassed(partition, markedThrough, plan.watermarkZone()));
        markedWhenIdle.stream()
                .limit(Math.max(0, markedWhenIdle.size() - REMEMBERED_IDLE))
                .toList()
                .forEach(markedWhenIdle::remove);
        return new Verdict(ready, late);
    }

    private boolean isLate(String partition) {
        return plan.byPartitionTime()
                && times.apply(partition).isPresent()
                && (markedWhenIdle.contains(partition) || hasPassed(partition, markedThrough, plan.watermarkZone()));
    }

    private boolean isReady(String partition, long firstRow, boolean idle) {
        if (!plan.byPartitionTime()) {
            return delay == 0 || clock.getAsLong() > firstRow + delay;
        }
        return hasPassed(partition, markedThrough, plan.watermarkZone())
                || markedWhenIdle.contains(partition)
                || (idle && hasPassed(partition, clock.getAsLong(), plan.clockZone()));
    }

    /**
     * The delay is wall-clock time, so a day of 25 hours is not cut short, and an hour that comes twice is waited
     * out. A partition without a time has nothing to wait for.
     */
    private boolean hasPassed(String partition, long time, ZoneId zone) {
        return times.apply(partition)
                .map(start -> time
                        > start.plus(Duration.ofMillis(delay))
                                .atZone(zone)
                                .withLaterOffsetAtOverlap()
                                .toInstant()
                                .toEpochMilli())
                .orElse(true);
    }

    public int waitingPartitions() {
        return waiting.size();
    }
}
