package dev.skep.ops.check;

import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.JobReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The usual checks of each job. */
public final class JobChecks {
    private static final long LEAST_IDLE = Duration.ofSeconds(90).toMillis();
    private static final long LEAST_WITHOUT_CHECKPOINT = Duration.ofMinutes(2).toMillis();

    /** If rows arrive at random, one gap in 22,000 is this many times as long as the mean gap. */
    private static final int USUAL_GAPS = 10;

    private JobChecks() {}

    /** Skips the jobs that belong to no run and write no Hive table, such as queries. */
    public static CheckRound of(List<JobReading> jobs, CheckPlan plan) {
        List<CheckRound.Entry> entries = new ArrayList<>();
        Set<String> unknown = new HashSet<>();
        for (JobReading job : jobs) {
            JobReading.Activity activity = job.activity();
            if (job.run().isEmpty() && (activity == null || activity.sinks().isEmpty())) {
                continue;
            }
            List<Optional<Check<RuleOutcome>>> checks = new ArrayList<>();
            checks.add(plan.usual(job.name(), "job", "", state(job)));
            if (activity != null) {
                Optional.ofNullable(activity.checkpoints())
                        .ifPresent(checkpoints -> checks.add(
                                plan.usual(job.name(), "checkpoints", "", checkpoints(checkpoints, job.time()))));
                // A Hive source falls idle when the job that fills its table does, and would only repeat that alert.
                activity.sources().stream()
                        .filter(source -> !source.hive() && source.idleMillis() >= 0)
                        .forEach(source -> checks.add(plan.usual(
                                job.name(),
                                "input",
                                source.name(),
                                input(
                                        source,
                                        job.time() - activity.since(),
                                        plan.idle().get(job.run())))));
            }
            // Nothing is known of the input of a job that is down or starting, so its alerts stay as they are.
            if (!List.of("stopped", "finished", "cancelled").contains(job.state())
                    && (activity == null || activity.sources().isEmpty())) {
                unknown.add(job.name());
            }
            checks.stream()
                    .flatMap(Optional::stream)
                    .filter(any -> plan.defaults() || plan.idle().containsKey(job.run()))
                    .forEach(check -> entries.add(new CheckRound.Entry(
                            check.run(outcome -> outcome, Throwable::toString, job.time()), check.sustain())));
        }
        plan.idle().keySet().stream()
                .filter(run -> jobs.stream().noneMatch(job -> job.run().equals(run)))
                .forEach(run -> entries.add(new CheckRound.Entry(
                        new CheckResult(
                                run + " job",
                                "job",
                                run,
                                CheckResult.Status.ERROR,
                                "this home has no run of that name",
                                System.currentTimeMillis()),
                        plan.sustain())));
        return new CheckRound(entries, last -> unknown.contains(last.subject()));
    }

    private static RuleOutcome state(JobReading job) {
        CheckResult.Status status =
                switch (job.state()) {
                    case "failed", "crashed", "restarting" -> CheckResult.Status.FAIL;
                    case "unreachable" -> CheckResult.Status.ERROR;
                    default -> CheckResult.Status.PASS;
                };
        return new RuleOutcome(
                status,
                Stream.of(job.statement(), job.state(), job.cause())
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining(": ")));
    }

    private static RuleOutcome checkpoints(JobReading.Checkpoints checkpoints, long now) {
        long age = now - checkpoints.lastCompleted();
        boolean passes = age <= Math.max(LEAST_WITHOUT_CHECKPOINT, 3 * checkpoints.intervalMillis());
        return RuleOutcome.of(
                passes,
                passes
                        ? Humanize.count(checkpoints.completed(), "checkpoint") + " completed"
                        : "no checkpoint for " + Humanize.time(age) + ", so nothing is committed");
    }

    private static RuleOutcome input(JobReading.Source source, long uptime, @Nullable Duration given) {
        long limit = given != null
                ? given.toMillis()
                : Math.max(LEAST_IDLE, USUAL_GAPS * (uptime - source.idleMillis()) / Math.max(1, source.rows()));
        if (source.idleMillis() > limit) {
            return RuleOutcome.of(
                    false, "no row from %s for %s".formatted(source.name(), Humanize.time(source.idleMillis())));
        }
        return source.rows() == 0
                ? new RuleOutcome(CheckResult.Status.WAITING, "no row from " + source.name() + " yet")
                : RuleOutcome.of(
                        true,
                        "%s from %s, the last %s ago"
                                .formatted(
                                        Humanize.count(source.rows(), "row"),
                                        source.name(),
                                        Humanize.time(source.idleMillis())));
    }
}
