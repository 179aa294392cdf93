package dev.skep.sql.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.ClusterManager;
import dev.skep.jobs.cluster.Kubernetes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;

/** What can be tried of the recipe without a Kubernetes. */
class KubernetesTest {
    @Test
    void recipeGivesAJobWhoseJarIsInTheImage() throws IOException {
        Environment.Jobs jobs = ProjectFile.in(Path.of("../examples/deploy/kubernetes"), Optional.empty())
                .orElseThrow()
                .environment()
                .streaming();
        Configuration application = Configuration.fromMap(jobs.options());

        ClusterManager.of(Target.parse(jobs.target().orElseThrow())).prepare("skep-1", application);

        assertThat(application.toMap()).containsEntry("kubernetes.cluster-id", "skep-1");
        assertThat(application.get(PipelineOptions.JARS)).containsExactly("local:///opt/flink/lib/skep-connector.jar");
    }

    @Test
    void flinksOwnImageIsRefused() {
        assertThatThrownBy(() -> new Kubernetes().prepare("skep-1", new Configuration()))
                .hasMessageContaining("kubernetes.container.image.ref");
    }

    @Test
    void jobIsSoughtWhereItBegan() {
        Configuration job =
                Configuration.fromMap(Map.of("kubernetes.namespace", "etl", "kubernetes.context", "a b&c=d"));

        Target recorded = new Target(Target.parse("kubernetes-application")
                .withManagerOptions(new Kubernetes().managerOptions(job))
                .with("1", "file:/a b")
                .name());

        assertThat(recorded.managerOptions()).isEqualTo(job.toMap());
        assertThat(recorded.plannedJob().orElseThrow().directory()).isEqualTo("file:/a b");
        assertThat(recorded).hasToString("kubernetes-application skep-1");
    }
}
