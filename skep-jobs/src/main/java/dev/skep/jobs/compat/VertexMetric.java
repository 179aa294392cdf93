package dev.skep.jobs.compat;

/**
 * One metric of a vertex, over all its subtasks.
 *
 * @param name the operator's scope, a dot, and the metric's own name
 */
public record VertexMetric(String name, long sum, long min) {}
