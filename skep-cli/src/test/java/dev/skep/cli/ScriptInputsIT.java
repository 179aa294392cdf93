package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a script's statements read: whether it ends, and whether it is still what an earlier try has read. */
class ScriptInputsIT extends WithHome {
    private static final String TABLE = "CREATE TABLE IF NOT EXISTS ${t} (n INT);\n";
    private static final String TODAY = """
            CREATE TEMPORARY TABLE today (n INT) WITH ('connector' = 'filesystem', 'path' = 'today.csv', 'format' = 'csv');
            """;
    private static final String FAILS = "\nINSERT INTO ${t} SELECT n FROM ${t}_later;";

    private void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }

    private Invocation batch(String file) {
        return skep("run", file, "--mode", "batch");
    }

    /** The run gets past its finished statements, and fails again where it did. */
    private void assertSkips(String file) {
        assertThat(batch(file).fails()).contains(name + "_later");
    }

    private void assertRefuses(String file, String cause) {
        assertThat(batch(file).fails()).startsWith("error[CANNOT_RESUME]").contains(cause, "--resume", "--fresh");
    }

    @Test
    void insertFromValuesIsWaitedForAloneAndBesideAFile() throws IOException {
        write("today.csv", "10\n");

        skep("run", script(TABLE + TODAY + """
                        INSERT INTO ${t} SELECT n FROM (VALUES (1), (2)) AS v (n);
                        INSERT INTO ${t} SELECT t.n + v.n FROM today t, (VALUES (1), (2)) AS v (n);
                        INSERT INTO ${t} SELECT -n FROM ${t};
                        """)).succeeds();

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2", "11", "12", "-1", "-2", "-11", "-12");
    }

    @Test
    @Tag("long")
    void valuesAreWaitedForThroughViewsSetsAndHiveQl() {
        assertThat(sql(TABLE + """
                        SET 'execution.runtime-mode' = 'streaming';
                        CREATE TEMPORARY VIEW v AS SELECT n FROM (VALUES (1), (2)) AS v (n);
                        EXECUTE STATEMENT SET BEGIN
                        INSERT INTO ${t} SELECT n FROM v;
                        INSERT INTO ${t} SELECT CAST(EXTRACT(DAY FROM DATE '2024-05-03') AS INT);
                        END;
                        SET 'table.sql-dialect' = 'hive';
                        FROM (SELECT 4 AS n) s INSERT INTO ${t} SELECT n INSERT INTO ${t} SELECT n + 1;
                        SET 'execution.runtime-mode' = 'batch';
                        SELECT n FROM ${t};
                        """)).containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    }

    @Test
    void nextNightsFileIsNotSkipped() throws IOException {
        write("today.csv", "1\n");
        String file = script(TABLE + TODAY + "INSERT INTO ${t} SELECT n FROM today;" + FAILS);
        assertSkips(file);
        assertSkips(file);

        write("today.csv", "2\n");
        assertRefuses(file, "Changed: the path today.csv");
        sql("CREATE TABLE ${t}_later (n INT)");
        skep("run", file, "--mode", "batch", "--resume").succeeds();
        batch(file).succeeds();

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    @Tag("long")
    void stagingTableThatTheScriptEmptiesIsChangedOnlyByOthers() throws IOException {
        sql(TABLE + "CREATE TABLE ${t}_stage (n INT); INSERT INTO ${t}_stage VALUES (1)");
        String file = script("""
                MERGE INTO ${t} t USING ${t}_stage s ON t.n = s.n WHEN NOT MATCHED THEN INSERT VALUES (s.n);
                UPDATE ${t} SET n = n + 1;
                DELETE FROM ${t} WHERE n > 5;
                TRUNCATE TABLE ${t}_stage;""" + FAILS);
        assertSkips(file);
        assertSkips(file);

        sql("INSERT INTO ${t}_stage VALUES (2)");
        assertRefuses(file, "Changed: the table default." + name + "_stage.");
    }

    @Test
    @Tag("long")
    void storedViewIsChangedByAnotherDefinitionUnlessTheScriptGivesIt() throws IOException {
        sql(TABLE + "CREATE TABLE ${t}_in (n INT); CREATE VIEW ${t}_low AS SELECT n FROM ${t}_in WHERE n < 5");
        String file = script("""
            CREATE VIEW ${t}_top AS SELECT n FROM ${t}_low;
            INSERT INTO ${t} SELECT n FROM ${t}_top;
            ALTER VIEW ${t}_top AS SELECT n + 1 AS n FROM ${t}_low;""" + FAILS);
        assertSkips(file);
        assertSkips(file);

        sql("ALTER VIEW ${t}_low AS SELECT n FROM ${t}_in WHERE n < 9");
        assertRefuses(file, "Changed: the table default." + name + "_low.");
    }

    @Test
    @Tag("long")
    void loadedFileAndRepairedPartitionAreNewInput() throws IOException {
        Path days = directory.resolve("days");
        write("today.csv", "1\n");
        String file = script(TABLE
                + """
                SET table.sql-dialect = hive;
                CREATE TABLE ${t}_text (n INT) STORED AS TEXTFILE;
                CREATE EXTERNAL TABLE ${t}_days (n INT) PARTITIONED BY (d STRING) STORED AS TEXTFILE LOCATION '%s';
                LOAD DATA INPATH '%s' INTO TABLE ${t}_text;
                MSCK REPAIR TABLE ${t}_days;
                INSERT INTO ${t} SELECT n FROM ${t}_days;""".formatted(days.toUri(), directory.resolve("today.csv").toUri())
                + FAILS);
        assertSkips(file);
        assertSkips(file);

        Files.writeString(Files.createDirectories(days.resolve("d=2")).resolve("rows"), "2\n");
        assertRefuses(file, "Changed: the table default." + name + "_days.");
        write("today.csv", "3\n");
        assertRefuses(file, "today.csv");
    }

    @Test
    @Tag("long")
    void boundedTopicIsChangedByNewRecords() throws IOException {
        String topic = """
                CREATE TEMPORARY TABLE events (n INT) WITH (
                  'connector' = 'kafka', 'topic' = '${t}', 'properties.bootstrap.servers' = '${kafka}', 'format' = 'json',
                  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
                """;
        String file =
                script(TABLE + topic + "INSERT INTO events VALUES (1); INSERT INTO ${t} SELECT n FROM events;" + FAILS);
        assertSkips(file);
        assertSkips(file);

        sql(topic + "INSERT INTO events VALUES (2)");
        assertRefuses(file, "Changed: the topic '" + name + "'");
    }

    @Test
    @Tag("long")
    void dateAndTimeAreInputsAlsoInAView() throws IOException {
        String file = script(TABLE + """
                CREATE VIEW ${t}_day AS SELECT CURRENT_DATE AS d;
                INSERT INTO ${t} SELECT CAST(DAYOFMONTH(d) AS INT) FROM ${t}_day;""" + FAILS);
        // The two zones are a day apart, whatever the time is.
        assertThat(skep("run", file, "--mode", "batch", "-Dtable.local-time-zone=GMT-12:00")
                        .fails())
                .contains(name + "_later");
        assertThat(skep("run", file, "--mode", "batch", "-Dtable.local-time-zone=GMT+12:00")
                        .fails())
                .contains("Changed: the date.");

        script(TABLE + "INSERT INTO ${t} SELECT 1 FROM ${t} WHERE n IN (SELECT n FROM ${t} WHERE n < UNIX_TIMESTAMP());"
                + FAILS);
        assertThat(skep("run", file, "--mode", "batch", "--fresh").fails()).contains(name + "_later");
        assertRefuses(file, "Not known to be the same: the current time.");
    }

    @Test
    @Tag("long")
    void failedBatchJobKeepsEachDeadLetterOnceThoughItsFileChanges() throws IOException {
        String file = script(TODAY.replace("'csv'", "'csv', 'dead-letter.table' = '${t}'") + """
                CREATE TEMPORARY TABLE nowhere (n INT) WITH ('connector' = 'blackhole');
                INSERT INTO nowhere SELECT n FROM today;""");
        write("today.csv", "1\nmonday\nalways\n");
        batch(file).succeeds();
        failAfterTheCommit();
        batch(file).succeeds();
        failAfterTheCommit();
        write("today.csv", "always\n2\ntuesday\nalways\n");

        assertThat(batch(file).succeeds().err()).contains("Resuming");

        assertThat(sql("SELECT DECODE(raw_value, 'UTF-8') FROM ${t}"))
                .containsExactlyInAnyOrder("monday", "always", "always", "tuesday");

        // The letters of the run before are not its own.
        write("today.csv", "3\n");
        batch(file).succeeds();
        failAfterTheCommit();
        write("today.csv", "monday\n");
        batch(file).succeeds();

        assertThat(sql("SELECT COUNT(*) FROM ${t} WHERE DECODE(raw_value, 'UTF-8') = 'monday'"))
                .containsExactly("2");
    }

    @Test
    @Tag("long")
    void failedBatchJobThatHasCommittedDoesNotSwallowANewFile() throws IOException {
        sql(TABLE);
        String file = script(TODAY + "INSERT INTO ${t} SELECT n FROM today;");
        write("today.csv", "1\n");
        batch(file).succeeds();
        failAfterTheCommit();
        write("today.csv", "2\n");

        assertRefuses(file, "may have committed this statement's rows to the table default." + name);
        skep("run", file, "--mode", "batch", "--fresh").succeeds();

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2");
    }

    /** Leaves the record as it is when a job fails after one of its tables has committed. */
    private void failAfterTheCommit() throws IOException {
        Path record = HOME.resolve("runs").resolve(name).resolve("run.json");
        Files.writeString(
                record,
                Files.readString(record)
                        .replace("\"FINISHED\"", "\"FAILED\"")
                        .replace("\"finished\" : true", "\"finished\" : false"));
    }

    @Test
    @Tag("long")
    void endlessJobBesideValuesResumesWithoutRepeatingThem() throws IOException {
        Path in = Files.createDirectory(directory.resolve("in"));
        String file = script(TABLE + """
                CREATE TEMPORARY TABLE arriving (n INT) WITH (
                  'connector' = 'filesystem', 'path' = 'in', 'format' = 'csv', 'source.monitor-interval' = '200 ms');
                INSERT INTO ${t} SELECT n FROM arriving UNION ALL SELECT n FROM (VALUES (-1), (-2)) AS v (n);""");
        for (int day = 1; day <= 3; day++) {
            String row = String.valueOf(day);
            Files.writeString(in.resolve(row), row);
            Invocation run = skep("run", file, "-Dexecution.checkpointing.interval=300ms")
                    .awaitProgress("started as job");
            await().atMost(Invocation.PATIENCE)
                    .until(() -> sql("SELECT n FROM ${t}").contains(row));
            run.interrupt().succeeds();
        }

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("-1", "-2", "1", "2", "3");
    }

    @Test
    @Tag("long")
    void endlessJobIsRefusedForAReplacedFileAndNotForItsWatchedDirectory() throws IOException {
        Path in = Files.createDirectory(directory.resolve("in"));
        write("today.csv", "1\n");
        String file = script(TABLE + TODAY + """
                CREATE TEMPORARY TABLE arriving (n INT) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');
                INSERT INTO ${t} SELECT n FROM today
                UNION ALL SELECT n FROM arriving /*+ OPTIONS('source.monitor-interval' = '200 ms') */;""");
        Invocation run =
                skep("run", file, "-Dexecution.checkpointing.interval=300ms").awaitProgress("started as job");
        awaitCommits(1);
        run.interrupt().succeeds();
        Files.writeString(in.resolve("new.csv"), "2\n");
        write("today.csv", "30\n");

        assertThat(skep("run", file).fails()).contains("error[CANNOT_RESUME]", "Changed: the path today.csv.");
    }

    @Test
    @Tag("long")
    void retryOfAFreshCommandThatFailedEarlyLoadsTheNewFile() throws IOException {
        String text = TABLE + TODAY + "INSERT INTO ${t} SELECT n FROM today;" + FAILS;
        write("today.csv", "1\n");
        assertSkips(script(text));
        write("today.csv", "2\n");
        assertThat(skep("run", script(text + "SELECT ${typo}"), "--mode", "batch", "--fresh")
                        .fails())
                .contains("UNSET_VARIABLE");

        assertThat(skep("run", script(text), "--mode", "batch", "--resume").fails())
                .contains(name + "_later");

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    @Tag("long")
    void finishedRefreshIsRepeatedOnTheNextNight() throws IOException {
        sql(TABLE + """
                INSERT INTO ${t} VALUES (1);
                CREATE MATERIALIZED TABLE ${t}_copy FRESHNESS = INTERVAL '1' DAY REFRESH_MODE = FULL AS SELECT n FROM ${t};
                ALTER MATERIALIZED TABLE ${t}_copy SUSPEND""");
        String file = script("ALTER MATERIALIZED TABLE ${t}_copy REFRESH;" + FAILS);
        assertSkips(file);
        sql("INSERT INTO ${t} VALUES (2)");

        assertThat(skep("run", file, "--mode", "batch", "--resume").fails()).contains(name + "_later");
        assertThat(sql("SELECT n FROM ${t}_copy")).containsExactly("1");
        assertSkips(file);
        assertThat(sql("SELECT n FROM ${t}_copy")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    @Tag("long")
    void failedBatchRunOfFormat1ResumesUnlessItsFileIsNewer() throws IOException {
        Path stored = Path.of("../skep-sql/src/test/resources/stored/runs-v1");
        Files.copy(stored.resolve("nightly.sql"), directory.resolve(name + ".sql"));
        write("today.csv", "1\n");
        write("extra.csv", "2\n");
        sql("CREATE TABLE format_one_days (n INT); INSERT INTO format_one_days VALUES (1)");
        Path record =
                Files.createDirectories(HOME.resolve("runs").resolve(name)).resolve("run.json");
        Files.copy(stored.resolve("nightly.json"), record);

        Files.setLastModifiedTime(record, FileTime.from(Instant.now().minusSeconds(3600)));
        assertRefuses(name + ".sql", "today.csv");
        Files.setLastModifiedTime(record, FileTime.from(Instant.now()));
        batch(name + ".sql").succeeds();

        assertThat(sql("SELECT n FROM format_one_days")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void scriptThatHasMovedWithItsFilesResumes() throws IOException {
        Path first = Files.createDirectories(directory.resolve("first/in")).getParent();
        Files.move(directory.resolve(script(TABLE + """
                CREATE TEMPORARY TABLE arriving (n INT) WITH (
                  'connector' = 'filesystem', 'path' = 'in', 'format' = 'csv', 'source.monitor-interval' = '200 ms');
                INSERT INTO ${t} SELECT n FROM arriving;""")), first.resolve(name + ".sql"));

        Path place = first;
        for (int day = 1; day <= 3; day++) {
            Files.writeString(place.resolve("in/" + day + ".csv"), day + "\n");
            Invocation run = Invocation.inProcess(
                            place, ENVIRONMENT, "run", name + ".sql", "-Dexecution.checkpointing.interval=300ms")
                    .awaitProgress("started as job");
            awaitCommits(day);
            run.interrupt().succeeds();
            place = Files.move(place, directory.resolve("place " + day));
        }

        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2", "3");
    }
}
