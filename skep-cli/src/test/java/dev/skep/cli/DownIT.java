package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of jobs when the embedded Flink is shut down on purpose. Each test needs a home of its own. */
@Tag("long")
class DownIT {
    private static final String ENDLESS = """
            CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
            CREATE TABLE IF NOT EXISTS kept (n INT);
            INSERT INTO kept SELECT n FROM numbers;
            """;

    @TempDir
    Path directory;

    private Invocation skep(String... arguments) {
        return Invocation.inProcess(directory, Map.of(), arguments);
    }

    private Invocation launch(String... arguments) {
        return Invocation.process(
                directory, Map.of("SKEP_HOME", directory.resolve(".skep").toString()), WithHome.LAUNCHER, arguments);
    }

    @BeforeEach
    void up() throws IOException {
        Files.writeString(directory.resolve("job.sql"), ENDLESS);
        skep("up").succeeds();
    }

    @AfterEach
    void down() {
        skep("down").succeeds();
    }

    @Test
    void detachedRunIsStoppedWithASavepoint() {
        skep("run", "job.sql", "--detach").succeeds();

        assertThat(skep("down").succeeds().err()).contains("job: INSERT INTO kept: stopped with the savepoint");

        assertThat(skep("jobs", "--format", "tsv").succeeds().out()).contains("job\tstopped");
        assertThat(skep("status", "--format", "tsv").succeeds().out()).doesNotContain("running");
    }

    @Test
    void upResumesWhatDownHasStoppedAndStartWaitsForARunWithoutUp() {
        skep("run", "job.sql", "--detach").succeeds();
        skep("run", "job.sql", "--detach", "--name", "resting").succeeds();
        skep("stop", "resting").succeeds();
        assertThat(skep("down").succeeds().err()).contains("until 'skep up'");

        Invocation waiting = skep("start", "resting").awaitProgress("running");
        assertThat(waiting.interrupt().succeeds().err()).contains("Without 'skep up'", "/savepoint-");
        skep("up").succeeds();

        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(2))
                .untilAsserted(() -> assertThat(
                                skep("jobs", "--format", "tsv").succeeds().out())
                        .contains("job\trunning", "resting\tstopped"));
    }

    @Test
    void jobsWithoutACommandAndMaterializedTablesAreStoppedToo() {
        skep(
                        "sql",
                        "-e",
                        "CREATE TABLE a (n INT); CREATE MATERIALIZED TABLE m FRESHNESS = INTERVAL '5' SECOND AS SELECT n FROM a")
                .succeeds();
        launch("sql", "--mode", "streaming", "-e", ENDLESS)
                .awaitProgress("running")
                .kill();

        assertThat(skep("down").succeeds().err()).contains("INSERT INTO kept: stopped with the savepoint");

        assertThat(skep("jobs", "--format", "tsv").succeeds().out()).contains("materialized-default.m\tstopped");
    }

    @Test
    void lastCommandAfterDownStopsTheRunOfOneThatWasKilled() {
        Invocation killed = launch("run", "job.sql").awaitProgress("running");
        Invocation last = launch("run", "job.sql", "--name", "last").awaitProgress("running");
        assertThat(skep("down").succeeds().err())
                .contains("Other commands still use")
                .doesNotContain("savepoint");
        killed.kill();

        assertThat(last.interrupt().succeeds().err()).contains("job: INSERT INTO kept: stopped with the savepoint");

        assertThat(skep("jobs", "--format", "tsv").succeeds().out()).contains("job\tstopped", "last\tstopped");
    }
}
