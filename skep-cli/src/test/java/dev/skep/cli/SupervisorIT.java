package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the server resumes, and what it leaves to a person. */
class SupervisorIT extends WithStreams {

    private static final String COPY = EVENTS + "INSERT INTO ${t} SELECT id FROM events;";
    private static final String FOLLOWING = "FRESHNESS = INTERVAL '1' SECOND AS SELECT id FROM ${t}";

    @Test
    void aDetachedRunOutlivesFlinkAndTheServerWithTheScriptThatItWasGiven() throws Exception {
        createTopic(1);
        send(10);
        String script = script(EVENTS + "INSERT INTO ${t} SELECT id * ${factor} FROM events;");
        skep("run", script, "--detach", "--var", "factor=1").succeeds();
        awaitCommits(1);
        Listed first = listed(name);
        script(EVENTS + "INSERT INTO ${t} SELECT -id FROM events;");

        kill("console");
        kill("flink");
        send(10);

        assertThat(awaitAnotherJob(first).note()).startsWith("resumed after FLINK_UNREACHABLE");
        awaitEachRowOnce(name);
        assertThat(log(name)).containsSubsequence("Detached", "no longer knows the job " + first.job(), "/chk-");
    }

    @Test
    void aDirtyRecordWaitsForAPersonAndIsListedAsTheCause() throws Exception {
        createTopic(1);
        send(List.of("{\"id\":\"seven\"}"));
        skep("run", script(COPY), "--detach").succeeds();

        eventually(
                () -> assertThat(listed(name).note()).isEqualTo("needs a person, and then 'skep start " + name + "'"));
        Listed failed = listed(name);
        assertThat(failed.state()).isEqualTo("failed");
        assertThat(failed.cause()).startsWith("DIRTY_RECORD: ").contains("seven");
        assertThat(log(name)).contains("error[DIRTY_RECORD]").containsOnlyOnce("started as job");
        assertThat(Files.getPosixFilePermissions(HOME.resolve("runs/" + name + "/script.json")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    @Tag("long")
    void onlyTheSupervisedComeBackAfterFlinkAndTheMetastoreHaveDied() throws Exception {
        createTopic(1);
        send(10);
        String idle = EVENTS + """
                CREATE TEMPORARY TABLE nowhere (id INT) WITH ('connector' = 'blackhole');
                INSERT INTO nowhere SELECT id FROM events;""";
        skep("run", script(idle), "--detach", "--name", name + "_stopped").succeeds();
        skep("stop", name + "_stopped").succeeds();
        skep("run", script(idle), "--detach", "--name", name + "_by_id").succeeds();
        skep("stop", listed(name + "_by_id").job()).succeeds();
        Invocation foreground =
                skep("run", script(idle), "--name", name + "_waited").awaitProgress("running");
        skep("run", script(COPY), "--detach").succeeds();
        Listed table = listed(materialize("", name + "_copy", FOLLOWING));
        Listed run = listed(name);
        awaitCommits(1);

        kill("metastore");
        kill("flink");
        send(10);

        assertThat(foreground.fails()).startsWith("error[FLINK_UNREACHABLE]");
        awaitAnotherJob(run);
        awaitAnotherJob(table);
        awaitEachRowOnce(name + "_copy");
        awaitEachRowOnce(name);
        assertThat(listed(name + "_stopped").state()).isEqualTo("stopped");
        assertThat(listed(name + "_by_id").state()).isEqualTo("stopped");
        Listed waited = listed(name + "_waited");
        assertThat(waited.state()).isEqualTo("crashed");
        assertThat(waited.cause()).startsWith("FLINK_UNREACHABLE: ");
        assertThat(log(name + "_waited")).contains("running, checkpoints", "error[FLINK_UNREACHABLE]");
    }

    @Test
    @Tag("long")
    void startResumesTheScriptThatFitsTheStateAndNeverOneThatHasFinished() throws Exception {
        createTopic(1);
        send(5);
        Invocation first = skep("run", script(COPY));
        awaitCommits(1);
        first.interrupt().succeeds();
        assertThat(skep("run", script(COPY.replace("'topic' = '${t}'", "'topic' = 'other'")))
                        .fails())
                .startsWith("error[CANNOT_RESUME]");
        Files.delete(directory.resolve(name + ".sql"));
        send(5);

        assertThat(skep("start", name).succeeds().err()).contains("Resuming", "/savepoint-", "Detached");
        awaitEachRowOnce(name);

        String batch = name + "_batch";
        skep(
                        "run",
                        script("CREATE TABLE ${t}_b (id INT); INSERT INTO ${t}_b VALUES (1)"),
                        "--mode=batch",
                        "--detach",
                        "--name",
                        batch)
                .succeeds();
        eventually(() -> assertThat(log(batch)).contains(batch + " has finished"));
        assertThat(skep("start", batch).fails()).startsWith("error[RUN_FINISHED]");
        awaitEachRowOnce(name + "_b", 1);
        assertThat(skep("start", "nobody").fails()).startsWith("error[RUN_NOT_FOUND]");
        assertThat(skep("logs", "../nobody").fails()).startsWith("error[RUN_NOT_FOUND]");
    }

    @Test
    @Tag("long")
    void aBatchJobThatKeepsFailingIsGivenUpAndACommandsFailureOutsideJobsIsListed() throws IOException {
        createFunction("public Integer eval(Integer id) { throw new IllegalStateException(\"no luck\"); }");
        sql("CREATE TABLE ${t} (id INT); INSERT INTO ${t} VALUES (1)");

        skep("run", script("INSERT INTO ${t} SELECT ${t}_f(id) FROM ${t}"), "--mode=batch", "--detach")
                .succeeds();

        eventually(() -> assertThat(listed(name).note()).startsWith("needs a person"));
        assertThat(listed(name).cause()).startsWith("JOB_FAILED: ").contains("no luck");
        assertThat(log(name).lines().filter(line -> line.contains("started as job")))
                .hasSize(3);

        skep("run", script("INSERT INTO ${t} SELECT id FROM nowhere"), "--name", name + "_typo")
                .fails();
        assertThat(listed(name + "_typo").cause()).startsWith("TABLE_NOT_FOUND: ");
    }

    @Test
    @Tag("long")
    void aJobThatCannotBeResumedLeavesTheRunsOtherJobRunning() throws Exception {
        createTopic(1);
        send(5);
        sql("CREATE TABLE ${t}_other (id INT)");
        skep("run", script(COPY + "INSERT INTO ${t}_other SELECT id FROM events;"), "--detach")
                .succeeds();
        awaitEachRowOnce(name + "_other");

        skep("stop", listed(name).job()).succeeds();
        eventually(() -> assertThat(log(name)).contains("no longer supervised"));
        sql("DROP TABLE ${t}_other");
        assertThat(skep("start", name).fails()).startsWith("error[TABLE_NOT_FOUND]");

        send(5);
        awaitEachRowOnce(name);
    }

    @Test
    @Tag("long")
    void aSecretIsNotKeptAndAServerWithoutItSaysSo() throws Exception {
        createTopic(1);
        send(5);
        Files.writeString(directory.resolve("skep.yaml"), "environments: {dev: {secrets: {client: KAFKA_CLIENT}}}");
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("KAFKA_CLIENT", "open-sesame-4711");
        String script = script(COPY.replace("'format'", "'properties.client.rack' = '${client}', 'format'"));
        Invocation.inProcess(directory, environment, "run", script, "--detach").succeeds();
        awaitCommits(1);

        kill("flink");

        eventually(() -> assertThat(listed(name).note()).startsWith("needs a person"));
        assertThat(listed(name).cause()).startsWith("UNSET_VARIABLE: ").contains("KAFKA_CLIENT");
        try (Stream<Path> files = Files.list(HOME.resolve("runs").resolve(name))) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("open-sesame"));
        }
        send(5);
        Invocation.inProcess(directory, environment, "start", name).succeeds();
        awaitEachRowOnce(name);
    }

    @Test
    @Tag("long")
    void aResumeHasTheTimeZoneAndTheVariablesThatTheCommandHad() throws Exception {
        createTopic(1);
        send(1);
        String project = "environments: {dev: {variables: {seconds: '%d'}}}";
        Files.writeString(directory.resolve("skep.yaml"), project.formatted(0));
        Map<String, String> environment = new HashMap<>(ENVIRONMENT);
        environment.put("TZ", "Asia/Kathmandu");
        String script = script(
                EVENTS + "INSERT INTO ${t} SELECT CAST(FROM_UNIXTIME(id + ${seconds}, 'HHmm') AS INT) FROM events;");
        Invocation.process(directory, environment, LAUNCHER, "run", script, "--detach")
                .succeeds();
        awaitCommits(1);
        Files.writeString(directory.resolve("skep.yaml"), project.formatted(3600));

        kill("flink");
        send(1);

        eventually(() -> assertThat(sql("SELECT id FROM ${t}")).hasSize(2));
        assertThat(sql("SELECT id FROM ${t}")).containsExactly("530", "530");
    }

    @Test
    @Tag("long")
    void aRefreshThatHangsDelaysNoOtherTable() throws IOException {
        Path brake = directory.resolve("brake");
        Path hanging = directory.resolve("hanging");
        createFunction("""
                public Integer eval(Integer id) throws Exception {
                    while (new java.io.File("%s").exists()) {
                        new java.io.File("%s").createNewFile();
                        Thread.sleep(100);
                    }
                    return id;
                }""".formatted(brake, hanging));
        sql("CREATE TABLE ${t} (id INT); INSERT INTO ${t} VALUES (1)");
        materialize(
                "",
                name + "_a",
                "FRESHNESS = INTERVAL '10' SECOND REFRESH_MODE = FULL AS SELECT ${t}_f(id) AS id FROM ${t}");
        Listed healthy = listed(materialize("", name + "_b", FOLLOWING));
        Files.createFile(brake);
        try {
            sql("INSERT INTO ${t} VALUES (2)");
            eventually(() -> assertThat(hanging).exists());

            skep("stop", healthy.job()).succeeds();
            awaitAnotherJob(healthy);
            awaitEachRowOnce(name + "_b", 2);
            awaitEachRowOnce(name + "_a", 1);
        } finally {
            Files.delete(brake);
        }
        awaitEachRowOnce(name + "_a", 2);
    }

    @Test
    @Tag("long")
    void aTableThatNeedsAPersonStaysDownUntilItIsStarted() {
        sql("CREATE TABLE ${t} (id INT); INSERT INTO ${t} VALUES (1)");
        String run = materialize("", name + "_copy", FOLLOWING);
        awaitEachRowOnce(name + "_copy", 1);

        sql("DELETE FROM ${t}");

        eventually(() -> assertThat(listed(run).note()).startsWith("needs a person"));
        assertThat(listed(run).cause()).contains("can only add rows");
        assertThat(log(run)).containsOnlyOnce("started as job");
        assertThat(skep("start", run).succeeds().err()).contains("started as job");
    }
}
