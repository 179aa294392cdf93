package dev.skep.flink.compat.deploy;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.InstantiationUtil;

/** A planned job as bytes, which only the same release of Flink can read. */
public final class JobGraphs {
    private JobGraphs() {}

    public static byte[] serialize(StreamGraph graph) throws IOException {
        graph.serializeUserDefinedInstances();
        return InstantiationUtil.serializeObject(graph);
    }

    /** Reads a job at once, and submits it when the result is called. */
    public static Callable<JobClient> read(byte[] bytes, StreamExecutionEnvironment environment) throws Exception {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        StreamGraph graph = InstantiationUtil.deserializeObject(bytes, loader);
        graph.deserializeUserDefinedInstances(loader, Runnable::run);
        return () -> environment.executeAsync(graph);
    }

    /** Whether the cluster has high availability, so that a new JobManager finds the job's checkpoints. */
    public static boolean areRecoveredBy(StreamExecutionEnvironment environment) {
        return HighAvailabilityMode.isHighAvailabilityModeActivated(
                Configuration.fromMap(environment.getConfiguration().toMap()));
    }
}
