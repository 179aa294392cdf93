package dev.skep.ops.doctor;

import dev.skep.core.table.TableName;
import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.JobReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Advice on a running job's settings, from its metrics. */
public final class JobAdvice {
    private static final String CHECK = "jobs";
    private static final int ENOUGH_HISTORY = 3;
    private static final int FEW_BUCKETS = 8;
    private static final long DAILY_BYTES_PER_BUCKET = 32L << 20;

    private JobAdvice() {}

    public static List<Finding> of(List<JobReading> jobs, ToIntFunction<TableName> buckets) {
        List<Finding> faults = new ArrayList<>();
        int running = 0;
        for (JobReading job : jobs) {
            JobReading.Activity activity = job.activity();
            if (activity != null) {
                running++;
                Optional.ofNullable(activity.checkpoints())
                        .flatMap(checkpoints -> checkpoints(job.name(), checkpoints))
                        .ifPresent(faults::add);
                activity.sinks().stream()
                        .filter(sink -> sink.commits() >= ENOUGH_HISTORY)
                        .forEach(sink -> buckets(sink, buckets.applyAsInt(sink.table()), job.time() - activity.since())
                                .ifPresent(faults::add));
            }
        }
        return Finding.orPass(
                faults, CHECK, running == 0 ? "none is running" : "no advice for the " + running + " running");
    }

    private static Optional<Finding> checkpoints(String job, JobReading.Checkpoints checkpoints) {
        String look = "Flink's page for the job shows which step holds them up.";
        if (checkpoints.recentlyFailed() >= ENOUGH_HISTORY) {
            return Optional.of(Finding.warn(
                    CHECK,
                    "%s: %d of the last checkpoints have failed".formatted(job, checkpoints.recentlyFailed()),
                    look));
        }
        return Optional.of(Finding.warn(
                        CHECK,
                        "%s: checkpoints take %s, and are due every %s"
                                .formatted(
                                        job,
                                        Humanize.time(checkpoints.averageMillis()),
                                        Humanize.time(checkpoints.intervalMillis())),
                        "Set execution.checkpointing.interval to %d s or more. %s"
                                .formatted(2 * checkpoints.averageMillis() / 1000 + 1, look)))
                .filter(any -> checkpoints.completed() >= ENOUGH_HISTORY
                        && checkpoints.averageMillis() > checkpoints.intervalMillis());
    }

    private static Optional<Finding> buckets(JobReading.Sink sink, int buckets, long uptime) {
        long daily = (long) ((double) sink.bytes()
                / Math.max(1, uptime)
                * (double) Duration.ofDays(1).toMillis());
        long enough = Math.max(1, daily / DAILY_BYTES_PER_BUCKET);
        return Optional.of(Finding.warn(
                        CHECK,
                        "%s has %d buckets for about %d MB a day, and its files average %d bytes"
                                .formatted(
                                        sink.table(), buckets, daily >> 20, sink.bytes() / Math.max(1, sink.files())),
                        "Create it with %s, or without any.".formatted(Humanize.count(enough, "bucket"))))
                .filter(any -> buckets > Math.max(FEW_BUCKETS, enough));
    }
}
