package dev.skep.jobs.compat;

import java.util.List;
import org.apache.flink.api.common.JobStatus;

/**
 * A job's graph, as its cluster reports it. Times are in epoch milliseconds, by the cluster's clock.
 *
 * @param now when the cluster made this answer
 * @param runningSince when the job last began to run
 */
public record JobDetails(JobStatus status, long now, long startTime, long runningSince, List<Vertex> vertices) {
    /**
     * A chain of operators.
     *
     * @param inputs the ids of the vertices that it reads from
     */
    public record Vertex(
            String id, String name, String description, List<String> inputs, boolean ended, VertexSize size) {}

    /**
     * How many tasks a vertex has, and how many its state allows.
     *
     * @param running whether every one has got its slot and restored its state
     */
    public record VertexSize(int parallelism, int maxParallelism, boolean running) {}
}
