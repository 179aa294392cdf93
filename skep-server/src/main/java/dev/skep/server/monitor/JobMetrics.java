package dev.skep.server.monitor;

import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.JobCounters;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Runs;
import dev.skep.ops.survey.JobReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedMetric;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A running job's metrics, as Flink last fetched them. Each request makes Flink fetch them again. */
public final class JobMetrics {
    private static final Pattern WANTED = Pattern.compile(
            ".*\\.(sourceIdleTime|filesRead|numLateRecordsDropped|lateRecordsDropped|deadRecords|staged(Files|Bytes)|commits|committedRows|millisSinceCommit)"
                    + "|(Source_|Write_).*\\.numRecords(In|Out)");
    private static final Pattern SCAN = Pattern.compile("table=\\[\\[[^,\\]]+, ([^,\\]]+), ([^,\\]]+)");
    private static final Pattern COMMIT = Pattern.compile("^Commit (\\w+\\.\\S+)");

    /** Flink cuts an operator's name in its metrics. */
    private static final int NAME_LENGTH = 80;

    private final Cluster cluster;
    private final JobID job;
    private final JobDetailsInfo details;
    private final Map<String, JsonNode> nodes = new LinkedHashMap<>();
    private final Map<String, Collection<AggregatedMetric>> metrics = new HashMap<>();

    /** This machine's clock, less the cluster's. */
    private final long skew;

    public JobMetrics(Cluster cluster, JobID job) {
        this.cluster = cluster;
        this.job = job;
        this.details = cluster.details(job);
        long difference = System.currentTimeMillis() - details.getNow();
        // The answer may be a few seconds old.
        this.skew = Math.abs(difference) < 5000 ? 0 : difference;
        tree(details)
                .path("plan")
                .path("nodes")
                .forEach(node -> nodes.put(node.path("id").asText(), node));
    }

    private static JsonNode tree(Object answer) {
        return RestMapperUtils.getStrictObjectMapper().valueToTree(answer);
    }

    public boolean isRestarting() {
        return List.of(JobStatus.RESTARTING, JobStatus.FAILING).contains(details.getJobStatus());
    }

    public String page() {
        return cluster.address().toString().replaceFirst("/*$", "/#/job/running/" + job + "/overview");
    }

    public Optional<JobReading.Activity> activity() {
        if (details.getJobStatus() != JobStatus.RUNNING) {
            return Optional.empty();
        }
        Map<String, JobReading.Source> sources = new LinkedHashMap<>();
        for (JobDetailsInfo.JobVertexDetailsInfo vertex : details.getJobVertexInfos()) {
            String id = vertex.getJobVertexID().toHexString();
            List<String> names = cluster.metrics(job, vertex, List.of()).stream()
                    .map(AggregatedMetric::getId)
                    .filter(WANTED.asMatchPredicate())
                    .toList();
            metrics.put(id, names.isEmpty() ? List.of() : cluster.metrics(job, vertex, names));
            if (vertex.getName().startsWith("Source: ") && !names.isEmpty()) {
                sources.put(id, source(id, vertex));
            }
        }
        List<JobReading.Sink> sinks = new ArrayList<>();
        for (JobDetailsInfo.JobVertexDetailsInfo vertex : details.getJobVertexInfos()) {
            Matcher commit = COMMIT.matcher(vertex.getName());
            if (commit.find()) {
                sinks.add(sink(vertex.getJobVertexID().toHexString(), commit.group(1), sources));
            }
        }
        return Optional.of(new JobReading.Activity(
                details.getTimestamps().getOrDefault(JobStatus.RUNNING, details.getStartTime()) + skew,
                cluster.checkpoints(job)
                        .map(JobMetrics::tree)
                        .map(this::checkpoints)
                        .orElse(null),
                List.copyOf(sources.values().stream()
                        .collect(Collectors.toMap(
                                JobReading.Source::name, source -> source, JobMetrics::merge, LinkedHashMap::new))
                        .values()),
                sinks,
                sum(nodes.keySet(), "", "numLateRecordsDropped") + sum(nodes.keySet(), "", "lateRecordsDropped"),
                sum(nodes.keySet(), "", JobCounters.DEAD_RECORDS)));
    }

    /** Merges two scans of one table. */
    private static JobReading.Source merge(JobReading.Source one, JobReading.Source other) {
        return new JobReading.Source(
                one.name(), one.hive(), one.rows() + other.rows(), Math.min(one.idleMillis(), other.idleMillis()));
    }

    private JobReading.Source source(String id, JobDetailsInfo.JobVertexDetailsInfo vertex) {
        Matcher scan = SCAN.matcher(
                StringEscapeUtils.unescapeHtml4(node(id).path("description").asText()));
        return new JobReading.Source(
                scan.find()
                        ? scan.group(1) + "." + scan.group(2)
                        : vertex.getName().replaceFirst("Source: (.*?)(\\[\\d+].*| -> .*|$)", "$1"),
                find(List.of(id), "Source_", "filesRead").findAny().isPresent(),
                sum(List.of(id), "Source_", "numRecordsOut"),
                vertex.getExecutionState().isTerminal()
                        ? -1
                        : find(List.of(id), "Source_", "sourceIdleTime")
                                .mapToLong(idle -> idle.getMin().longValue())
                                .min()
                                .orElse(-1));
    }

    private JobReading.Sink sink(String id, String table, Map<String, JobReading.Source> sources) {
        List<String> own = List.of(id);
        List<String> writers = inputsOf(id);
        String writer = StringUtils.left("Write " + table, NAME_LENGTH).replaceAll("[ .:,]", "_") + ".";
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
                sum(writers, writer, "numRecordsIn"),
                sum(own, "", "committedRows"),
                sum(own, "", "commits"),
                sum(writers, writer, "stagedFiles"),
                sum(writers, writer, "stagedBytes"),
                sum(own, "", "millisSinceCommit"));
    }

    private JsonNode node(String id) {
        return Objects.requireNonNull(nodes.get(id));
    }

    private List<String> inputsOf(String id) {
        return node(id).path("inputs").findValuesAsText("id");
    }

    private Stream<AggregatedMetric> find(Collection<String> vertices, String operator, String name) {
        return vertices.stream()
                .flatMap(id -> metrics.getOrDefault(id, List.of()).stream())
                .filter(metric ->
                        metric.getId().startsWith(operator) && metric.getId().endsWith("." + name));
    }

    private long sum(Collection<String> vertices, String operator, String name) {
        return find(vertices, operator, name)
                .mapToLong(metric -> metric.getSum().longValue())
                .sum();
    }

    private JobReading.Checkpoints checkpoints(JsonNode statistics) {
        JsonNode last = statistics.path("latest").path("completed");
        long running = 0;
        for (JsonNode checkpoint : statistics.path("history")) {
            if (checkpoint.path("status").asText().equals("IN_PROGRESS")) {
                running = Math.max(
                        running,
                        details.getNow() - checkpoint.path("trigger_timestamp").asLong());
            }
        }
        return new JobReading.Checkpoints(
                // A job that takes only savepoints has the longest interval there is.
                Math.min(
                        tree(cluster.checkpointSettings(job)).path("interval").asLong(),
                        Duration.ofDays(365).toMillis()),
                statistics.at("/counts/completed").asLong(),
                statistics.at("/counts/failed").asLong(),
                Collections.frequency(statistics.path("history").findValuesAsText("status"), "FAILED"),
                Math.max(last.path("latest_ack_timestamp").asLong(), details.getStartTime()) + skew,
                last.path("end_to_end_duration").asLong(),
                statistics.at("/summary/end_to_end_duration/avg").asLong(),
                running);
    }

    /** The jobs, with the metrics of those that run. */
    public static List<JobReading> readings(List<Runs.Job> jobs, Clusters clusters) {
        Map<String, Integer> counts = new HashMap<>();
        List<JobReading> readings = new ArrayList<>();
        for (Runs.Job job : jobs) {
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
                    figures.flatMap(JobMetrics::activity).orElse(null)));
        }
        return readings;
    }
}
