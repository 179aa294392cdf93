package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.deploy.JobGraphs;
import dev.skep.flink.deploy.PlannedJob;
import dev.skep.jobs.JavaOptions;
import dev.skep.jobs.Target;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.ClusterDeploymentException;
import org.apache.flink.client.deployment.ClusterDescriptor;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.client.deployment.application.ApplicationConfiguration;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Has Flink deploy a cluster for one planned job. */
final class Applications {
    private Applications() {}

    static void deploy(Target target, StreamGraph graph, Configuration options) {
        PlannedJob job = target.plannedJob().orElseThrow();
        Configuration application = new Configuration(options);
        application.set(DeploymentOptions.TARGET, target.kind());
        application.set(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, job.jobId());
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
            job.write(JobGraphs.serialize(graph));
            start(new DefaultClusterClientServiceLoader().getClusterClientFactory(application), application, job);
        } catch (IOException | ClusterDeploymentException e) {
            if (e instanceof ClusterDeploymentException) {
                Clusters.forget(target);
            }
            throw new SkepException(
                    ErrorCode.FLINK_UNREACHABLE,
                    e,
                    "cannot deploy the job to " + target.kind(),
                    ExceptionUtils.getRootCauseMessage(e).strip());
        }
    }

    private static void sizeUnlessGiven(
            Configuration options, ConfigOption<MemorySize> process, ConfigOption<MemorySize> flink, int megabytes) {
        if (!options.contains(process) && !options.contains(flink)) {
            options.set(process, MemorySize.ofMebiBytes(megabytes));
        }
    }

    private static <T> void start(ClusterClientFactory<T> factory, Configuration application, PlannedJob job)
            throws ClusterDeploymentException {
        try (ClusterDescriptor<T> descriptor = factory.createClusterDescriptor(application)) {
            descriptor.deployApplicationCluster(
                    factory.getClusterSpecification(application),
                    new ApplicationConfiguration(
                            new String[] {job.directory(), job.jobId()}, PlannedJob.class.getName()));
        }
    }
}
