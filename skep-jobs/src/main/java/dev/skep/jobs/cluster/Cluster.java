package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.runtime.JobCounters;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.deployment.ClusterClientJobClientAdapter;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobIDPathParameter;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.JobVertexIdPathParameter;
import org.apache.flink.runtime.rest.messages.MessagePathParameter;
import org.apache.flink.runtime.rest.messages.MessageQueryParameter;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointConfigHeaders;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointConfigInfo;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedMetric;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsParameters;
import org.apache.flink.runtime.rest.messages.job.metrics.MetricsFilterParameter;
import org.apache.flink.runtime.rest.util.RestClientException;

/** A Flink session cluster, through its REST interface. */
public final class Cluster implements AutoCloseable {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);

    private final URI address;
    private final Configuration clientOptions = new Configuration();
    private final Configuration settings;
    private final RestClusterClient<StandaloneClusterId> client;

    /** @param settings the user's options, which may say how to authenticate */
    Cluster(URI address, Configuration settings) {
        this.address = address;
        boolean secure = "https".equals(address.getScheme());
        clientOptions.set(DeploymentOptions.TARGET, "remote");
        clientOptions.set(RestOptions.ADDRESS, address.getHost());
        clientOptions.set(RestOptions.PORT, address.getPort() >= 0 ? address.getPort() : secure ? 443 : 80);
        clientOptions.set(RestOptions.PATH, address.getPath().equals("/") ? "" : address.getPath());
        clientOptions.set(RestOptions.CONNECTION_TIMEOUT, Duration.ofSeconds(5));
        clientOptions.set(RestOptions.RETRY_MAX_ATTEMPTS, 2);
        clientOptions.set(RestOptions.RETRY_DELAY, Duration.ofSeconds(1));
        if (secure) {
            clientOptions.set(SecurityOptions.SSL_REST_ENABLED, true);
        }
        this.settings = new Configuration(settings);
        this.settings.addAll(clientOptions);
        this.client = connect();
    }

    private RestClusterClient<StandaloneClusterId> connect() {
        try {
            return new RestClusterClient<>(settings, StandaloneClusterId.getInstance());
        } catch (Exception e) {
            throw unreachable(e);
        }
    }

    JobClient clientOf(JobID job, ClassLoader loader) {
        return new ClusterClientJobClientAdapter<>(this::connect, job, loader);
    }

    /** The options that make Flink's own client submit here. */
    Configuration clientOptions() {
        return new Configuration(clientOptions);
    }

    public Collection<JobStatusMessage> jobs() {
        return await(client.listJobs());
    }

    /** Empty if the cluster does not know the job. */
    public Optional<JobStatus> status(JobID job) {
        return jobs().stream()
                .filter(listed -> listed.getJobId().equals(job))
                .map(JobStatusMessage::getJobState)
                .findFirst();
    }

    public JobExecutionException failureOf(JobID job) {
        return new JobExecutionException(
                job,
                "Job failed",
                await(client.requestJobResult(job)).getSerializedThrowable().orElse(null));
    }

    /** Returns the savepoint's path. Throws a CompletionException if Flink cannot take one now. */
    public String stopWithSavepoint(JobID job, String directory) {
        return client.stopWithSavepoint(job, false, directory, SavepointFormatType.CANONICAL)
                .join();
    }

    /** Does nothing if the job has ended. */
    public void cancel(JobID job) {
        try {
            client.cancel(job).join();
        } catch (CompletionException e) {
            if (status(job).filter(status -> !status.isTerminalState()).isPresent()) {
                throw unreachable(e);
            }
        }
    }

    /**
     * The savepoint that a streaming job was stopped with, by whichever client. Flink repeats its last
     * answer about a job's checkpoints for three seconds, so progress must not be read from there.
     */
    public Optional<String> stoppingSavepoint(JobID job) {
        return checkpoints(job)
                .map(statistics -> statistics.getLatestCheckpoints().getSavepointStatistics())
                .filter(savepoint -> "SYNC_SAVEPOINT".equals(String.valueOf(savepoint.getCheckpointType())))
                .map(CheckpointStatistics.CompletedCheckpointStatistics::getExternalPath);
    }

    public boolean takesCheckpoints(JobID job) {
        return checkpoints(job).isPresent();
    }

    public URI address() {
        return address;
    }

    /** From the overview, since Flink's client cannot read the dashboard's settings of every other release. */
    public String version() {
        return await(client.getClusterOverview()).getVersion();
    }

    public JobDetailsInfo details(JobID job) {
        return await(client.getJobDetails(job));
    }

    public CheckpointConfigInfo checkpointSettings(JobID job) {
        JobMessageParameters parameters = new JobMessageParameters();
        parameters.jobPathParameter.resolve(job);
        return await(
                client.sendRequest(CheckpointConfigHeaders.getInstance(), parameters, EmptyRequestBody.getInstance()));
    }

    public Optional<CheckpointingStatistics> checkpoints(JobID job) {
        JobMessageParameters parameters = new JobMessageParameters();
        parameters.jobPathParameter.resolve(job);
        try {
            return Optional.of(client.sendRequest(
                            CheckpointingStatisticsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance())
                    .join());
        } catch (CompletionException e) {
            if (ExceptionUtils.indexOfType(e, RestClientException.class) >= 0) {
                // The job takes no checkpoints, or has not begun to.
                return Optional.empty();
            }
            throw unreachable(e);
        }
    }

    /** The rows that the job has committed to Hive, some seconds late. Empty if it writes to no Hive table. */
    public Optional<Long> committedRows(JobID job) {
        return sum(job, "Commit ", "committedRows");
    }

    /** The dirty records that a running job has set aside, some seconds late. Empty if it would stop at one. */
    public Optional<Long> deadRecords(JobID job) {
        return sum(job, JobCounters.DEAD_RECORDS_OPERATOR, JobCounters.DEAD_RECORDS);
    }

    /** The rows that a running job's windows have dropped as late, some seconds late. Empty if it has no window. */
    public Optional<Long> lateRows(JobID job) {
        return sum(job, "Window", "numLateRecordsDropped");
    }

    /** As {@link #deadRecords}, exactly, once the job has finished or been stopped. */
    public Optional<Long> deadRecordsAtEnd(JobID job) {
        return countAtEnd(job, JobCounters.DEAD_RECORDS);
    }

    /** The offsets that Kafka had lost and a running job went on past, some seconds late. Empty if it would stop. */
    public Optional<Long> skippedOffsets(JobID job) {
        return sum(job, "Source: ", JobCounters.SKIPPED_OFFSETS);
    }

    /** As {@link #skippedOffsets}, exactly, once the job has finished or been stopped. */
    public Optional<Long> skippedOffsetsAtEnd(JobID job) {
        return countAtEnd(job, JobCounters.SKIPPED_OFFSETS);
    }

    private Optional<Long> countAtEnd(JobID job, String accumulator) {
        // A job that was stopped a moment ago may still be listed as running.
        return status(job)
                .map(known -> await(client.requestJobResult(job))
                        .getAccumulatorResults()
                        .get(accumulator))
                .map(count -> {
                    try {
                        return (Long) count.deserializeValue(Cluster.class.getClassLoader())
                                .getUnchecked();
                    } catch (IOException | ClassNotFoundException e) {
                        throw unreachable(e);
                    }
                });
    }

    private Optional<Long> sum(JobID job, String operator, String metricName) {
        return await(client.getJobDetails(job)).getJobVertexInfos().stream()
                .filter(vertex -> vertex.getName().contains(operator))
                .flatMap(vertex -> {
                    List<String> names = metrics(job, vertex, List.of()).stream()
                            .map(AggregatedMetric::getId)
                            .filter(name -> name.endsWith("." + metricName))
                            .toList();
                    return (names.isEmpty() ? List.<AggregatedMetric>of() : metrics(job, vertex, names)).stream();
                })
                .map(metric -> metric.getSum().longValue())
                .reduce(Long::sum);
    }

    /** With no names, lists the names. */
    public Collection<AggregatedMetric> metrics(
            JobID job, JobDetailsInfo.JobVertexDetailsInfo vertex, List<String> names) {
        AggregatedSubtaskMetricsParameters parameters = new AggregatedSubtaskMetricsParameters();
        for (MessagePathParameter<?> parameter : parameters.getPathParameters()) {
            if (parameter instanceof JobIDPathParameter jobId) {
                jobId.resolve(job);
            } else if (parameter instanceof JobVertexIdPathParameter vertexId) {
                vertexId.resolve(vertex.getJobVertexID());
            }
        }
        for (MessageQueryParameter<?> parameter : parameters.getQueryParameters()) {
            if (parameter instanceof MetricsFilterParameter filter && !names.isEmpty()) {
                filter.resolve(names);
            }
        }
        return await(client.sendRequest(
                        AggregatedSubtaskMetricsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance()))
                .getMetrics();
    }

    /** Fails soon if what listens at the address is not Flink. */
    void probe() {
        await(client.getClusterOverview(), Duration.ofSeconds(15));
    }

    private <T> T await(CompletableFuture<T> reply) {
        return await(reply, REQUEST_TIMEOUT);
    }

    private <T> T await(CompletableFuture<T> reply, Duration timeout) {
        try {
            return reply.orTimeout(timeout.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw unreachable(e);
        }
    }

    private SkepException unreachable(Exception cause) {
        return new SkepException(
                ErrorCode.FLINK_UNREACHABLE,
                cause,
                "no answer from Flink at " + address,
                ExceptionUtils.getRootCauseMessage(cause).lines().findFirst().orElse(""),
                "Check that it runs, and that this is its REST address. Then give the command again.");
    }

    @Override
    public void close() {
        client.close();
    }
}
