package dev.skep.server.tuning;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The counters of a job at one moment, while all its tasks run.
 *
 * @param runningSince when it last began to run, at which its counters began at zero
 */
record LoadSample(Instant time, long runningSince, List<VertexLoad> vertices) {

    /** Whether both count from the same start. Just after a restart, a cluster may still answer with the counters from before. */
    boolean continues(LoadSample earlier) {
        return runningSince == earlier.runningSince
                && vertices.size() == earlier.vertices.size()
                && rowsRead() >= earlier.rowsRead();
    }

    private long rowsRead() {
        return vertices.stream()
                .flatMap(vertex -> vertex.source().stream())
                .mapToLong(SourceLoad::rows)
                .sum();
    }

    /**
     * One chain of operators. Its times are in milliseconds, summed over its tasks.
     *
     * @param blocked the time that it has waited for the operators after it
     * @param fixed whether it keeps its parallelism whatever the job's is
     */
    record VertexLoad(
            String name,
            int parallelism,
            int maxParallelism,
            boolean fixed,
            long busy,
            long blocked,
            long idle,
            Optional<SourceLoad> source) {}

    /**
     * The source at the head of a chain.
     *
     * @param backlog the rows that it has yet to read, if it can tell
     * @param partitions how many tasks can read it at once, if there is a limit
     */
    record SourceLoad(String table, long rows, OptionalLong backlog, OptionalInt partitions) {}
}
