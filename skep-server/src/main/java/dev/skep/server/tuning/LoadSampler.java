package dev.skep.server.tuning;

import dev.skep.flink.runtime.JobCounters;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.compat.FlinkNames;
import dev.skep.jobs.compat.JobDetails;
import dev.skep.jobs.compat.VertexMetric;
import dev.skep.server.tuning.LoadSample.SourceLoad;
import dev.skep.server.tuning.LoadSample.VertexLoad;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** Reads the counters of a running job from its cluster. */
record LoadSampler(Cluster cluster, JobID job) {

    private static final Set<String> TIMES =
            Set.of(FlinkNames.BUSY_TIME, FlinkNames.BACK_PRESSURED_TIME, FlinkNames.IDLE_TIME);
    private static final String FILES_READ = "filesRead";
    private static final int LONGEST_NAME = 60;

    /** Empty unless all its tasks run, and the cluster has their metrics. A part that has ended is left out. */
    Optional<LoadSample> sample() {
        JobDetails details = cluster.details(job);
        if (details.status() != JobStatus.RUNNING) {
            return Optional.empty();
        }
        List<VertexLoad> loads = new ArrayList<>();
        for (JobDetails.Vertex vertex : details.vertices()) {
            if (!vertex.ended()) {
                Optional<VertexLoad> load = vertex.size().running() ? loadOf(vertex) : Optional.empty();
                if (load.isEmpty()) {
                    return Optional.empty();
                }
                loads.add(load.get());
            }
        }
        return Optional.of(new LoadSample(Instant.now(), details.runningSince(), loads));
    }

    private Optional<VertexLoad> loadOf(JobDetails.Vertex vertex) {
        List<String> names = cluster.metricNames(job, vertex);
        List<VertexMetric> metrics = cluster.metrics(
                job,
                vertex,
                name -> TIMES.contains(name)
                        || isOfSource(name, FlinkNames.RECORDS_OUT)
                        || isOfSource(name, FlinkNames.PENDING_RECORDS));
        if (!metrics.stream().map(VertexMetric::name).toList().containsAll(TIMES)) {
            return Optional.empty();
        }
        return Optional.of(new VertexLoad(
                nameOf(vertex),
                vertex.size().parallelism(),
                vertex.size().maxParallelism(),
                vertex.name().startsWith(JobCounters.COMMITTER_OPERATOR),
                timeOf(metrics, FlinkNames.BUSY_TIME),
                timeOf(metrics, FlinkNames.BACK_PRESSURED_TIME),
                timeOf(metrics, FlinkNames.IDLE_TIME),
                Optional.of(vertex)
                        .filter(FlinkNames::beginsWithSource)
                        .map(source -> new SourceLoad(
                                FlinkNames.sourceOf(source),
                                ofSource(metrics, FlinkNames.RECORDS_OUT).orElse(0),
                                ofSource(metrics, FlinkNames.PENDING_RECORDS),
                                partitionsOf(names)))));
    }

    private static String nameOf(JobDetails.Vertex vertex) {
        return "'" + StringUtils.abbreviate(vertex.name().replaceAll("\\[\\d+]", ""), LONGEST_NAME) + "'";
    }

    /** Any number of tasks can share a Hive table's files. Of any source but that and Kafka, as of a binlog, only one is known to. */
    private static OptionalInt partitionsOf(List<String> names) {
        if (names.stream().anyMatch(name -> isOfSource(name, FILES_READ))) {
            return OptionalInt.empty();
        }
        return OptionalInt.of((int) Math.max(
                1, names.stream().filter(FlinkNames::isOffsetOfKafkaPartition).count()));
    }

    private static boolean isOfSource(String metric, String name) {
        return metric.startsWith(FlinkNames.SOURCE_SCOPE) && metric.endsWith("." + name);
    }

    private static OptionalLong ofSource(List<VertexMetric> metrics, String name) {
        return metrics.stream()
                .filter(metric -> isOfSource(metric.name(), name))
                .mapToLong(VertexMetric::sum)
                .reduce(Long::sum);
    }

    private static long timeOf(List<VertexMetric> metrics, String name) {
        return metrics.stream()
                .filter(metric -> metric.name().equals(name))
                .mapToLong(VertexMetric::sum)
                .sum();
    }
}
