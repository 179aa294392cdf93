package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.JobFailures;
import dev.skep.flink.deploy.PlannedJob;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Target;
import dev.skep.jobs.compat.PlannedGraph;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;

/** One command's connections to clusters. A job is asked about where it ran, whatever today's target is. */
public final class Clusters implements AutoCloseable {
    /** How long a cluster that YARN or Kubernetes lists may go without answering, while it starts, moves or ends. */
    private static final Duration MAX_SILENCE = Duration.ofMinutes(3);

    private final EmbeddedServices services;
    private final Configuration settings;
    private final Map<Target, Cluster> connected = new HashMap<>();

    public Clusters(EmbeddedServices services, Configuration settings) {
        this.services = services;
        this.settings = settings;
    }

    /** Connects only to the embedded Flink, which needs neither an environment's login nor its secrets. */
    public static Clusters embedded(EmbeddedServices services) {
        return new Clusters(services, new Configuration());
    }

    /** A session on YARN or Kubernetes is the one that the options name. */
    public Target resolve(Target target) {
        if (!target.isManaged() || target.isApplication() || target.cluster().isPresent()) {
            return target;
        }
        String option = ClusterManager.of(target).sessionOption();
        String cluster = settings.getString(option, "").strip();
        if (!cluster.matches(target.isYarn() ? "application_\\d+_\\d+" : "[a-z0-9-]+")) {
            throw new SkepException(ErrorCode.INVALID_OPTION, target.kind() + " needs the id of a running session")
                    .withAdvice("Give it as " + option + ".");
        }
        return withManagerOptions(target, new Configuration()).with(cluster);
    }

    /**
     * The target, tied to the YARN or namespace that the options choose now. A job that was later sought in another
     * namespace would count as crashed, and be started a second time.
     */
    Target withManagerOptions(Target target, Configuration job) {
        Configuration all = new Configuration(settings);
        all.addAll(job);
        return target.withManagerOptions(ClusterManager.of(target).managerOptions(all));
    }

    /** Starts the embedded Flink if that is the target. */
    public Cluster at(Target target) {
        if (target.isLocal()) {
            // A session can outlive the embedded Flink, whose successor may have another port.
            URI address = URI.create(services.address(EmbeddedServices.Kind.FLINK));
            if (connected.containsKey(target)
                    && !connected.get(target).address().equals(address)) {
                connected.remove(target).close();
            }
        }
        return connect(target)
                .orElseThrow(() -> new SkepException(ErrorCode.FLINK_UNREACHABLE, "no cluster runs as " + target));
    }

    private Optional<Cluster> connect(Target target) {
        Cluster known = connected.get(target);
        if (known != null) {
            return Optional.of(known);
        }
        Optional<Cluster> cluster = target.isLocal()
                ? Optional.of(clusterAt(URI.create(services.address(EmbeddedServices.Kind.FLINK))))
                : target.isManaged()
                        ? locate(target).map(address -> new Cluster(address, settings, Optional.empty()))
                        : Optional.of(probed(URI.create(target.name()), true));
        cluster.ifPresent(found -> connected.put(target, found));
        return cluster;
    }

    private Cluster clusterAt(URI address) {
        return new Cluster(address, settings, services.flinkIfRunning().filter(flink -> flink.isAt(address)));
    }

    private Cluster probed(URI address, boolean mayBeGateway) {
        Cluster cluster = clusterAt(address);
        try {
            cluster.probe();
            return cluster;
        } catch (SkepException e) {
            cluster.close();
            Target behind = Optional.of(address)
                    .filter(any -> mayBeGateway)
                    .flatMap(RemoteGateway::behind)
                    .orElseThrow(() -> e);
            return probed(behind.isManaged() ? locate(behind).orElseThrow(() -> e) : URI.create(behind.name()), false);
        }
    }

    /** Fails if the YARN or Kubernetes of an application target does not answer. */
    public void requireManager(Target target) {
        var unused = locate(target.with("none", ""));
    }

    private Optional<URI> locate(Target target) {
        Optional<String> cluster = target.cluster();
        Configuration there = new Configuration(settings);
        target.managerOptions().forEach(there::setString);
        try {
            return cluster.isEmpty()
                    ? Optional.empty()
                    : ClusterManager.of(target).locate(cluster.get(), there);
        } catch (IOException | RuntimeException e) {
            throw new SkepException(
                    ErrorCode.FLINK_UNREACHABLE,
                    e,
                    "no answer from " + (target.isYarn() ? "YARN" : "Kubernetes"),
                    ExceptionUtils.getRootCauseMessage(e).lines().findFirst().orElse(""));
        }
    }

    /** Empty if the target is the embedded Flink, or a cluster on YARN or Kubernetes, and that is not running. */
    public Optional<Cluster> ifRunning(Target target) {
        boolean down = target.isLocal()
                ? !connected.containsKey(target)
                        && services.addressIfRunning(EmbeddedServices.Kind.FLINK)
                                .isEmpty()
                : !connected.containsKey(target) && outcomeOf(target).isPresent();
        return down ? Optional.empty() : connect(target);
    }

    /** Empty if the job never arrived, died with its cluster, or has been forgotten. Starts nothing. */
    public Optional<JobStatus> status(Target target, JobID job) {
        if (target.isLocal()) {
            return ifRunning(target).flatMap(cluster -> cluster.status(job)).or(() -> services.recordedOutcome(job));
        }
        return whileItRuns(
                        target,
                        cluster -> cluster.status(job)
                                // An application's cluster is up a moment before its job.
                                .or(() -> Optional.of(JobStatus.INITIALIZING)
                                        .filter(any -> target.isApplication()
                                                && outcomeOf(target).isEmpty())))
                .or(() -> outcomeOf(target).map(PlannedJob.Outcome::status));
    }

    /** Follows a cluster to its new address, or to its end. */
    public <T> Optional<T> whileItRuns(Target target, Function<Cluster, Optional<T>> question) {
        Instant deadline = Instant.now().plus(MAX_SILENCE);
        while (true) {
            Optional<Cluster> cluster = ifRunning(target);
            try {
                return cluster.flatMap(question);
            } catch (SkepException e) {
                if (!target.isManaged()
                        || e.code() != ErrorCode.FLINK_UNREACHABLE
                        || Instant.now().isAfter(deadline)) {
                    throw e;
                }
                Optional.ofNullable(connected.remove(target)).ifPresent(Cluster::close);
            }
        }
    }

    public Exception failureOf(Target target, JobID job) {
        return knownFailureOf(target, job).orElseGet(() -> JobFailures.ofJob(job, "Job failed", null));
    }

    public Optional<Exception> knownFailureOf(Target target, JobID job) {
        return whileItRuns(target, cluster -> cluster.status(job).map(known -> cluster.failureOf(job)))
                .or(() -> outcomeOf(target).map(outcome -> JobFailures.ofJob(job, outcome.failure(), null)));
    }

    private static Optional<PlannedJob.Outcome> outcomeOf(Target target) {
        Optional<PlannedJob> job = target.plannedJob();
        try {
            return job.isEmpty() ? Optional.empty() : job.get().outcome();
        } catch (IOException e) {
            throw new SkepException(
                    ErrorCode.STORAGE_FAILED,
                    e,
                    "cannot read how a job ended, in " + job.get().directory(),
                    e.toString());
        }
    }

    /** Deletes the plan and the outcome of an application's job, which no command will ask about again. */
    public static void forget(Target target) {
        target.plannedJob().ifPresent(job -> {
            try {
                job.delete();
            } catch (IOException e) {
                throw new SkepException(
                        ErrorCode.STORAGE_FAILED,
                        e,
                        "cannot remove a job's plan from " + job.directory(),
                        e.toString());
            }
        });
    }

    /** Returns once the new cluster has the job. */
    JobClient deploy(Target target, PlannedGraph graph, Configuration job, ClassLoader loader) {
        Configuration options = new Configuration(settings);
        options.addAll(job);
        // Flink's client would wait a quarter of an hour for a YARN that is down.
        var unused = locate(target);
        Applications.deploy(target, graph, options);
        JobID id = graph.id();
        while (status(target, id).equals(Optional.of(JobStatus.INITIALIZING))) {
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
        return whileItRuns(target, cluster -> cluster.status(id).map(known -> cluster.clientOf(id, loader)))
                .orElseThrow(() -> new SkepException(
                        ErrorCode.JOB_FAILED,
                        failureOf(target, id),
                        "the cluster " + target.cluster().orElse("") + " did not start its job",
                        outcomeOf(target).map(PlannedJob.Outcome::failure).orElse("Its log says why.")));
    }

    @Override
    public void close() {
        connected.values().forEach(Cluster::close);
    }
}
