package dev.skep.flink.procedure;

import static dev.skep.flink.Session.ACID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.table.TableName;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class CompactIT {
    private static Session withSkepAsWorker(Session session) {
        session.hive.excuseCleanerRacesIn(session.database);

        session.sql(
                "CREATE CATALOG own WITH ('type'='hive', 'metastore'='%s', 'default-database'='%s', 'compaction-worker'='skep')"
                        .formatted(session.hive.metastoreUri(), session.database),
                "USE CATALOG own");
        return session;
    }

    private static List<String> directories(Path partition) {
        return Session.filesUnder(partition).stream()
                .map(file -> partition.relativize(file).getName(0).toString().replaceAll("_v\\d+", "_v"))
                .distinct()
                .toList();
    }

    private static void awaitCleaned(Path partition, String... directories) {
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(directories(partition)).containsExactly(directories));
    }

    private static List<String> rowsAndIds(Session session) {
        return session.inHive("SELECT ROW__ID, * FROM t").stream().sorted().toList();
    }

    @Test
    void skepsCompactionsKeepEveryRowAndItsIdForHive() {
        try (Session session = withSkepAsWorker(new Session(HiveRelease.HIVE_4_0))) {
            session.numbers("numbers", 3000, 1_000_000);
            session.sql(
                    "CREATE TABLE t (n INT, s ARRAY<STRING>, d DATE, ts TIMESTAMP) CLUSTERED BY (n) INTO 2 BUCKETS"
                            + " TBLPROPERTIES ('orc.stripe.row.count'='500', 'orc.rows.between.memory.checks'='100')",
                    "INSERT INTO t SELECT n, ARRAY['v' || CAST(n AS STRING)], TIMESTAMPADD(DAY, -100 * n, DATE '2024-01-01'),"
                            + " TIMESTAMP '1960-01-01 02:30:00.5' FROM numbers");
            session.inHive("DELETE FROM t WHERE n % 2 = 0", "UPDATE t SET d = NULL WHERE n < 100");
            List<String> before = rowsAndIds(session);
            assertThat(before).hasSize(1500);

            assertThat(session.query("CALL sys.compact('t')"))
                    .singleElement()
                    .asString()
                    .startsWith("\tminor\t8\t4\t")
                    .endsWith("skep");
            awaitCleaned(session.directory("t"), "delete_delta_0000001_0000003_v", "delta_0000001_0000003_v");
            assertThat(rowsAndIds(session)).isEqualTo(before);

            session.sql("CALL sys.compact(`table` => 't', `type` => 'major')");
            awaitCleaned(session.directory("t"), "base_0000003_v");
            assertThat(rowsAndIds(session)).isEqualTo(before);
            assertThat(session.query("CALL sys.compact('t', '', 'major')")).isEmpty();

            session.inHive("DELETE FROM t WHERE n > 3", "ALTER TABLE t COMPACT 'major' AND WAIT");
            assertThat(session.query("SELECT n FROM t")).containsExactlyInAnyOrder("1", "3");
        }
    }

    @OnBothHives
    void hivesWorkerIsAskedExceptWhereItWouldLoseRows(Session session) {
        session.hive.excuseCleanerRacesIn(session.database);

        session.sql(
                "CREATE TABLE t (n INT) PARTITIONED BY (city STRING, hr INT)" + ACID,
                "INSERT INTO t VALUES (1, 'Oslo', 1)",
                "INSERT INTO t VALUES (3, 'Oslo', 1)");

        assertThat(session.query("CALL sys.compact('t', 'city=Oslo/hr=1', 'major')"))
                .singleElement()
                .asString()
                .startsWith("city=Oslo/hr=1\tmajor\t2\t1\t")
                .endsWith("hive");
        String insert = "INSERT INTO t VALUES (2, '北京', 1)";
        if (session.hive.release() == HiveRelease.HIVE_3_1) {
            session.assertFails(insert, ErrorCode.UNSUPPORTED_TABLE, "no_auto_compaction");
            assertThat(session.query("SHOW PARTITIONS t")).hasSize(1);
            session.sql("ALTER TABLE t SET ('no_auto_compaction'='true')");
        }
        session.sql(insert, "INSERT INTO t VALUES (4, '北京', 1)");
        String chinese = "CALL sys.compact('t', 'city = ''北京''', 'major')";
        if (session.hive.release() == HiveRelease.HIVE_4_0) {
            assertThat(session.query(chinese)).singleElement().asString().endsWith("skep");
        } else {
            session.assertRefused(chinese, ErrorCode.COMPACTION_FAILED, "not ASCII");
        }

        assertThat(session.inHive("SELECT n FROM t")).containsExactlyInAnyOrder("1", "2", "3", "4");
        assertThat(session.query("SHOW COMPACTIONS"))
                .anyMatch(row -> row.contains(session.database + "\tt\tcity=Oslo/hr=1\tmajor"));
        session.assertRefused("CALL sys.compact('t', 'town=Oslo')", ErrorCode.INVALID_OPTION, "[city, hr]");
        session.assertRefused("CALL sys.compact('t', 'hr=2')", ErrorCode.INVALID_OPTION, "no partition hr=2");
        session.assertRefused("CALL sys.compact('missing')", ErrorCode.TABLE_NOT_FOUND, "missing");
    }

    @Test
    void batchJobsCompactAPathThatIsNotAsciiThemselves() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE t (n INT) PARTITIONED BY (city STRING) TBLPROPERTIES ('no_auto_compaction'='true',"
                            + " 'compactorthreshold.hive.compactor.delta.num.threshold'='1')",
                    "INSERT INTO t VALUES (1, '北京'), (2, 'Oslo')",
                    "INSERT INTO t VALUES (3, '北京'), (4, 'Oslo')");
            Path oslo = session.directory("t").resolve("city=Oslo");

            assertThat(session.query("SHOW COMPACTIONS"))
                    .filteredOn(row -> row.contains("\t" + session.database + "\tt\t"))
                    .hasSize(2)
                    .allMatch(row -> row.matches(".*\tmajor\t(succeeded|ready for cleaning)\t.*"));
            awaitCleaned(oslo, "base_0000002_v");

            session.sql("INSERT OVERWRITE t VALUES (5, 'Oslo')");
            awaitCleaned(oslo, "base_0000003");
            assertThat(session.inHive("SELECT n FROM t")).containsExactlyInAnyOrder("1", "3", "5");
        }
    }

    @OnBothHives
    void transactionsAndLocksAreListed(Session session) {
        try (HiveTransaction other = HiveTransaction.forWriting(session.metastore, "nightly report")) {
            other.lock(TableLock.toRead(new TableName(session.database, "t")));

            assertThat(session.query("SHOW TRANSACTIONS")).anyMatch(row -> row.startsWith(other.id() + "\topen\t"));
            assertThat(session.query("show locks"))
                    .anyMatch(row ->
                            row.contains(session.database + "\tt\tNULL\tacquired\tshared_read\tNULL\t" + other.id())
                                    && row.endsWith("nightly report"));
        }
    }

    @Test
    void aStreamCompactsWhatItWrites() {
        try (Session batch = new Session(HiveRelease.HIVE_4_0);
                Session session = withSkepAsWorker(batch.streaming())) {
            session.set("execution.checkpointing.interval", "200ms");
            session.sql(
                    "CREATE TABLE t (n INT) TBLPROPERTIES ('compactorthreshold.hive.compactor.delta.num.threshold'='2')",
                    "CREATE TEMPORARY TABLE endless (n INT) WITH ('connector'='datagen', 'rows-per-second'='20',"
                            + " 'fields.n.kind'='sequence', 'fields.n.start'='1', 'fields.n.end'='100000')");
            JobClient job = session.set("parallelism.default", "1")
                    .start("INSERT INTO t SELECT n FROM endless")
                    .getJobClient()
                    .orElseThrow();

            await().atMost(Duration.ofMinutes(2))
                    .until(() -> batch.query("SHOW COMPACTIONS").stream()
                                    .filter(row -> row.contains("\t" + batch.database + "\tt\t"))
                                    .filter(row -> row.contains("succeeded") || row.contains("ready for cleaning"))
                                    .count()
                            >= 2);
            job.cancel().join();

            assertThat(batch.inHive("SELECT count(*) = max(n), count(DISTINCT n) = max(n) FROM t"))
                    .containsExactly("true\ttrue");
        }
    }
}
