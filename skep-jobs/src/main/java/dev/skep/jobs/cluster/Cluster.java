package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.flink.compat.JobFailures;
import dev.skep.flink.runtime.JobCounters;
import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.compat.CheckpointSummary;
import dev.skep.jobs.compat.FlinkNames;
import dev.skep.jobs.compat.FlinkRestClient;
import dev.skep.jobs.compat.JobDetails;
import dev.skep.jobs.compat.JobOverview;
import dev.skep.jobs.compat.VertexMetric;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.core.execution.JobClient;

/** A Flink session cluster, through its REST interface. */
public final class Cluster implements AutoCloseable {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);

    private static final Duration END_POLL_INTERVAL = Duration.ofMillis(10);

    private final URI address;
    private final Optional<EmbeddedFlink> embedded;
    private final Configuration clientOptions = new Configuration();
    private final Configuration settings;
    private final FlinkRestClient client;

    /**
     * Asks nothing of the cluster yet.
     *
     * @param settings the user's options, which may say how to authenticate
     * @param embedded the home's Flink, if that is what listens at the address
     */
    Cluster(URI address, Configuration settings, Optional<EmbeddedFlink> embedded) {
        this.address = address;
        this.embedded = embedded;
        embedded.ifPresent(flink -> flink.token().addTo(clientOptions));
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

    private FlinkRestClient connect() {
        try {
            return new FlinkRestClient(settings);
        } catch (Exception e) {
            throw unreachable(e);
        }
    }

    /** Whether it is the home's Flink, and takes no calls from others. One that an earlier release has started does. */
    boolean isPrivate() {
        return embedded.flatMap(EmbeddedFlink::authorization).isPresent();
    }

    JobClient clientOf(JobID job, ClassLoader loader) {
        return FlinkRestClient.jobClient(this::connect, job, loader);
    }

    /** The options that make Flink's own client submit here. */
    Configuration clientOptions() {
        return new Configuration(clientOptions);
    }

    public List<JobOverview> jobs() {
        return await(client.jobs());
    }

    /** Empty if the cluster does not know the job. */
    public Optional<JobStatus> status(JobID job) {
        return jobs().stream()
                .filter(listed -> listed.id().equals(job))
                .map(JobOverview::status)
                .findFirst();
    }

    /** Waits for a job that has just been submitted, but no longer than that. */
    public void awaitEnd(JobID job, Duration longest) {
        Instant deadline = Instant.now().plus(longest);
        while (Instant.now().isBefore(deadline) && !await(client.status(job)).isGloballyTerminalState()) {
            Pause.of(END_POLL_INTERVAL);
        }
    }

    public Exception failureOf(JobID job) {
        return JobFailures.ofJob(
                job, "Job failed", await(client.failureCause(job)).orElse(null));
    }

    /** Returns the savepoint's path. Throws a CompletionException if Flink cannot take one now. */
    public String stopWithSavepoint(JobID job, String directory) {
        return client.stopWithSavepoint(job, directory).join();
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
        return checkpoints(job).flatMap(CheckpointSummary::stoppingSavepoint);
    }

    public boolean takesCheckpoints(JobID job) {
        return checkpoints(job).isPresent();
    }

    public URI address() {
        return address;
    }

    public String version() {
        return await(client.version());
    }

    public int freeSlots() {
        return await(client.freeSlots());
    }

    public JobDetails details(JobID job) {
        return await(client.details(job));
    }

    /** In milliseconds. */
    public long checkpointInterval(JobID job) {
        return await(client.checkpointInterval(job));
    }

    public Optional<CheckpointSummary> checkpoints(JobID job) {
        try {
            return Optional.of(client.checkpoints(job).join());
        } catch (CompletionException e) {
            if (FlinkRestClient.isErrorReply(e)) {
                // The job takes no checkpoints, or has not begun to.
                return Optional.empty();
            }
            throw unreachable(e);
        }
    }

    /** The rows that the job has committed to Hive, some seconds late. Empty if it writes to no Hive table. */
    public Optional<Long> committedRows(JobID job) {
        return sum(job, vertex -> vertex.name().contains(JobCounters.COMMITTER_OPERATOR), "committedRows");
    }

    /** The dirty records that a running job has set aside, some seconds late. Empty if the job stops at a dirty record. */
    public Optional<Long> deadRecords(JobID job) {
        return sum(job, vertex -> vertex.name().contains(JobCounters.DEAD_RECORDS_OPERATOR), JobCounters.DEAD_RECORDS);
    }

    /** The rows that a running job's windows have dropped as late, some seconds late. Empty if it has no window. */
    public Optional<Long> lateRows(JobID job) {
        return sum(job, FlinkNames::hasWindow, FlinkNames.LATE_RECORDS);
    }

    /** As {@link #deadRecords}, exactly, once the job has finished or been stopped. */
    public Optional<Long> deadRecordsAtEnd(JobID job) {
        return countAtEnd(job, JobCounters.DEAD_RECORDS);
    }

    /** The offsets that Kafka had lost and a running job went on past, some seconds late. Empty if the job stops at a loss. */
    public Optional<Long> skippedOffsets(JobID job) {
        return sum(job, FlinkNames::hasSource, JobCounters.SKIPPED_OFFSETS);
    }

    /** As {@link #skippedOffsets}, exactly, once the job has finished or been stopped. */
    public Optional<Long> skippedOffsetsAtEnd(JobID job) {
        return countAtEnd(job, JobCounters.SKIPPED_OFFSETS);
    }

    private Optional<Long> countAtEnd(JobID job, String accumulator) {
        // A job that was stopped a moment ago may still be listed as running.
        return status(job).flatMap(known -> await(client.accumulator(job, accumulator)));
    }

    private Optional<Long> sum(JobID job, Predicate<JobDetails.Vertex> vertices, String metric) {
        return details(job).vertices().stream()
                .filter(vertices)
                .flatMap(vertex -> metrics(job, vertex, name -> name.endsWith("." + metric)).stream())
                .map(VertexMetric::sum)
                .reduce(Long::sum);
    }

    public List<String> metricNames(JobID job, JobDetails.Vertex vertex) {
        return await(client.metricNames(job, vertex));
    }

    /** The metrics of a vertex whose names are wanted. */
    public List<VertexMetric> metrics(JobID job, JobDetails.Vertex vertex, Predicate<String> wanted) {
        List<String> names = metricNames(job, vertex).stream().filter(wanted).toList();
        return await(client.metrics(job, vertex, names));
    }

    /** Fails soon if what listens at the address is not Flink. */
    void probe() {
        await(client.version(), Duration.ofSeconds(15));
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
                        ExceptionUtils.getRootCauseMessage(cause)
                                .lines()
                                .findFirst()
                                .orElse(""))
                .withAdvice("Check that it runs, and that this is its REST address. Then give the command again.");
    }

    @Override
    public void close() {
        client.close();
    }
}
