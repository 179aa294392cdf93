package dev.skep.server.tuning;

import dev.skep.server.tuning.LoadSample.SourceLoad;
import dev.skep.server.tuning.LoadSample.VertexLoad;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What a job's samples say of one stretch of time, in which it has not restarted. Vertices are known by their index. */
record LoadWindow(List<LoadSample> samples) {

    /** A backlog that shrinks this slowly is not being caught up. */
    static final int WINDOWS_TO_CATCH_UP = 3;

    /** A backlog that takes less of the window to read is the ordinary one of a stream that keeps up. */
    private static final double LEAST_LAG = 0.1;

    private static final double MOST_IDLE = 0.05;

    LoadWindow {
        samples = List.copyOf(samples);
    }

    List<VertexLoad> vertices() {
        return last().vertices();
    }

    private LoadSample first() {
        return samples.get(0);
    }

    private LoadSample last() {
        return samples.get(samples.size() - 1);
    }

    double seconds() {
        return Duration.between(first().time(), last().time()).toMillis() / 1000.0;
    }

    /** A burst in one half of the window is no trend. */
    private List<LoadWindow> halves() {
        int middle = samples.size() / 2;
        return List.of(
                new LoadWindow(samples.subList(0, middle + 1)),
                new LoadWindow(samples.subList(middle, samples.size())));
    }

    IntStream sources() {
        return IntStream.range(0, vertices().size())
                .filter(vertex -> vertices().get(vertex).source().isPresent());
    }

    SourceLoad source(int vertex) {
        return sourceIn(last(), vertex);
    }

    private static SourceLoad sourceIn(LoadSample sample, int vertex) {
        return sample.vertices().get(vertex).source().orElseThrow();
    }

    long rowsRead(int vertex) {
        return source(vertex).rows() - sourceIn(first(), vertex).rows();
    }

    double rowsPerSecond() {
        return sources().mapToLong(this::rowsRead).sum() / seconds();
    }

    /** The share of their time that the vertex's tasks have worked, from 0 to 1. */
    double busy(int vertex) {
        return share(
                vertex,
                vertices().get(vertex).busy() - first().vertices().get(vertex).busy());
    }

    private double idle(int vertex) {
        return share(
                vertex,
                vertices().get(vertex).idle() - first().vertices().get(vertex).idle());
    }

    private double share(int vertex, long millis) {
        long all = totalOf(vertices().get(vertex)) - totalOf(first().vertices().get(vertex));
        return all <= 0 ? 0 : Math.max(0, Math.min(1, (double) millis / all));
    }

    private static long totalOf(VertexLoad vertex) {
        return vertex.busy() + vertex.blocked() + vertex.idle();
    }

    boolean knowsBacklog(int vertex) {
        return samples.stream()
                .allMatch(sample -> sourceIn(sample, vertex).backlog().isPresent());
    }

    long backlog(int vertex) {
        return source(vertex).backlog().orElseThrow();
    }

    /** Negative if the backlog has shrunk. */
    long growth(int vertex) {
        return backlog(vertex) - sourceIn(first(), vertex).backlog().orElseThrow();
    }

    /** Whether the source has been behind all along, and is not catching up. One that tells no backlog must never have run dry. */
    boolean isBehind(int vertex) {
        if (!knowsBacklog(vertex)) {
            return halves().stream().allMatch(half -> half.idle(vertex) < MOST_IDLE);
        }
        // Kafka counts the marker that ends a transaction, which is no row.
        int markers = source(vertex).partitions().orElse(0);
        return samples.stream()
                        .allMatch(sample -> sourceIn(sample, vertex).backlog().orElseThrow() > markers)
                && halves().stream().allMatch(half -> half.backlog(vertex) > LEAST_LAG * rowsRead(vertex))
                && backlog(vertex) > -2L * WINDOWS_TO_CATCH_UP * halves().get(1).growth(vertex);
    }

    /** Whether the source has read nothing for half the window. */
    boolean isStalled(int vertex) {
        return halves().stream().anyMatch(half -> half.rowsRead(vertex) <= 0);
    }
}
