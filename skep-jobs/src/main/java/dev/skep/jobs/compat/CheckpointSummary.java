package dev.skep.jobs.compat;

import java.util.List;
import java.util.Optional;

/**
 * A job's checkpoints, as its cluster reports them. Times are in milliseconds, by the cluster's clock.
 *
 * @param recentlyFailed the failures among the few checkpoints that Flink keeps a history of
 * @param lastCompletedAt 0 if no checkpoint has completed
 * @param inProgressSince when each checkpoint that is still in progress was triggered
 * @param stoppingSavepoint the path of the latest savepoint, if the job was stopped with it
 */
public record CheckpointSummary(
        long completed,
        long failed,
        int recentlyFailed,
        long lastCompletedAt,
        long lastDuration,
        long averageDuration,
        List<Long> inProgressSince,
        Optional<String> stoppingSavepoint) {}
