package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.deploy.PlannedJob;
import dev.skep.jobs.JavaOptions;
import dev.skep.jobs.Target;
import dev.skep.jobs.compat.ApplicationClusters;
import dev.skep.jobs.compat.PlannedGraph;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;

/** Has Flink deploy a cluster for one planned job. */
final class Applications {
    private Applications() {}

    static void deploy(Target target, PlannedGraph graph, Configuration options) {
        PlannedJob job = target.plannedJob().orElseThrow();
        Configuration application = new Configuration(options);
        application.set(DeploymentOptions.TARGET, target.kind());
        ApplicationClusters.fixJobId(application, job.jobId());
        // What a distribution's config.yaml would give.
        sizeUnlessGiven(
                application, JobManagerOptions.TOTAL_PROCESS_MEMORY, JobManagerOptions.TOTAL_FLINK_MEMORY, 1600);
        sizeUnlessGiven(
                application, TaskManagerOptions.TOTAL_PROCESS_MEMORY, TaskManagerOptions.TOTAL_FLINK_MEMORY, 1728);
        application.set(
                CoreOptions.FLINK_DEFAULT_JVM_OPTIONS,
                application
                        .getOptional(CoreOptions.FLINK_DEFAULT_JVM_OPTIONS)
                        .filter(given -> !given.isBlank())
                        .orElse(String.join(" ", JavaOptions.OPEN_MODULES)));
        try {
            ClusterManager.of(target).prepare(target.cluster().orElseThrow(), application);
            job.write(graph.serialize());
        } catch (IOException e) {
            throw failure(target, e);
        }
        try {
            ApplicationClusters.start(application, PlannedJob.class, job.directory(), job.jobId());
        } catch (IOException e) {
            Clusters.forget(target);
            throw failure(target, e);
        }
    }

    private static SkepException failure(Target target, IOException cause) {
        return new SkepException(
                ErrorCode.FLINK_UNREACHABLE,
                cause,
                "cannot deploy the job to " + target.kind(),
                ExceptionUtils.getRootCauseMessage(cause).strip());
    }

    private static void sizeUnlessGiven(
            Configuration options, ConfigOption<MemorySize> process, ConfigOption<MemorySize> flink, int megabytes) {
        if (!options.contains(process) && !options.contains(flink)) {
            options.set(process, MemorySize.ofMebiBytes(megabytes));
        }
    }
}
