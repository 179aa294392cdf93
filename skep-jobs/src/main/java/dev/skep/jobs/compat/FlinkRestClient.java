package dev.skep.jobs.compat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.deployment.ClusterClientJobClientAdapter;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobIDPathParameter;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.JobVertexIdPathParameter;
import org.apache.flink.runtime.rest.messages.MessagePathParameter;
import org.apache.flink.runtime.rest.messages.MessageQueryParameter;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointConfigHeaders;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedMetric;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsParameters;
import org.apache.flink.runtime.rest.messages.job.metrics.MetricsFilterParameter;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.MissingNode;

/** Flink's REST client, with its replies as plain records. The caller decides how long to wait for a reply. */
public final class FlinkRestClient implements AutoCloseable {
    private final RestClusterClient<StandaloneClusterId> client;

    public FlinkRestClient(Configuration settings) throws Exception {
        this.client = new RestClusterClient<>(settings, StandaloneClusterId.getInstance());
    }

    /** A client of one job. It connects anew for each request, and closes that connection. */
    public static JobClient jobClient(Supplier<FlinkRestClient> connect, JobID job, ClassLoader loader) {
        return new ClusterClientJobClientAdapter<>(() -> connect.get().client, job, loader);
    }

    /** Whether a request failed because Flink answered it with an error. */
    public static boolean isErrorReply(Throwable failure) {
        return ExceptionUtils.indexOfType(failure, RestClientException.class) >= 0;
    }

    /** Reads the overview, since Flink's client cannot read the dashboard's settings of every other release. */
    public CompletableFuture<String> version() {
        return client.getClusterOverview().thenApply(overview -> overview.getVersion());
    }

    public CompletableFuture<Integer> freeSlots() {
        return client.getClusterOverview().thenApply(overview -> overview.getNumSlotsAvailable());
    }

    public CompletableFuture<List<JobOverview>> jobs() {
        return client.listJobs()
                .thenApply(jobs -> jobs.stream()
                        .map(job -> new JobOverview(job.getJobId(), job.getJobName(), job.getJobState()))
                        .toList());
    }

    /** Fails for a job that the cluster does not know. */
    public CompletableFuture<JobStatus> status(JobID job) {
        return client.getJobStatus(job);
    }

    /** Completes once the job has ended. */
    public CompletableFuture<Optional<Throwable>> failureCause(JobID job) {
        return client.requestJobResult(job)
                .thenApply(result -> result.getSerializedThrowable().map(Throwable.class::cast));
    }

    /** Completes once the job has ended. Empty if the job has no such accumulator. */
    public CompletableFuture<Optional<Long>> accumulator(JobID job, String name) {
        return client.requestJobResult(job)
                .thenApply(result -> Optional.ofNullable(
                                result.getAccumulatorResults().get(name))
                        .map(count -> {
                            try {
                                return (Long) count.deserializeValue(FlinkRestClient.class.getClassLoader())
                                        .getUnchecked();
                            } catch (IOException | ClassNotFoundException e) {
                                throw new CompletionException(e);
                            }
                        }));
    }

    /** Completes with the savepoint's path. */
    public CompletableFuture<String> stopWithSavepoint(JobID job, String directory) {
        return client.stopWithSavepoint(job, false, directory, SavepointFormatType.CANONICAL);
    }

    public CompletableFuture<?> cancel(JobID job) {
        return client.cancel(job);
    }

    public CompletableFuture<JobDetails> details(JobID job) {
        return client.getJobDetails(job).thenApply(FlinkRestClient::detailsOf);
    }

    private static JobDetails detailsOf(JobDetailsInfo reply) {
        Map<String, JsonNode> nodes = new HashMap<>();
        tree(reply).at("/plan/nodes").forEach(node -> nodes.put(node.path("id").asText(), node));
        List<JobDetails.Vertex> vertices = reply.getJobVertexInfos().stream()
                .map(vertex -> {
                    String id = vertex.getJobVertexID().toHexString();
                    JsonNode node = nodes.getOrDefault(id, MissingNode.getInstance());
                    return new JobDetails.Vertex(
                            id,
                            vertex.getName(),
                            StringEscapeUtils.unescapeHtml4(
                                    node.path("description").asText()),
                            node.path("inputs").findValuesAsText("id"),
                            vertex.getExecutionState().isTerminal(),
                            new JobDetails.VertexSize(
                                    vertex.getParallelism(),
                                    vertex.getMaxParallelism(),
                                    vertex.getTasksPerState().getOrDefault(ExecutionState.RUNNING, 0)
                                                    + vertex.getTasksPerState().getOrDefault(ExecutionState.FINISHED, 0)
                                            == vertex.getParallelism()));
                })
                .toList();
        return new JobDetails(
                reply.getJobStatus(),
                reply.getNow(),
                reply.getStartTime(),
                reply.getTimestamps().getOrDefault(JobStatus.RUNNING, reply.getStartTime()),
                vertices);
    }

    /** In milliseconds. */
    public CompletableFuture<Long> checkpointInterval(JobID job) {
        return client.sendRequest(CheckpointConfigHeaders.getInstance(), about(job), EmptyRequestBody.getInstance())
                .thenApply(settings -> tree(settings).path("interval").asLong());
    }

    public CompletableFuture<CheckpointSummary> checkpoints(JobID job) {
        return client.sendRequest(
                        CheckpointingStatisticsHeaders.getInstance(), about(job), EmptyRequestBody.getInstance())
                .thenApply(FlinkRestClient::summaryOf);
    }

    private static CheckpointSummary summaryOf(CheckpointingStatistics reply) {
        JsonNode statistics = tree(reply);
        JsonNode last = statistics.at("/latest/completed");
        List<Long> inProgressSince = new ArrayList<>();
        for (JsonNode checkpoint : statistics.path("history")) {
            if (checkpoint.path("status").asText().equals("IN_PROGRESS")) {
                inProgressSince.add(checkpoint.path("trigger_timestamp").asLong());
            }
        }
        return new CheckpointSummary(
                statistics.at("/counts/completed").asLong(),
                statistics.at("/counts/failed").asLong(),
                Collections.frequency(statistics.path("history").findValuesAsText("status"), "FAILED"),
                last.path("latest_ack_timestamp").asLong(),
                last.path("end_to_end_duration").asLong(),
                statistics.at("/summary/end_to_end_duration/avg").asLong(),
                inProgressSince,
                Optional.ofNullable(reply.getLatestCheckpoints().getSavepointStatistics())
                        .filter(savepoint -> "SYNC_SAVEPOINT".equals(String.valueOf(savepoint.getCheckpointType())))
                        .map(CheckpointStatistics.CompletedCheckpointStatistics::getExternalPath));
    }

    public CompletableFuture<List<String>> metricNames(JobID job, JobDetails.Vertex vertex) {
        return requestMetrics(job, vertex, List.of())
                .thenApply(
                        metrics -> metrics.stream().map(AggregatedMetric::getId).toList());
    }

    public CompletableFuture<List<VertexMetric>> metrics(JobID job, JobDetails.Vertex vertex, List<String> names) {
        if (names.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return requestMetrics(job, vertex, names)
                .thenApply(metrics -> metrics.stream()
                        .map(metric -> new VertexMetric(
                                metric.getId(),
                                metric.getSum().longValue(),
                                metric.getMin().longValue()))
                        .toList());
    }

    /** Flink answers a request without names with all the names, and no values. */
    private CompletableFuture<Collection<AggregatedMetric>> requestMetrics(
            JobID job, JobDetails.Vertex vertex, List<String> names) {
        AggregatedSubtaskMetricsParameters parameters = new AggregatedSubtaskMetricsParameters();
        for (MessagePathParameter<?> parameter : parameters.getPathParameters()) {
            if (parameter instanceof JobIDPathParameter jobId) {
                jobId.resolve(job);
            } else if (parameter instanceof JobVertexIdPathParameter vertexId) {
                vertexId.resolve(JobVertexID.fromHexString(vertex.id()));
            }
        }
        for (MessageQueryParameter<?> parameter : parameters.getQueryParameters()) {
            if (parameter instanceof MetricsFilterParameter filter && !names.isEmpty()) {
                filter.resolve(names);
            }
        }
        return client.sendRequest(
                        AggregatedSubtaskMetricsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance())
                .thenApply(reply -> reply.getMetrics());
    }

    private static JobMessageParameters about(JobID job) {
        JobMessageParameters parameters = new JobMessageParameters();
        parameters.jobPathParameter.resolve(job);
        return parameters;
    }

    /** Some of Flink's replies have no getters for their fields. */
    private static JsonNode tree(Object reply) {
        return RestMapperUtils.getStrictObjectMapper().valueToTree(reply);
    }

    @Override
    public void close() {
        client.close();
    }
}
