package dev.skep.jobs.cluster;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.compat.FlinkOnKubernetes;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.kubernetes.configuration.KubernetesConfigOptions;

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
                .or(() -> FlinkOnKubernetes.currentContext(file))
                .ifPresent(context -> managerOptions.put(KubernetesConfigOptions.CONTEXT.key(), context));
        return managerOptions;
    }

    @Override
    public Optional<URI> locate(String cluster, Configuration settings) {
        return FlinkOnKubernetes.restAddress(cluster, settings);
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
                            "kubernetes-application needs an image with Skep's connector jars, and takes no ADD JAR")
                    .withAdvice("Put all jars in the image's lib/, and name it in "
                            + KubernetesConfigOptions.CONTAINER_IMAGE.key() + ".");
        }
        application.set(KubernetesConfigOptions.CLUSTER_ID, cluster);
        application.set(PipelineOptions.JARS, List.of("local:///opt/flink/lib/skep-connector.jar"));
    }
}
