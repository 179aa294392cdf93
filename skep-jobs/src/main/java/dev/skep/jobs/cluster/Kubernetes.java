package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.File;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.kubernetes.configuration.KubernetesConfigOptions;
import org.apache.flink.kubernetes.kubeclient.FlinkKubeClient;
import org.apache.flink.kubernetes.kubeclient.FlinkKubeClientFactory;
import org.apache.flink.kubernetes.shaded.io.fabric8.kubernetes.client.Config;

/** An application runs on the user's image, which has the connector jars in Flink's {@code lib/}. */
public final class Kubernetes implements ClusterManager {
    @Override
    public String sessionOption() {
        return KubernetesConfigOptions.CLUSTER_ID.key();
    }

    @Override
    public Map<String, String> managerOptions(Configuration settings) {
        Map<String, String> managerOptions = new HashMap<>(
                Map.of(KubernetesConfigOptions.NAMESPACE.key(), settings.get(KubernetesConfigOptions.NAMESPACE)));
        Optional<String> file = settings.getOptional(KubernetesConfigOptions.KUBE_CONFIG_FILE);
        file.ifPresent(given -> managerOptions.put(KubernetesConfigOptions.KUBE_CONFIG_FILE.key(), given));
        settings.getOptional(KubernetesConfigOptions.CONTEXT)
                .or(() -> Optional.ofNullable(file.map(given -> Config.fromKubeconfig(new File(given)))
                                .orElseGet(() -> Config.autoConfigure(null))
                                .getCurrentContext())
                        .map(context -> context.getName()))
                .ifPresent(context -> managerOptions.put(KubernetesConfigOptions.CONTEXT.key(), context));
        return managerOptions;
    }

    @Override
    public Optional<URI> locate(String cluster, Configuration settings) {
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

    @Override
    public void prepare(String cluster, Configuration application) {
        if (!application.contains(KubernetesConfigOptions.CONTAINER_IMAGE)
                || !application
                        .getOptional(PipelineOptions.JARS)
                        .orElse(List.of())
                        .isEmpty()) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "kubernetes-application needs an image with Skep's connector jars, and takes no ADD JAR",
                    "Put all jars in the image's lib/, and name it in " + KubernetesConfigOptions.CONTAINER_IMAGE.key()
                            + ".");
        }
        application.set(KubernetesConfigOptions.CLUSTER_ID, cluster);
        application.set(PipelineOptions.JARS, List.of("local:///opt/flink/lib/skep-connector.jar"));
    }
}
