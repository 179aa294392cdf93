package dev.skep.jobs.cluster;

import dev.skep.jobs.Target;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/** YARN or Kubernetes: finds a running cluster, and prepares the options that Flink deploys a new one with. */
public interface ClusterManager {
    static ClusterManager of(Target target) {
        return target.isYarn() ? new Yarn() : new Kubernetes();
    }

    /** The option by which a user names a session cluster. */
    String sessionOption();

    /** The options that lead to the same YARN or namespace again, whatever a later command's defaults are. */
    Map<String, String> managerOptions(Configuration settings);

    /** The cluster's REST address. Waits for one that is still to start. Empty if there is none, or it has ended. */
    Optional<URI> locate(String cluster, Configuration settings) throws IOException;

    /** Adds what an application cluster of this name needs. */
    void prepare(String cluster, Configuration application) throws IOException;
}
