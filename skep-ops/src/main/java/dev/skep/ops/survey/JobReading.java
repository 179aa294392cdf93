package dev.skep.ops.survey;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.table.TableName;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job at one moment. Only one that runs has sources, sinks and counts, which begin again when it restarts.
 *
 * @param name tells it from the home's other jobs, and stays when it is resumed
 * @param run empty if no run has started it
 * @param state as {@code skep jobs} has it, or {@code restarting}
 * @param cause why it is down, or empty
 * @param note what the supervisor has done or will do, or empty
 * @param page the address of Flink's own page, or empty
 */
public record JobReading(
        String name,
        String run,
        String id,
        String statement,
        String state,
        String page,
        long time,
        @Nullable Activity activity,
        String cause,
        String note) {
    public static final RecordType<Sample> SAMPLES = new RecordType<>("jobs", Sample.class, Duration.ofDays(1));

    /**
     * What a running job has done.
     *
     * @param since when it last began to run
     */
    public record Activity(
            long since,
            @Nullable Checkpoints checkpoints,
            List<Source> sources,
            List<Sink> sinks,
            long lateRows,
            long deadRows) {}

    /**
     * Its checkpoints so far.
     *
     * @param recentlyFailed among the last ten, and so without those that were due before the job had started
     * @param lastCompleted before the first, when the job was submitted
     * @param runningMillis the age of one that has not ended, or 0
     */
    public record Checkpoints(
            long intervalMillis,
            long completed,
            long failed,
            long recentlyFailed,
            long lastCompleted,
            long lastMillis,
            long averageMillis,
            long runningMillis) {}

    /**
     * One table that it reads.
     *
     * @param idleMillis for how long it has found nothing to read; -1 if it has ended or does not say
     */
    public record Source(String name, boolean hive, long rows, long idleMillis) {}

    /**
     * One Hive table that it writes.
     *
     * @param from the names of the sources that lead to it
     */
    public record Sink(
            TableName table,
            List<String> from,
            long received,
            long committed,
            long commits,
            long files,
            long bytes,
            long millisSinceCommit) {}

    /** A point of the job's series. */
    public record Sample(
            @JsonProperty("time") long time,
            @JsonProperty("since") long since,
            @JsonProperty("read") long read,
            @JsonProperty("committed") long committed,
            @JsonProperty("checkpointMillis") long checkpointMillis) {}

    public JobReading withPage(String other) {
        return new JobReading(name, run, id, statement, state, other, time, activity, cause, note);
    }

    public Optional<Sample> sample() {
        return Optional.ofNullable(activity)
                .map(now -> new Sample(
                        time,
                        now.since(),
                        now.sources().stream().mapToLong(Source::rows).sum(),
                        now.sinks().stream().mapToLong(Sink::committed).sum(),
                        Optional.ofNullable(now.checkpoints())
                                .map(Checkpoints::lastMillis)
                                .orElse(0L)));
    }
}
