package dev.skep.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.materialized.JobRole;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table with a key that is fed from another table's change stream. */
@Tag("long")
class KeyedChangeStreamTest {
    private static final String KEY = "PRIMARY KEY (id) DISABLE NOVALIDATE RELY";
    private static final String CHANGES = " /*+ OPTIONS('streaming-source.enable'='true',"
            + " 'streaming-source.on-change'='retract', 'streaming-source.monitor-interval'='200ms') */";

    @Test
    void aChangeStreamRespectsVersionsAndKeepsTheOtherColumns() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE log (id INT, v INT)",
                    "INSERT INTO log VALUES (1, 3), (2, 9)",
                    "CREATE TABLE o (id INT, v INT, note STRING, " + KEY
                            + ") TBLPROPERTIES ('sink.version-column'='v')",
                    "INSERT INTO o VALUES (1, 9, 'one'), (2, 1, 'two')");
            JobClient job = follow(streaming, "INSERT INTO o (id, v) SELECT * FROM log" + CHANGES);
            try {
                awaitRows(session, "1\t9\tone", "2\t9\ttwo");
                session.sql("UPDATE log SET v = 4 WHERE id = 2");
                awaitRows(session, "1\t9\tone", "2\t4\ttwo");
            } finally {
                job.cancel().join();
            }
        }
    }

    /** Draws a change stream's round out over several checkpoint intervals. */
    public static final class Slowly extends ScalarFunction {
        public Integer eval(Integer value) throws InterruptedException {
            Thread.sleep(500);
            return value;
        }
    }

    @Test
    void noCheckpointFallsInsideAChangeStreamsUpdateSoAnAddedColumnStays() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE log (id INT, v INT)",
                    "INSERT INTO log VALUES (1, 1), (2, 1), (3, 1)",
                    "CREATE TABLE o (id INT, v INT, " + KEY + ")");
            streaming.flink.createTemporarySystemFunction("slowly", Slowly.class);
            JobClient job = follow(streaming, "INSERT INTO o SELECT id, slowly(v) FROM log" + CHANGES);
            try {
                awaitRows(session, "1\t1", "2\t1", "3\t1");
                session.inHive("ALTER TABLE o ADD COLUMNS (note STRING)", "UPDATE o SET note = 'kept'");
                session.sql("UPDATE log SET v = 2");
                awaitRows(session, "1\t2\tkept", "2\t2\tkept", "3\t2\tkept");
                session.sql("DELETE FROM log WHERE id = 2");
                awaitRows(session, "1\t2\tkept", "3\t2\tkept");
            } finally {
                job.cancel().join();
            }
        }
    }

    @Test
    void aMaterializedTablesStreamPutsTheSecondRowOfAKeyBack(@TempDir Path progress) {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE log (id INT, a INT)",
                    "INSERT INTO log VALUES (1, 1)",
                    "CREATE TABLE o (id INT, a INT) TBLPROPERTIES ('sink.primary-key'='id')");
            JobRole.Streaming stream = new JobRole.Streaming("copy", progress.toString(), true, 200);
            streaming.set(JobRole.OPTION, new JobRole(stream, false, Map.of()).toText());
            JobClient job = follow(streaming, "INSERT INTO o SELECT * FROM log");
            try {
                awaitRows(session, "1\t1");
                session.sql("INSERT INTO log VALUES (1, 2)");
                awaitRows(session, "1\t2");
                session.sql("DELETE FROM log WHERE a = 2");
                awaitRows(session, "1\t1");
            } finally {
                job.cancel().join();
            }
        }
    }

    private static JobClient follow(Session streaming, String insert) {
        return streaming
                .set("execution.checkpointing.interval", "500ms")
                .start(insert)
                .getJobClient()
                .orElseThrow();
    }

    private static void awaitRows(Session session, String... rows) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .untilAsserted(
                        () -> assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder(rows));
    }

    @Test
    void anUpdateThatOutlastsACheckpointStopsTheJobBeforeAnAddedColumnIsLost() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql("CREATE TABLE log (id INT, v INT)", "CREATE TABLE o (id INT, v INT, " + KEY + ")");
            streaming.flink.createTemporarySystemFunction("slowly", Slowly.class);
            streaming
                    .set("execution.checkpointing.timeout", "6 s")
                    .set("execution.checkpointing.tolerable-failed-checkpoints", "100");
            session.sql("INSERT INTO log VALUES (1, 1), (2, 1), (3, 1), (4, 1), (5, 1)");
            JobClient job = follow(streaming, "INSERT INTO o SELECT id, slowly(v) FROM log" + CHANGES);
            awaitRows(session, "1\t1", "2\t1", "3\t1", "4\t1", "5\t1");
            session.inHive("ALTER TABLE o ADD COLUMNS (note STRING)", "UPDATE o SET note = 'kept'");

            session.sql("UPDATE log SET v = 2");

            assertThatThrownBy(() -> job.getJobExecutionResult().get(1, TimeUnit.MINUTES))
                    .hasStackTraceContaining("error[SCHEMA_CHANGED]: the job would lose values of the column note");
            assertThat(session.query("SELECT v, note FROM o")).hasSize(5).containsOnly("1\tkept");
        }
    }

    @Test
    void aSecondSnapshotIsRefusedOnTheRowsOfTheFirstButNotOnHistory() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            String history = "INSERT INTO o VALUES (0, 0, 0)";
            session.sql(
                    "CREATE TABLE log (id INT, v INT)",
                    "INSERT INTO log VALUES (1, 1), (2, 2)",
                    "CREATE TABLE o (id INT, v INT, w INT, " + KEY + ")",
                    history);
            String insert = "INSERT INTO o (id, v) SELECT * FROM log" + CHANGES;
            followUntil(streaming, insert, session, "0\t0\t0", "1\t1\tNULL", "2\t2\tNULL");
            followUntil(streaming, insert.replace("(id, v)", "(id, w)"), session, "0\t0\t0", "1\t1\t1", "2\t2\t2");
            session.sql("DELETE FROM log WHERE id = 1", "INSERT INTO log VALUES (3, 3)");

            streaming.assertFails(insert, ErrorCode.UNSUPPORTED_OPERATION, "first run TRUNCATE TABLE");

            followUntil(
                    streaming,
                    insert.replace("INTO o", "INTO o /*+ OPTIONS('sink.accept-dropped-deletes'='true') */"),
                    session,
                    "0\t0\t0",
                    "1\t1\t1",
                    "2\t2\t2",
                    "3\t3\tNULL");
            session.sql("TRUNCATE TABLE o", history);
            followUntil(streaming, insert, session, "0\t0\t0", "2\t2\tNULL", "3\t3\tNULL");
        }
    }

    private static void followUntil(Session streaming, String insert, Session session, String... rows) {
        JobClient job = follow(streaming, insert);
        try {
            awaitRows(session, rows);
        } finally {
            job.cancel().join();
        }
    }

    @Test
    void jobsThatShareOnlyADimensionAreNoSecondSnapshot() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE eu AS SELECT 1 AS id",
                    "CREATE TABLE us AS SELECT 2 AS id",
                    "CREATE TABLE rates AS SELECT 7 AS v",
                    "CREATE TABLE o (id INT, v INT, " + KEY + ")");
            String insert = "INSERT INTO o SELECT id, v FROM %s" + CHANGES + " JOIN rates" + CHANGES + " ON id < v";

            followUntil(streaming, insert.formatted("eu"), session, "1\t7");
            followUntil(streaming, insert.formatted("us"), session, "1\t7", "2\t7");

            streaming.assertFails(insert.formatted("us"), ErrorCode.UNSUPPORTED_OPERATION, "another stream has filled");
        }
    }
}
