package dev.skep.sql.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.JobControl;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.Outcome;
import dev.skep.jobs.run.SavedState;
import dev.skep.sql.error.StatementException;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** Follows the jobs of a script's writes: shows their progress, and tells the journal how they end. */
final class Watch {
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(2);
    private static final String DEAD = "dead records";
    private static final String SKIPPED = "skipped offsets";

    private record Report(JobStatus status, String text) {}

    private static final class Job {
        final Step step;
        final Attempt attempt;
        final Instant since = Instant.now();
        Instant reported = since;
        String report = "";

        Job(Step step, Attempt attempt) {
            this.step = step;
            this.attempt = attempt;
        }
    }

    private final Clusters clusters;
    private final JobControl control;
    private final Journal journal;
    private final Caller caller;
    private final Map<String, Job> jobs = new LinkedHashMap<>();

    Watch(Clusters clusters, Journal journal, Caller caller) {
        this.clusters = clusters;
        this.control = new JobControl(clusters);
        this.journal = journal;
        this.caller = caller;
    }

    void follow(Step step, Attempt attempt) {
        jobs.put(step.key(), new Job(step, attempt));
    }

    void forget(Step step) {
        jobs.remove(step.key());
    }

    void forgetAll() {
        jobs.clear();
    }

    Optional<Attempt> attemptOf(Step step) {
        return Optional.ofNullable(jobs.get(step.key())).map(job -> job.attempt);
    }

    boolean isEmpty() {
        return jobs.isEmpty();
    }

    /** Returns false if someone else has stopped a job. Throws if one has failed. */
    boolean poll() {
        boolean undisturbed = true;
        for (Job job : List.copyOf(jobs.values())) {
            Optional<Outcome> outcome = control.outcome(job.attempt);
            if (outcome.isEmpty()) {
                report(job);
            } else {
                end(job, outcome.get());
                undisturbed &= outcome.get().state() == Outcome.State.FINISHED;
                if (outcome.get().state() == Outcome.State.CANCELLED) {
                    throw job.step.failure(
                            new SkepException(ErrorCode.INTERRUPTED, "the job was cancelled on the cluster"));
                }
            }
        }
        return undisturbed;
    }

    /** Returns whether the job ended with its work kept: finished, or stopped with a savepoint. */
    boolean stop(Step step) {
        Job job = jobs.get(step.key());
        if (job == null) {
            return true;
        }
        if (caller.interruption().isAbandoned() || journal.hasLostLock()) {
            forget(step);
            return false;
        }
        caller.progress(step.summary() + ": stopping" + (job.attempt.checkpointed() ? " with a savepoint" : ""));
        Outcome outcome = control.stop(job.attempt);
        end(job, outcome);
        return outcome.state() != Outcome.State.CANCELLED;
    }

    /** As {@link #stop}, for every job. One that cannot be stopped does not keep the others running. */
    boolean stopAll() {
        boolean kept = true;
        List<RuntimeException> failures = new ArrayList<>();
        for (Job job : List.copyOf(jobs.values())) {
            try {
                kept &= stop(job.step);
            } catch (RuntimeException e) {
                jobs.remove(job.step.key());
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
        return kept;
    }

    private void end(Job job, Outcome outcome) {
        jobs.remove(job.step.key());
        journal.ended(job.step.key(), outcome);
        String name = job.step.summary();
        switch (outcome.state()) {
            case FINISHED ->
                caller.progress("%s: finished in %d s%s"
                        .formatted(
                                name, Duration.between(job.since, Instant.now()).toSeconds(), lossesAtEnd(job)));
            case STOPPED ->
                caller.progress(name + ": stopped with the savepoint " + outcome.savepoint() + lossesAtEnd(job));
            case CANCELLED -> caller.progress(name + ": cancelled");
            case FAILED ->
                throw new StatementException(
                        job.step.location(), clusters.failureOf(job.attempt.target(), job.attempt.job()));
            case STARTED ->
                throw job.step.failure(new SkepException(
                        ErrorCode.FLINK_UNREACHABLE,
                        "Flink no longer knows the job " + job.attempt.jobId(),
                        "The cluster has probably been restarted. Give the command again."));
        }
    }

    private String lossesAtEnd(Job job) {
        JobID id = job.attempt.job();
        return clusters.whileItRuns(
                        job.attempt.target(),
                        cluster -> Optional.of(count(DEAD, cluster.deadRecordsAtEnd(id))
                                + count(SKIPPED, cluster.skippedOffsetsAtEnd(id))))
                .orElse("");
    }

    private static String count(String label, Optional<Long> count) {
        return count.map(value -> String.format(Locale.ROOT, ", %s: %,d", label, value))
                .orElse("");
    }

    private void report(Job job) {
        if (Instant.now().isBefore(job.reported.plus(REPORT_INTERVAL))) {
            return;
        }
        job.reported = Instant.now();
        clusters.whileItRuns(job.attempt.target(), cluster -> describe(job, cluster))
                .filter(report -> !report.text().equals(job.report))
                .ifPresent(report -> {
                    job.report = report.text();
                    caller.figures(job.step.summary() + ": " + report.text());
                    if (report.status() == JobStatus.RUNNING) {
                        caller.underWay();
                    }
                });
    }

    private static Optional<Report> describe(Job job, Cluster cluster) {
        JobStatus status = cluster.status(job.attempt.job()).orElse(JobStatus.FINISHED);
        if (status.isTerminalState()) {
            return Optional.empty();
        }
        String report = status.name().toLowerCase(Locale.ROOT);
        if (status == JobStatus.RUNNING && job.attempt.checkpointed()) {
            report += ", checkpoints: "
                    + SavedState.lastCheckpoint(job.attempt.stateDirectories().get(0))
                    + cluster.committedRows(job.attempt.job())
                            .filter(rows -> rows > 0)
                            .map(rows -> String.format(Locale.ROOT, ", rows committed: %,d", rows))
                            .orElse("");
        }
        if (status == JobStatus.RUNNING) {
            report += count(DEAD, cluster.deadRecords(job.attempt.job()).filter(records -> records > 0))
                    + count(SKIPPED, cluster.skippedOffsets(job.attempt.job()).filter(offsets -> offsets > 0))
                    + count(
                            "late rows dropped",
                            cluster.lateRows(job.attempt.job()).filter(rows -> rows > 0));
        }
        return Optional.of(new Report(status, report));
    }
}
