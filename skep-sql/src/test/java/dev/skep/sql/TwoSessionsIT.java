package dev.skep.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunStore;
import dev.skep.local.Home;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program's use of the engine. Neither picocli nor JLine is on this module's class path. */
class TwoSessionsIT {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int EVENTS = 60;

    private static final String STREAM = """
            CREATE TABLE IF NOT EXISTS events (n INT);
            CREATE TEMPORARY TABLE incoming (n INT) WITH (
              'connector' = 'filesystem', 'path' = 'incoming', 'format' = 'csv', 'source.monitor-interval' = '200 ms');
            INSERT INTO events SELECT n FROM incoming""";

    private static final String HIVEQL = """
            CREATE DATABASE ${db};
            USE ${db};
            CREATE TABLE stock (item STRING, amount INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
            INSERT INTO TABLE stock SELECT item, 10 FROM (SELECT 'a,b' AS items) t LATERAL VIEW explode(split(items, ',')) e AS item;
            MERGE INTO stock USING (SELECT 'b' AS item, 5 AS amount UNION ALL SELECT 'c', 7) s ON stock.item = s.item
              WHEN MATCHED THEN UPDATE SET amount = stock.amount + s.amount
              WHEN NOT MATCHED THEN INSERT VALUES (s.item, s.amount);
            SET table.sql-dialect = default;
            CREATE MATERIALIZED TABLE total FRESHNESS = INTERVAL '1' DAY REFRESH_MODE = FULL
              AS SELECT COUNT(*) AS items, SUM(amount) AS amount FROM stock;
            SELECT item, amount FROM stock ORDER BY item;
            SELECT items, amount FROM total""";

    /** For what is said outside the operations. */
    private record Owner(List<String> lines, Interruption interruption) implements Caller {
        @Override
        public void progress(String line) {
            lines.add(line);
        }
    }

    @TempDir
    Path directory;

    private final Owner owner = new Owner(new CopyOnWriteArrayList<>(), new Interruption());

    @Test
    void twoSessionsRunHiveQlAMergeAMaterializedTableAndAResumableJobAtOnce() throws IOException {
        Home home = Home.open(directory.resolve("home"));
        arrive(1, EVENTS / 2);
        try (Services services = new Services(home, owner::progress)) {
            services.start(Service.METASTORE, Service.FLINK);
            Workspace workspace = new Workspace(
                    RunStore.inHome(home.runs()), Environment.NONE, directory, Map.of(), services, () -> {});
            SessionConfig streaming = SessionConfig.of(SessionConfig.Mode.STREAMING)
                    .withSettings(Map.of("execution.checkpointing.interval", "1 s"));
            SessionConfig hive = SessionConfig.of(SessionConfig.Mode.BATCH)
                    .withDialect(Dialect.HIVE)
                    .withVariables(Map.of("db", "shop"));
            try (SqlSession first = new SqlSession(workspace, streaming, owner);
                    SqlSession second = new SqlSession(workspace, hive, owner)) {
                Operation job = runStream(first);
                Operation script = second.execute(new SourceText("stock.hql", HIVEQL));

                assertThat(script.await().results())
                        .extracting(Operation.Result::rows)
                        .containsExactly(
                                List.of(List.of("a", 10), List.of("b", 15), List.of("c", 7)), List.of(List.of(3L, 32)));
                awaitEvents(second, job, EVENTS / 2);
                assertThat(job.isDone()).isFalse();
                assertThat(script.progress())
                        .anyMatch(line -> line.startsWith("MERGE INTO stock"))
                        .noneMatch(line -> line.contains("events"));

                job.cancel();
                assertThat(job.await().progress())
                        .anyMatch(line -> line.contains("stopped with the savepoint"))
                        .noneMatch(line -> line.contains("stock"));

                // Neither session sees the other's variables, current database or temporary tables.
                assertFails(first, "SELECT '${db}'", ErrorCode.UNSET_VARIABLE);
                assertFails(first, "SELECT * FROM stock", ErrorCode.TABLE_NOT_FOUND);
                assertFails(second, "SELECT * FROM `default`.incoming", ErrorCode.TABLE_NOT_FOUND);

                arrive(EVENTS / 2 + 1, EVENTS);
                try (SqlSession later = new SqlSession(workspace, streaming, owner)) {
                    Operation resumed = runStream(later);
                    awaitEvents(second, resumed, EVENTS);
                    assertThat(resumed.progress())
                            .contains("Resuming stream")
                            .anyMatch(line -> line.contains("/savepoint-"));
                }
                assertThat(events(second)).containsExactly((long) EVENTS, (long) EVENTS);
            }
        }
    }

    private Operation runStream(SqlSession session) {
        RunJournal.Request request = new RunJournal.Request(
                "", directory.resolve("stream.sql"), directory, true, false, RunJournal.StartMode.CHECKED, false);
        return session.run(new SourceText("stream.sql", STREAM), "stream", request);
    }

    private void arrive(int first, int last) throws IOException {
        Path draft = Files.write(
                directory.resolve("draft"),
                IntStream.rangeClosed(first, last).mapToObj(String::valueOf).toList());
        Files.move(draft, Files.createDirectories(directory.resolve("incoming")).resolve(first + ".csv"));
    }

    private static void awaitEvents(SqlSession reader, Operation job, long count) {
        await().atMost(PATIENCE)
                .until(() -> job.isDone()
                        || (job.progress().stream().anyMatch(line -> line.contains("started as job"))
                                && events(reader).get(1).equals(count)));
        if (job.isDone()) {
            job.await();
        }
    }

    /** Their count, and that of the distinct ones. */
    private static List<Object> events(SqlSession reader) {
        return reader.execute(new SourceText("count", "SELECT COUNT(*), COUNT(DISTINCT n) FROM `default`.events"))
                .await()
                .results()
                .get(0)
                .rows()
                .get(0);
    }

    private static void assertFails(SqlSession session, String statement, ErrorCode code) {
        assertThat(Diagnosis.of(catchRuntimeException(session.execute(new SourceText("typed", statement))::await))
                        .code())
                .isEqualTo(code);
    }
}
