package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Commands that the server of {@code skep up} runs for their processes. The same command without it is the oracle. */
class ServerCommandsIT extends WithHome {
    private static final String ENDLESS = """
CREATE TABLE ${t} (n INT);
CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '20');
SET 'execution.checkpointing.interval' = '1s';
INSERT INTO ${t} SELECT n FROM numbers;
""";

    private Invocation shell(String line, Map<String, String> variables) {
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("SKEP", LAUNCHER);
        environment.putAll(variables);
        return Invocation.process(directory, environment, "bash", "-o", "pipefail", "-c", line);
    }

    /** A command that runs by itself loads Flink's planner, and one that is served does not. */
    private boolean isServed(Map<String, String> variables) throws IOException {
        Path classes = Files.createTempFile(directory, "classes", "");
        Map<String, String> logging = new HashMap<>(variables);
        logging.put("_JAVA_OPTIONS", "-Xlog:class+load:file=" + classes);
        assertThat(shell("\"$SKEP\" sql --format tsv --no-header -e 'SHOW CURRENT DATABASE'", logging)
                        .lines())
                .containsExactly("default");
        assertThat(Files.readString(classes)).contains(Skep.class.getName());
        return !Files.readString(classes).contains("org.apache.flink.table.planner");
    }

    @Test
    void aCommandGoesThroughTheServerUnlessItsProcessDiffers() throws IOException {
        assertThat(isServed(Map.of())).isTrue();
        assertThat(isServed(Map.of("TZ", "Pacific/Chatham"))).isFalse();
        assertThat(isServed(Map.of("HADOOP_USER_NAME", "another"))).isFalse();
    }

    @Test
    void outputErrorsAndStatusAreThoseOfTheCommandByItself() throws IOException {
        Files.writeString(
                directory.resolve("in.sql"), "SELECT '${v}' AS `名`, REPEAT('x😀', 30000) AS long_one;\nSELECT nope;\n");
        String command = "\"$SKEP\" sql --format csv --var 'v=é \"=1' < in.sql";

        Invocation served = shell(command, Map.of());
        Invocation alone = shell(command + " --no-server", Map.of());

        assertThat(served.fails()).contains("nope", "stdin").isEqualTo(alone.fails());
        assertThat(served.out()).contains("é \"\"=1", "x😀".repeat(30000)).isEqualTo(alone.out());
    }

    @Test
    void relativePathsStartWhereTheCommandWasGiven() throws IOException {
        Files.writeString(directory.resolve("loaded.txt"), "1\n");
        Files.writeString(directory.resolve("read.csv"), "2\n");
        String script = script("""
CREATE TABLE ${t} (n INT) STORED AS TEXTFILE;
LOAD DATA LOCAL INPATH 'load*.txt' INTO TABLE ${t};
CREATE TEMPORARY TABLE f (n INT) WITH ('connector' = 'filesystem', 'path' = 'read.csv', 'format' = 'csv');
INSERT INTO ${t} SELECT n FROM f;
""");

        launch("run", script, "--mode", "batch", "--dialect", "hive").succeeds();

        assertThat(sql("SELECT n FROM ${t} ORDER BY n")).containsExactly("1", "2");
    }

    @Test
    void aClosedPipeEndsAnEndlessQuery() {
        assertThat(shell("""
"$SKEP" sql --mode streaming --format csv -e "CREATE TEMPORARY TABLE e (n INT) WITH ('connector' = 'datagen'); SELECT n FROM e" | head -n 3
""", Map.of()).lines()).hasSize(3);
    }

    @Test
    void ctrlCStopsWithASavepointAndAKillLeavesTheJobRunning() throws IOException {
        String script = script(ENDLESS);
        Invocation killed = launch("run", script);
        String job = killed.job();
        awaitCommits(1);

        killed.kill();
        Invocation again = launch("run", script).awaitProgress("still running as job " + job);

        assertThat(again.interrupt().succeeds().err())
                .contains("stopped with the savepoint", "Give the same command again");
    }

    @Test
    void statusShowsTheAddressesAndTheLogHasNoToken() throws IOException {
        assertThat(skep("status", "--format", "tsv").lines())
                .anyMatch(row -> row.matches("sql\trunning\tjdbc:hive2://127.0.0.1:\\d+.*"));
        Path token = HOME.resolve("services/monitor/token");
        assertThat(Files.readString(HOME.resolve("logs/server.log")))
                .contains("ready")
                .doesNotContain(Files.readString(token));
        assertThat(Files.getPosixFilePermissions(token)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void listeningOffLoopbackNeedsTls() {
        assertThat(skep("serve", "--host", "0.0.0.0").fails()).contains("needs TLS", "--tls-keystore");
        assertThat(skep("serve", "--tls-keystore", "none.p12").fails()).contains("cannot read the key store");
    }

    @Test
    void aPasswordThatOneCommandHasTypedIsStillANameToAnother() {
        sql("CREATE TABLE ${t} (n INT)");

        assertThat(launch(
                                "sql",
                                "--format",
                                "tsv",
                                "-e",
                                "CREATE TEMPORARY TABLE j (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1/d', 'table-name' = 'j', 'username' = 'u', 'password' = '%s'); EXPLAIN SELECT * FROM j; SHOW CREATE TABLE j"
                                        .formatted(name))
                        .succeeds()
                        .out())
                .contains("******")
                .doesNotContain(name);

        assertThat(launch("sql", "--format", "tsv", "-e", "SHOW TABLES").lines())
                .contains(name);
    }

    @Test
    void aQueryLeavesNoOutcomeOnDisk() throws IOException {
        sql("CREATE TABLE ${t} (n INT)");
        String insert = launch(
                        "sql", "-e", "INSERT INTO " + name + " VALUES (1); SELECT n AS " + name + "_read FROM " + name)
                .succeeds()
                .job();

        String query = Files.readString(HOME.resolve("logs/flink.log"), StandardCharsets.ISO_8859_1)
                .replaceAll("(?s).*?" + name + "_read.*?\\((\\p{XDigit}{32})\\).*", "$1");
        assertThat(query).hasSize(32);
        assertThat(HOME.resolve("services/flink/outcomes"))
                .isDirectoryContaining(file -> file.toString().contains(insert))
                .isDirectoryNotContaining(file -> file.toString().contains(query));
    }
}
