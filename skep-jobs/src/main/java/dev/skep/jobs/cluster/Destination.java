package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.runtime.FlinkRelease;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.Target;
import dev.skep.jobs.compat.PlannedGraph;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;

/** Takes a session's jobs to its target. A cluster is asked for only when there is a job, so DDL needs none. */
public record Destination(Clusters clusters, Target target) {
    /** The options that make Flink's own client submit there. Refuses a session cluster of another Flink. */
    public Configuration clientOptions() {
        if (target.isApplication()) {
            return new Configuration();
        }
        Cluster cluster = clusters.at(target);
        if (!target.isLocal()) {
            // Jobs are planned here, and their plans hold classes of this Flink.
            FlinkRelease.requireSupported(cluster.version(), "the cluster at " + cluster.address());
        }
        return cluster.clientOptions();
    }

    /** As {@link #clientOptions}, for a statement that asks the cluster about its jobs, or starts one by itself. */
    public Configuration clientOptionsFor(boolean needsRunningCluster) {
        if (target.isApplication() && needsRunningCluster) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "this statement needs a cluster that is already running, and " + target.kind()
                                    + " has none")
                    .withAdvice(
                            "Give --target local, or a session cluster. 'skep jobs' and 'skep stop' work on every target.");
        }
        Configuration options = clientOptions();
        addSecretsToHide(options);
        return options;
    }

    private void addSecretsToHide(Configuration job) {
        if (target.isLocal()) {
            job.addAll(Secrets.asJobOptions());
        }
    }

    /** Empty if the job's own cluster has ended. */
    public Optional<Cluster> clusterOf(JobID id, Configuration job) {
        return clusters.ifRunning(of(id, job));
    }

    /** Empty if Flink's own client can submit the job. */
    public Optional<JobClient> deploy(PlannedGraph graph, Configuration job, ClassLoader loader) {
        addSecretsToHide(graph.jobOptions());
        if (!target.isManaged() && clusters.at(target).isPrivate()) {
            graph.keepResultInProcess();
        }
        return target.isApplication()
                ? Optional.of(clusters.deploy(of(graph.id(), job), graph, job, loader))
                : Optional.empty();
    }

    /** The target at which a later command finds the job. */
    public Target of(JobID id, Configuration job) {
        if (!target.isApplication()) {
            return target;
        }
        String checkpoints = job.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                .orElseThrow(
                        () -> new SkepException(
                                        ErrorCode.CHECKPOINTING_REQUIRED,
                                        "a job on " + target.kind()
                                                + " needs a directory that its cluster and this machine can both reach")
                                .withAdvice(
                                        "Give 'checkpoints' in skep.yaml, or -D execution.checkpointing.dir=URI. Its plan and its outcome go there too."));
        return clusters.withManagerOptions(target, job).with(id.toHexString(), checkpoints + "/skep-jobs");
    }
}
