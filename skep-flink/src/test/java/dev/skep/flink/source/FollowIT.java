package dev.skep.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.flink.Collected;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FollowIT {
    private static String following(String table, String more) {
        return "%s /*+ OPTIONS('streaming-source.enable'='true', 'streaming-source.monitor-interval'='200ms'%s) */"
                .formatted(table, more);
    }

    @OnBothHives
    void eachCommitIsReadOnceAndADeleteStopsTheStream(Session session) {
        session.sql(
                "CREATE TABLE t (n INT) PARTITIONED BY (p STRING)" + Session.ACID,
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        try (Session streaming = session.streaming();
                Collected all = new Collected(streaming, "SELECT n FROM " + following("t", ""));
                Collected fromB = new Collected(
                        streaming,
                        "SELECT n FROM "
                                + following(
                                        "t",
                                        ", 'streaming-source.consume-start-offset'='p=b', 'streaming-source.on-change'='skip'"))) {
            all.awaitExactly("1", "2");
            fromB.awaitExactly("2");
            session.sql("INSERT INTO t VALUES (3, 'a'), (4, 'c')", "INSERT OVERWRITE t VALUES (5, 'new')");
            all.awaitExactly("1", "2", "3", "4", "5");

            session.inHive("DELETE FROM t WHERE p = 'b'");
            all.awaitFailure(ErrorCode.SOURCE_CHANGED, "p=b has had rows deleted");
            session.sql("INSERT OVERWRITE t VALUES (6, 'c')", "INSERT INTO t VALUES (7, 'b')");
            fromB.awaitExactly("2", "4", "5", "7");
        }
    }

    @Test
    void skepsCompactionKeepsADeleteThatAStreamHasYetToSee() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming().set("execution.checkpointing.interval", "200ms")) {
            session.sql("CREATE TABLE t (n INT)" + Session.ACID, "INSERT INTO t VALUES (1), (2)");
            try (Collected rows = new Collected(
                    streaming, "SELECT n FROM " + following("t", "").replace("200ms", "1h"))) {
                rows.awaitExactly("1", "2");
                Session.patiently()
                        .until(() -> !Session.filesUnder(session.directory("t").resolveSibling("_skep_readers"))
                                .isEmpty());
            }
            session.inHive("DELETE FROM t WHERE n = 1");

            session.sql("CALL sys.compact('t', '', 'major')");

            assertThat(Session.filesUnder(session.directory("t")))
                    .anyMatch(file -> file.toString().contains("delete_delta_"))
                    .noneMatch(file -> file.toString().contains("base_0000002"));
        }
    }

    @Test
    void windowsOverNewFilesLoseNoRowToTheOrderOfReading() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql("CREATE EXTERNAL TABLE t (ts TIMESTAMP)");
            session.put("t", "a", "2024-05-20 12:30:00\n2024-05-20 10:10:00\n");
            session.put("t", "b", "2024-05-20 10:20:00\n2024-05-20 11:20:00\n");
            streaming.set("table.exec.hive.split-max-size", "1kb").set("parallelism.default", "3");
            streaming.sql(
                    "CREATE TEMPORARY TABLE s (rt AS CAST(ts AS TIMESTAMP(3)), WATERMARK FOR rt AS rt)"
                            + " WITH ('hive.source-table'='t', 'streaming-source.enable'='true', 'streaming-source.monitor-interval'='200ms') LIKE t");

            streaming.sql("CREATE TEMPORARY TABLE wrong (ts TIMESTAMP(3)) WITH ('hive.source-table'='t')");
            streaming.assertRefused("SELECT * FROM wrong", ErrorCode.SCHEMA_CHANGED, "cannot be read as TIMESTAMP(3)");

            try (Collected hours = new Collected(
                    streaming,
                    "SELECT HOUR(window_start), count(*) FROM TUMBLE(TABLE s, DESCRIPTOR(rt), INTERVAL '1' HOUR) GROUP BY window_start, window_end")) {
                hours.awaitExactly("10\t2", "11\t1");
                session.put("t", "c", "2024-05-20 13:00:00\n2024-05-20 12:40:00\n");
                hours.awaitExactly("10\t2", "11\t1", "12\t2");
            }
        }
    }

    @Test
    void aTemporalJoinSeesTheLatestPartitionAndALookupTheWholeTable() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE EXTERNAL TABLE facts (id INT)",
                    "CREATE TABLE names (unused INT, id INT, name STRING) PARTITIONED BY (version INT)" + Session.ACID,
                    "INSERT INTO names VALUES (0, 1, 'old', 9), (0, 1, 'new', 10), (0, 2, 'gone', 9)");
            session.put("facts", "a", "1\n2\n");
            String join =
                    "SELECT f.id, n.name FROM (SELECT id, PROCTIME() AS pt FROM facts) f LEFT JOIN %s FOR SYSTEM_TIME AS OF f.pt AS n ON f.id = n.id";

            assertThat(streaming.query(join.formatted("names")))
                    .containsExactlyInAnyOrder("1\told", "1\tnew", "2\tgone");
            String twoLookups = join.formatted("names") + " WHERE version = 9 UNION ALL " + join.formatted("names")
                    + " WHERE version = 10";
            for (Session mode : List.of(streaming, session)) {
                assertThat(mode.query(twoLookups)).containsExactlyInAnyOrder("1\told", "2\tgone", "1\tnew");
            }
            session.sql("ALTER TABLE names ADD PARTITION (version = 99)");
            String latest = following("names", ", 'streaming-source.partition.include'='latest'");
            assertThat(streaming.query(join.formatted(latest))).containsExactlyInAnyOrder("1\tnew", "2\tNULL");

            try (Collected joined = new Collected(
                    streaming,
                    join.replace("FROM facts", "FROM " + following("facts", "")).formatted(latest)
                            + " WHERE n.name = 'newest'")) {
                session.sql("INSERT INTO names VALUES (0, 3, 'newest', 11)");
                AtomicInteger files = new AtomicInteger();
                Session.patiently().pollInterval(Duration.ofSeconds(1)).until(() -> {
                    session.put("facts", "probe" + files.incrementAndGet(), "3\n");
                    return joined.has("3\tnewest");
                });
            }
        }
    }

    @Test
    void aStartingPartitionMaySpellItsNumbersOtherwise() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql("CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (m INT, d INT)");
            session.put("t", "m=05/d=01/a", "1\n");
            session.put("t", "m=05/d=20/a", "2\n");
            session.put("t", "m=10/d=01/a", "3\n");
            session.sql("MSCK REPAIR TABLE t");

            try (Collected rows = new Collected(
                    streaming,
                    "SELECT n FROM " + following("t", ", 'streaming-source.consume-start-offset'='m=5/d=2'"))) {
                rows.awaitExactly("2", "3");
            }
        }
    }

    @Test
    void anInsertOnlyTableIsFollowedCommitByCommit() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql("CREATE TABLE t (n INT)" + Session.INSERT_ONLY, "INSERT INTO t VALUES (1)");

            try (Collected rows = new Collected(streaming, "SELECT n FROM " + following("t", ""))) {
                rows.awaitExactly("1");
                session.inHive("INSERT INTO t VALUES (2)");
                rows.awaitExactly("1", "2");
            }
        }
    }
}
