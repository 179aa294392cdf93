package dev.skep.server.monitor;

import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.JobCounters;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.compat.CheckpointSummary;
import dev.skep.jobs.compat.FlinkNames;
import dev.skep.jobs.compat.JobDetails;
import dev.skep.jobs.compat.VertexMetric;
import dev.skep.jobs.run.Runs;
import dev.skep.ops.survey.JobReading;
import dev.skep.sql.JobListing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** A running job's metrics, as Flink last fetched them. Each request makes Flink fetch them again. */
public final class JobMetrics {
    private static final Pattern WANTED =
            Pattern.compile(".*\\.(%s|%s|%s|filesRead|staged(Files|Bytes)|commits|committedRows|millisSinceCommit)"
                            .formatted(FlinkNames.SOURCE_IDLE_TIME, FlinkNames.LATE_RECORDS, JobCounters.DEAD_RECORDS)
                    + "|(%s|Write_).*\\.(%s|%s)"
                            .formatted(FlinkNames.SOURCE_SCOPE, FlinkNames.RECORDS_IN, FlinkNames.RECORDS_OUT));
    private static final Pattern COMMIT = Pattern.compile("^" + JobCounters.COMMITTER_OPERATOR + "(\\w+\\.\\S+)");

    private final Cluster cluster;
    private final JobID job;
    private final JobDetails details;
    private final Map<String, JobDetails.Vertex> vertices = new LinkedHashMap<>();
    private final Map<String, List<VertexMetric>> metrics = new HashMap<>();

    /** This machine's clock, less the cluster's. */
    private final long skew;

    public JobMetrics(Cluster cluster, JobID job) {
        this.cluster = cluster;
        this.job = job;
        this.details = cluster.details(job);
        long difference = System.currentTimeMillis() - details.now();
        // The answer may be a few seconds old.
        this.skew = Math.abs(difference) < 5000 ? 0 : difference;
        details.vertices().forEach(vertex -> vertices.put(vertex.id(), vertex));
    }

    public boolean isRestarting() {
        return List.of(JobStatus.RESTARTING, JobStatus.FAILING).contains(details.status());
    }

    public String page() {
        return cluster.address().toString().replaceFirst("/*$", "/#/job/running/" + job + "/overview");
    }

    public Optional<JobReading.Activity> activity() {
        if (details.status() != JobStatus.RUNNING) {
            return Optional.empty();
        }
        Map<String, JobReading.Source> sources = new LinkedHashMap<>();
        for (JobDetails.Vertex vertex : details.vertices()) {
            List<VertexMetric> wanted = cluster.metrics(job, vertex, WANTED.asMatchPredicate());
            metrics.put(vertex.id(), wanted);
            if (FlinkNames.beginsWithSource(vertex) && !wanted.isEmpty()) {
                sources.put(vertex.id(), source(vertex));
            }
        }
        List<JobReading.Sink> sinks = new ArrayList<>();
        for (JobDetails.Vertex vertex : details.vertices()) {
            Matcher commit = COMMIT.matcher(vertex.name());
            if (commit.find()) {
                sinks.add(sink(vertex.id(), commit.group(1), sources));
            }
        }
        return Optional.of(new JobReading.Activity(
                details.runningSince() + skew,
                cluster.checkpoints(job).map(this::checkpoints).orElse(null),
                List.copyOf(sources.values().stream()
                        .collect(Collectors.toMap(
                                JobReading.Source::name, source -> source, JobMetrics::merge, LinkedHashMap::new))
                        .values()),
                sinks,
                sum(vertices.keySet(), "", FlinkNames.LATE_RECORDS),
                sum(vertices.keySet(), "", JobCounters.DEAD_RECORDS)));
    }

    /** Merges two scans of one table. */
    private static JobReading.Source merge(JobReading.Source one, JobReading.Source other) {
        return new JobReading.Source(
                one.name(), one.hive(), one.rows() + other.rows(), Math.min(one.idleMillis(), other.idleMillis()));
    }

    private JobReading.Source source(JobDetails.Vertex vertex) {
        List<String> own = List.of(vertex.id());
        return new JobReading.Source(
                FlinkNames.sourceOf(vertex),
                find(own, FlinkNames.SOURCE_SCOPE, "filesRead").findAny().isPresent(),
                sum(own, FlinkNames.SOURCE_SCOPE, FlinkNames.RECORDS_OUT),
                vertex.ended()
                        ? -1
                        : find(own, FlinkNames.SOURCE_SCOPE, FlinkNames.SOURCE_IDLE_TIME)
                                .mapToLong(VertexMetric::min)
                                .min()
                                .orElse(-1));
    }

    private JobReading.Sink sink(String id, String table, Map<String, JobReading.Source> sources) {
        List<String> own = List.of(id);
        List<String> writers = inputsOf(id);
        String writer = FlinkNames.scopeOf(JobCounters.WRITER_OPERATOR + table);
        Set<String> above = new LinkedHashSet<>();
        for (List<String> level = writers; above.addAll(level); ) {
            level = level.stream()
                    .flatMap(vertex -> inputsOf(vertex).stream())
                    .distinct()
                    .toList();
        }
        return new JobReading.Sink(
                TableName.parse(table, "default"),
                above.stream()
                        .flatMap(vertex -> Stream.ofNullable(sources.get(vertex)))
                        .map(JobReading.Source::name)
                        .distinct()
                        .toList(),
                sum(writers, writer, FlinkNames.RECORDS_IN),
                sum(own, "", "committedRows"),
                sum(own, "", "commits"),
                sum(writers, writer, "stagedFiles"),
                sum(writers, writer, "stagedBytes"),
                sum(own, "", "millisSinceCommit"));
    }

    private List<String> inputsOf(String id) {
        return Objects.requireNonNull(vertices.get(id)).inputs();
    }

    private Stream<VertexMetric> find(Collection<String> ids, String operator, String name) {
        return ids.stream()
                .flatMap(id -> metrics.getOrDefault(id, List.of()).stream())
                .filter(metric ->
                        metric.name().startsWith(operator) && metric.name().endsWith("." + name));
    }

    private long sum(Collection<String> ids, String operator, String name) {
        return find(ids, operator, name).mapToLong(VertexMetric::sum).sum();
    }

    private JobReading.Checkpoints checkpoints(CheckpointSummary summary) {
        long running = summary.inProgressSince().stream()
                .mapToLong(since -> details.now() - since)
                .reduce(0, Math::max);
        return new JobReading.Checkpoints(
                // A job that takes only savepoints has the longest interval there is.
                Math.min(cluster.checkpointInterval(job), Duration.ofDays(365).toMillis()),
                summary.completed(),
                summary.failed(),
                summary.recentlyFailed(),
                Math.max(summary.lastCompletedAt(), details.startTime()) + skew,
                summary.lastDuration(),
                summary.averageDuration(),
                running);
    }

    /** The jobs, with the metrics of those that run. */
    public static List<JobReading> readings(List<JobListing.Line> lines, Clusters clusters) {
        Map<String, Integer> counts = new HashMap<>();
        List<JobReading> readings = new ArrayList<>();
        for (JobListing.Line line : lines) {
            Runs.Job job = line.job();
            if (job.id().isEmpty() && line.note().isEmpty()) {
                // A command's failure outside its jobs is its scheduler's to report.
                continue;
            }
            String stem = job.run().orElse(job.statement());
            int number = counts.merge(stem, 1, Integer::sum);
            Optional<JobMetrics> figures = job.state().equals("running")
                    ? clusters.ifRunning(job.target())
                            .map(cluster -> new JobMetrics(cluster, JobID.fromHexString(job.id())))
                    : Optional.empty();
            readings.add(new JobReading(
                    number == 1 ? stem : stem + "#" + number,
                    job.run().orElse(""),
                    job.id(),
                    job.statement(),
                    figures.filter(JobMetrics::isRestarting).isPresent() ? "restarting" : job.state(),
                    figures.map(JobMetrics::page).orElse(""),
                    System.currentTimeMillis(),
                    figures.flatMap(JobMetrics::activity).orElse(null),
                    line.cause().orElse(""),
                    line.note().orElse("")));
        }
        return readings;
    }
}
