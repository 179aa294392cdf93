package dev.skep.jobs.compat;

import java.io.File;
import java.net.URI;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.kubernetes.configuration.KubernetesConfigOptions;
import org.apache.flink.kubernetes.kubeclient.FlinkKubeClient;
import org.apache.flink.kubernetes.kubeclient.FlinkKubeClientFactory;
import org.apache.flink.kubernetes.shaded.io.fabric8.kubernetes.client.Config;

/** Flink's Kubernetes client. */
public final class FlinkOnKubernetes {
    private FlinkOnKubernetes() {}

    /** The current context of a kubeconfig file, or of the default one. */
    public static Optional<String> currentContext(Optional<String> file) {
        return Optional.ofNullable(file.map(given -> Config.fromKubeconfig(new File(given)))
                        .orElseGet(() -> Config.autoConfigure(null))
                        .getCurrentContext())
                .map(context -> context.getName());
    }

    /** Empty if Kubernetes has no such cluster. */
    public static Optional<URI> restAddress(String cluster, Configuration settings) {
        Configuration own = new Configuration(settings).set(KubernetesConfigOptions.CLUSTER_ID, cluster);
        try (FlinkKubeClient kubernetes = FlinkKubeClientFactory.getInstance().fromConfiguration(own, "client")) {
            return kubernetes
                    .getRestEndpoint(cluster)
                    .map(rest -> URI.create("%s://%s:%d"
                            .formatted(
                                    settings.get(SecurityOptions.SSL_REST_ENABLED) ? "https" : "http",
                                    rest.getAddress(),
                                    rest.getPort())));
        }
    }
}
