package dev.skep.server.tuning;

import dev.skep.jobs.run.Scaling;
import dev.skep.ops.survey.Humanize;
import dev.skep.server.tuning.LoadSample.SourceLoad;
import dev.skep.server.tuning.LoadSample.VertexLoad;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Decides a stream's size from one full window of its history.
 *
 * <p>It cannot flap: a size only grows, each new one is judged by a window of its own, and after one step back it is final.
 *
 * @param freeSlots empty where the cluster grows with its jobs
 */
record ScalingPolicy(Scaling scaling, LoadWindow window, OptionalInt freeSlots) {

    /** Less busy tasks wait for something other than their own work. */
    private static final double BUSY = 0.7;

    /** The new size is to leave a fifth of its time free. */
    private static final double TARGET_LOAD = 0.8;

    /** The share of the ideal gain that a new size must bring. */
    private static final double LEAST_GAIN = 0.2;

    /** What is to be done. */
    sealed interface Verdict {}

    /** The stream keeps up, or its new size has helped. */
    record KeepSize() implements Verdict {}

    record Grow(int parallelism, String reason) implements Verdict {}

    record GoBack(String reason) implements Verdict {}

    /** The stream is behind, and more tasks cannot help. The reason has no figure that changes by itself. */
    record CannotHelp(String reason) implements Verdict {}

    private record Limit(int parallelism, String reason) {}

    Verdict decide() {
        List<Integer> behind = window.sources().filter(window::isBehind).boxed().toList();
        if (behind.isEmpty()) {
            return new KeepSize();
        }
        boolean stalled = behind.stream().allMatch(window::isStalled);
        Scaling.Trial trial = scaling.trial();
        if (trial != null) {
            return judge(trial);
        }
        if (stalled) {
            return new CannotHelp("it reads nothing, so it waits for something other than tasks");
        }
        if (scaling.exhausted()) {
            return new CannotHelp("a larger size has been tried");
        }
        int source = behind.stream()
                .filter(one -> !window.isStalled(one))
                .findFirst()
                .orElseThrow();
        List<Integer> busy = IntStream.range(0, window.vertices().size())
                .filter(vertex -> window.busy(vertex) >= BUSY)
                .boxed()
                .sorted(Comparator.comparing(window::busy).reversed())
                .toList();
        if (busy.isEmpty()) {
            return new CannotHelp("no step keeps its tasks busy, as with a slow source or one key that has most rows");
        }
        VertexLoad bottleneck = window.vertices().get(busy.get(0));
        if (!scales(bottleneck)) {
            return new CannotHelp("the busiest step, " + bottleneck.name() + ", has a fixed parallelism of "
                    + bottleneck.parallelism());
        }
        return grow(source, busy.get(0));
    }

    private Verdict judge(Scaling.Trial trial) {
        double ideal = (double) scaling.parallelism() / trial.parallelism() - 1;
        return window.rowsPerSecond() >= trial.rowsPerSecond() * (1 + LEAST_GAIN * ideal)
                ? new KeepSize()
                : new GoBack(String.format(
                        Locale.ROOT,
                        "it read %,.0f rows a second, and %,.0f before",
                        window.rowsPerSecond(),
                        trial.rowsPerSecond()));
    }

    private boolean scales(VertexLoad vertex) {
        return !vertex.fixed() && vertex.maxParallelism() > 1 && vertex.parallelism() == scaling.parallelism();
    }

    private Verdict grow(int source, int bottleneck) {
        int present = scaling.parallelism();
        VertexLoad busiest = window.vertices().get(bottleneck);
        Limit limit = limitFor(busiest);
        int target = Math.min(wanted(source), limit.parallelism());
        OptionalInt partitions = busiest.source().map(SourceLoad::partitions).orElse(OptionalInt.empty());
        // The task with the most partitions sets the pace, so a size that leaves it as many gains nothing.
        while (partitions.isPresent()
                && target > present
                && target <= limit.parallelism()
                && mostOf(partitions.getAsInt(), target) == mostOf(partitions.getAsInt(), present)) {
            target++;
        }
        if (target <= present || target > limit.parallelism()) {
            return new CannotHelp(limit.reason());
        }
        return new Grow(
                target,
                String.format(
                        Locale.ROOT,
                        "%s, and %s was busy %.0f%% of the time",
                        lagOf(source),
                        busiest.name(),
                        100 * window.busy(bottleneck)));
    }

    private static int mostOf(int partitions, int tasks) {
        return (partitions + tasks - 1) / tasks;
    }

    /** Enough for the rows that arrive and for catching up, and at most twice as many tasks at a time. */
    private int wanted(int source) {
        int present = scaling.parallelism();
        if (!window.knowsBacklog(source)) {
            return 2 * present;
        }
        double needed = Math.max(0, window.rowsRead(source) + window.growth(source))
                + (double) window.backlog(source) / LoadWindow.WINDOWS_TO_CATCH_UP;
        double tasks = Math.ceil(present * needed / window.rowsRead(source) / TARGET_LOAD);
        return (int) Math.max(present + 1, Math.min(2.0 * present, tasks));
    }

    private Limit limitFor(VertexLoad busiest) {
        List<Limit> limits = new ArrayList<>();
        int most = scaling.bounds().most();
        limits.add(new Limit(most, "its bound is a parallelism of " + most));
        window.vertices().stream()
                .filter(this::scales)
                .forEach(vertex -> limits.add(new Limit(
                        vertex.maxParallelism(), "its state allows a parallelism of " + vertex.maxParallelism())));
        busiest.source()
                .ifPresent(source -> source.partitions()
                        .ifPresent(count -> limits.add(new Limit(
                                count,
                                "no more than %s can read %s"
                                        .formatted(Humanize.count(count, "task"), source.table())))));
        // Tasks share slots, so the job holds as many as its widest step has tasks.
        int held = window.vertices().stream()
                .mapToInt(VertexLoad::parallelism)
                .max()
                .orElseThrow();
        freeSlots.ifPresent(free -> limits.add(new Limit(held + free, "the cluster has too few free slots")));
        return limits.stream().min(Comparator.comparing(Limit::parallelism)).orElseThrow();
    }

    private String lagOf(int source) {
        String table = window.source(source).table();
        String time = Humanize.time(Math.round(window.seconds() * 1000));
        return window.knowsBacklog(source)
                ? String.format(
                        Locale.ROOT,
                        "the backlog in %s went from %,d to %,d rows in %s",
                        table,
                        window.backlog(source) - window.growth(source),
                        window.backlog(source),
                        time)
                : "it had not caught up with %s once in %s".formatted(table, time);
    }
}
