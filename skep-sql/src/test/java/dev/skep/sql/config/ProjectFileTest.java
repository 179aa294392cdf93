package dev.skep.sql.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectFileTest {
    private static final String TWO = """
            default: a
            environments:
              a: &common
                variables: {code: 007, country: no}
                target: host:8081
                checkpoints: state
                flink:
                  parallelism:
                    default: 2
                batch:
                  target: yarn-application
                  flink: {parallelism.default: 8}
              b:
                <<: *common
                hive: {metastore: "thrift://b:9083"}
            """;

    @TempDir
    Path directory;

    private Environment read(String text, Optional<String> name) throws IOException {
        Files.writeString(directory.resolve("skep.yaml"), text);
        return ProjectFile.in(directory, name).orElseThrow().environment();
    }

    @Test
    void valuesStayAsWrittenAndEachModeHasItsOwnTarget() throws IOException {
        Environment a = read(TWO, Optional.empty());

        assertThat(a.variables()).isEqualTo(Map.of("code", "007", "country", "no"));
        assertThat(a.streaming().target()).contains("http://host:8081");
        assertThat(a.streaming().options()).containsEntry("parallelism.default", "2");
        assertThat(a.batch().target()).contains("yarn-application");
        assertThat(a.batch().options())
                .isEqualTo(Map.of(
                        "parallelism.default",
                        "8",
                        "execution.checkpointing.dir",
                        "file://" + directory.resolve("state")));
        assertThat(a.hive()).isEmpty();
        assertThat(read(TWO, Optional.of("b")).hive()).containsEntry("metastore", "thrift://b:9083");
    }

    @Test
    void anEnvironmentWithAClusterSharesItsRunsUnderItsCheckpoints() throws IOException {
        assertThat(read(TWO, Optional.of("b")).runs()).contains("file://" + directory.resolve("state/skep-runs/b"));
        assertThat(runsOf("target: yarn-application, checkpoints: 'hdfs:///state/'"))
                .contains("hdfs:///state/skep-runs/a");
        assertThat(runsOf("target: yarn-application, checkpoints: state, runs: 's3a://lake/runs/'"))
                .contains("s3a://lake/runs");
        assertThat(runsOf("target: yarn-application, checkpoints: state, runs: home"))
                .isEmpty();
        assertThat(runsOf("target: local, checkpoints: state")).isEmpty();
        assertThat(runsOf("target: yarn-application")).isEmpty();
    }

    private Optional<String> runsOf(String environment) throws IOException {
        return read("environments: {a: {" + environment + "}}", Optional.empty())
                .runs();
    }

    @Test
    void fileAsWindowsSavesItMeansTheSame() throws IOException {
        assertThat(read("\uFEFF# 环境\r\n" + TWO.replace("\n", " \r\n"), Optional.empty()))
                .isEqualTo(read(TWO, Optional.empty()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "checkpoints:|checkpoint:|skep.yaml:6: unknown key checkpoint in a|Did you mean checkpoints?",
                "metastore:|metastor:|skep.yaml:15:|Did you mean metastore?",
                "parallelism.default|paralelism.default|skep.yaml:12:|parallelism.default",
                "parallelism.default: 8|execution.runtime-mode: batch|skep.yaml:12:|Give --mode",
                "default: a|default: c|no environment c|a",
                "default: a|''|no 'default'|--env",
                "country|code|skep.yaml:4:|given twice",
                "host:8081|yarn|skep.yaml:5:|is not a target",
                "  b:|\tb:|skep.yaml:|YAML"
            },
            ignoreLeadingAndTrailingWhitespace = false)
    void faultInAnyEnvironmentIsNamedWithItsLine(String right, String wrong, String place, String advice) {
        assertThatThrownBy(() -> read(TWO.replace(right, wrong), Optional.empty()))
                .hasMessageContainingAll(place, advice);
    }

    @Test
    void metastoreAmongTheOptionsIsNotTakenForNone() throws IOException {
        assertThat(read("environments: {a: {hive: {options: {hive.metastore.uris: 'thrift://a'}}}}", Optional.empty())
                        .hive())
                .containsEntry("metastore", "thrift://a");
    }
}
