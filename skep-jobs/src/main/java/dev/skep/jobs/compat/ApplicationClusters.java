package dev.skep.jobs.compat;

import java.io.IOException;
import org.apache.flink.client.deployment.ClusterClientFactory;
import org.apache.flink.client.deployment.ClusterDeploymentException;
import org.apache.flink.client.deployment.ClusterDescriptor;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.client.deployment.application.ApplicationConfiguration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptionsInternal;

/** Flink's deployment of an application cluster, on YARN or Kubernetes. */
public final class ApplicationClusters {
    private ApplicationClusters() {}

    /** Makes the cluster give this id to the job that it submits. */
    public static void fixJobId(Configuration application, String jobId) {
        application.set(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, jobId);
    }

    /** Starts a cluster that runs the main class. The options say where. */
    public static void start(Configuration application, Class<?> main, String... arguments) throws IOException {
        start(
                new DefaultClusterClientServiceLoader().getClusterClientFactory(application),
                application,
                new ApplicationConfiguration(arguments, main.getName()));
    }

    private static <T> void start(
            ClusterClientFactory<T> factory, Configuration application, ApplicationConfiguration program)
            throws IOException {
        try (ClusterDescriptor<T> descriptor = factory.createClusterDescriptor(application)) {
            descriptor.deployApplicationCluster(factory.getClusterSpecification(application), program);
        } catch (ClusterDeploymentException e) {
            throw new IOException(e);
        }
    }
}
