package dev.skep.flink.source;

import static dev.skep.flink.Session.ACID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.table.TableName;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.LockType;

/** Whatever Hive has done to a table, Skep reads the rows that Hive reads. */
class SnapshotReadIT {
    private static void assertSameAsHive(Session session, String query, int rows) {
        List<String> expected = session.inHive(query);
        assertThat(expected).hasSize(rows);
        assertThat(session.query(query).stream().sorted().toList())
                .as(query)
                .isEqualTo(expected.stream().sorted().toList());
    }

    @OnBothHives
    void stampedStripesSurviveUpdatesDeletesAndBothCompactions(Session session) {
        session.hive.excuseCleanerRacesIn(session.database);

        session.numbers("numbers", 30_000, 10_000_000);
        session.sql(
                "CREATE TABLE t (n INT, s STRING) CLUSTERED BY (n) INTO 2 BUCKETS STORED AS ORC"
                        + " TBLPROPERTIES ('transactional'='true', 'orc.row.index.stride'='1000',"
                        + " 'orc.bloom.filter.columns'='s', 'sink.buffer-size'='256kb')",
                "INSERT INTO t SELECT n, 'v' || CAST(n AS STRING) FROM numbers");
        session.set("table.exec.hive.split-max-size", "16kb");
        String all = "SELECT * FROM t";

        session.inHive(
                "DELETE FROM t WHERE n % 7 = 0",
                "UPDATE t SET s = 'changed' WHERE n BETWEEN 12000 AND 12100", "INSERT INTO t VALUES (0, 'by hive')");
        assertSameAsHive(session, all, 25_716);
        assertSameAsHive(session, "SELECT * FROM t WHERE n > 29980 OR s = 'v15000'", 18);

        session.inHive("ALTER TABLE t COMPACT 'minor' AND WAIT");
        assertThat(Session.filesUnder(session.directory("t")).toString()).contains("delta_0000001_0000004");
        assertSameAsHive(session, all, 25_716);

        // Without a new write, Hive 4 refuses the request until its cleaner has been through.
        session.inHive(
                "DELETE FROM t WHERE n = 2", "ALTER TABLE t COMPACT 'major' AND WAIT", "DELETE FROM t WHERE n = 1");
        session.sql("INSERT INTO t VALUES (-1, 'by skep')");
        assertThat(Session.filesUnder(session.directory("t")).toString()).contains("base_0000005");
        assertSameAsHive(session, all, 25_715);

        session.inHive("INSERT OVERWRITE TABLE t VALUES (5, 'only')");
        assertSameAsHive(session, all, 1);
    }

    @OnBothHives
    void deletesFindTheRowsOfOriginalAndLoadedFiles(Session session) throws IOException {
        session.numbers("numbers", 5000, 10_000_000);
        session.sql("CREATE TABLE seed (n INT)" + ACID, "INSERT INTO seed SELECT n FROM numbers");
        session.inHive(
                "SET hive.stats.column.autogather=false",
                "CREATE EXTERNAL TABLE t (n INT) STORED AS ORC TBLPROPERTIES ('orc.row.index.stride'='1000')",
                "INSERT INTO t SELECT n FROM seed ORDER BY n LIMIT 5000",
                "INSERT INTO t SELECT n + 5000 FROM seed ORDER BY 1 LIMIT 5000",
                "CREATE EXTERNAL TABLE loaded (n INT) STORED AS ORC",
                "INSERT INTO loaded VALUES (-1), (-2)",
                "INSERT INTO loaded VALUES (-3), (-4)",
                "CREATE TABLE acid (n INT)" + ACID);
        // What converting a table leaves: its old files, at the top of a transactional table's directory.
        for (Path file : Session.filesUnder(session.directory("t"))) {
            Files.copy(file, session.directory("acid").resolve(file.getFileName()));
        }

        session.inHive(
                "LOAD DATA INPATH '%s' INTO TABLE acid".formatted(session.directory("loaded")),
                "DELETE FROM acid WHERE n IN (2, 4500, 5001, 8765, -1, -4)");

        assertSameAsHive(session, "SELECT n FROM acid", 9998);
        assertThat(session.query("SELECT n FROM acid WHERE n BETWEEN 8764 AND 8766 OR n BETWEEN 4499 AND 4501"))
                .containsExactlyInAnyOrder("4499", "4501", "8764", "8766");
    }

    @OnBothHives
    void openAndAbortedTransactionsAreNotSeen(Session session) throws IOException {
        session.inHive("CREATE TABLE t (n INT)" + ACID, "INSERT INTO t VALUES (1)");
        TableName name = new TableName(session.database, "t");
        Path table = session.directory("t");

        try (HiveTransaction open = HiveTransaction.forWriting(session.metastore, "test")) {
            assertThat(open.allocateWriteId(name)).isEqualTo(2);
            open.lock(new TableLock(name, LockType.SHARED_READ, DataOperationType.INSERT, false));
            // Its rows say that they have committed, so only the directory's name keeps them out.
            FileUtils.copy(
                    new org.apache.flink.core.fs.Path(table + "/delta_0000001_0000001_0000"),
                    new org.apache.flink.core.fs.Path(table + "/delta_0000002_0000002_0000"),
                    false);
            session.inHive("INSERT INTO t VALUES (3)");

            assertSameAsHive(session, "SELECT n FROM t", 2);
        }
        assertSameAsHive(session, "SELECT n FROM t", 2);
    }

    @OnBothHives
    void changedColumnsReadAsInHive(Session session) {
        session.inHive(
                "CREATE TABLE t (a INT, b STRING, s STRUCT<x:INT>, f FLOAT)" + ACID,
                "INSERT INTO t SELECT 1, 'old', named_struct('x', 2), 0.1",
                "ALTER TABLE t CHANGE f f DOUBLE",
                "ALTER TABLE t CHANGE a a BIGINT",
                "ALTER TABLE t CHANGE b renamed STRING",
                "ALTER TABLE t ADD COLUMNS (added STRING)");
        session.sql("INSERT INTO t VALUES (5000000000, 'new', ROW(3), 0.123456789012, 'here')");

        assertSameAsHive(session, "SELECT a, renamed, s.x, added FROM t", 2);
        assertSameAsHive(session, "SELECT a FROM t WHERE added IS NULL AND a < 2", 1);
        assertSameAsHive(session, "SELECT f FROM t", 2);
    }

    @OnBothHives
    void onlyWhatTheQueryNeedsIsOpened(Session session) throws IOException {
        session.sql(
                "CREATE TABLE t (n INT) PARTITIONED BY (dt STRING)" + ACID,
                "INSERT INTO t VALUES (1, '2024-01-01'), (2, '2024-01-02'), (3, '2024-02-01')");
        Files.writeString(
                session.directory("t").resolve("dt=2024-02-01/delta_0000001_0000001_0000/bucket_00000"), "junk");

        assertThat(session.query("SELECT n FROM t WHERE dt LIKE '2024-01%'")).containsExactlyInAnyOrder("1", "2");
        assertThat(session.query("SELECT n FROM t WHERE dt IN ('2024-01-02', 'none') AND n + 1 > 0"))
                .containsExactly("2");
        session.set("parallelism.default", "1");
        assertThat(session.query("SELECT n FROM t LIMIT 2")).containsExactlyInAnyOrder("1", "2");
        session.assertFails("SELECT n FROM t", ErrorCode.UNREADABLE_FILE, "dt=2024-02-01");

        await().untilAsserted(
                        () -> assertThat(session.inHive("SHOW LOCKS t")).noneMatch(lock -> lock.contains("Skep")));
    }
}
