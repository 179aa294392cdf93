package dev.skep.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.PartitionCatalog;
import dev.skep.core.table.TableName;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hive's statements on tables that exist. */
@Tag("long")
class HiveStatementsIT {
    @OnBothHives
    void partitionsAreAddedRepairedAndDropped(Session session, @TempDir Path elsewhere) throws IOException {
        session.sql("CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (dt STRING, hr INT)");
        for (String partition : List.of("dt=a/hr=9", "dt=a/hr=10", "dt=b%3A1/hr=1", "dt=c/hr=1", "dt=gone/hr=1")) {
            session.put("t", partition + "/file", "1\n");
        }
        Files.writeString(elsewhere.resolve("file"), "2\n");
        session.sql(
                "MSCK REPAIR TABLE t",
                "ALTER TABLE t ADD IF NOT EXISTS PARTITION (dt = \"d\", hr = 1) LOCATION '" + elsewhere + "'",
                "ALTER TABLE t DROP IF EXISTS PARTITION (dt = 'a', hr < 10)",
                "ALTER TABLE t DROP PARTITION (dt = 'c')");
        Files.move(session.directory("t").resolve("dt=gone"), elsewhere.resolve("_gone"));
        session.sql("MSCK REPAIR TABLE " + session.database + ".t DROP PARTITIONS");

        assertThat(session.inHive("SHOW PARTITIONS t")).containsExactly("dt=a/hr=10", "dt=b%3A1/hr=1", "dt=d/hr=1");
        assertThat(session.inHive("SELECT * FROM t")).containsExactlyInAnyOrder("1\ta\t10", "1\tb:1\t1", "2\td\t1");
        session.assertRefused(
                "ALTER TABLE t DROP PARTITION (n < 5)", ErrorCode.INVALID_OPTION, "Compare a partition key");
        session.put("t", "stray/file", "");
        session.assertRefused("MSCK REPAIR TABLE t", ErrorCode.INVALID_TABLE, "stray");
    }

    @OnBothHives
    void tablesAreMadeFromQueriesAndFromOthers(Session session) {
        session.sql(
                "CREATE TABLE t (n INT, s STRING) PARTITIONED BY (p STRING)" + Session.ACID,
                "INSERT INTO t VALUES (1, 'a', 'x')",
                "CREATE TABLE counted STORED AS PARQUET AS SELECT p AS Part, count(*) AS n FROM t GROUP BY p",
                "CREATE TABLE copied AS SELECT s FROM t",
                "CREATE EXTERNAL TABLE twin LIKE t STORED AS TEXTFILE",
                "INSERT INTO twin SELECT * FROM t",
                "ALTER TABLE twin SET TBLPROPERTIES ('team' = 'web', 'old' = '1')",
                "ALTER TABLE twin UNSET TBLPROPERTIES ('old')");

        assertThat(session.inHive("SELECT part, n FROM counted")).containsExactly("x\t1");
        assertThat(session.inHive("SELECT * FROM copied")).containsExactly("a");
        assertThat(session.inHive("SELECT * FROM twin")).containsExactly("1\ta\tx");
        assertThat(session.query("DESCRIBE FORMATTED twin"))
                .contains(
                        "partition column\tp\tstring\tNULL",
                        "table\ttype\tEXTERNAL_TABLE\tNULL",
                        "property\tteam\tweb\tNULL")
                .noneMatch(row -> row.contains("\told\t") || row.contains("\ttransactional\t"));
        assertThat(session.query("DESCRIBE DATABASE " + session.database))
                .anyMatch(row -> row.startsWith("database\tlocation\tfile:"));
    }

    @OnBothHives
    void columnsOfATableWithStatisticsChangeAndHiveStillCounts(Session session) {
        session.inHive("CREATE TABLE t (n INT, s STRING)" + Session.ACID, "INSERT INTO t VALUES (1, 'a')");
        assertThat(session.sql("SELECT s FROM t")).containsExactly("a");
        session.sql(
                "ALTER TABLE t CHANGE n n BIGINT",
                "ALTER TABLE t ADD COLUMNS (m MAP<STRING, DECIMAL(5, 2)>) CASCADE",
                "ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS n, s");
        assertThat(session.stored("t").getParameters())
                .containsEntry("numRows", "1")
                .doesNotContainKey("COLUMN_STATS_ACCURATE");
        session.sql("INSERT INTO t (n, s) VALUES (5000000000, 'b')");

        assertThat(session.inHive("SELECT count(*), max(n) FROM t")).containsExactly("2\t5000000000");
        assertThat(session.inHive("SELECT s, m FROM t")).containsExactlyInAnyOrder("a\tNULL", "b\tNULL");
    }

    @Test
    void createIfNotExistsFromAQueryNeverFillsATableTwice() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            String create = "CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS n";
            session.sql(create);

            session.assertRefused(create, ErrorCode.INVALID_TABLE, "already exists");
            session.sql("CREATE TABLE IF NOT EXISTS t (n INT)");
            assertThat(session.flink.explainSql("INSERT INTO t VALUES (2)")).contains("Sink");
            assertThat(session.sql("SELECT n FROM t")).containsExactly("1");
        }
    }

    @OnBothHives
    void flinksOwnAnalyzeCountsEachPartition(Session session) {
        session.sql(
                "CREATE TABLE t (n INT) PARTITIONED BY (`date` STRING, hr INT)" + Session.ACID,
                "INSERT INTO t VALUES (1, '2024-05-20', 1), (2, '2024-05-20', 1), (3, 'it''s', 2), (4, CAST(NULL AS STRING), 2)");
        TableName name = new TableName(session.database, "t");
        PartitionCatalog partitions = new PartitionCatalog(session.metastore);
        Supplier<List<String>> counts = () -> partitions.list(name).stream()
                .map(values -> values + " "
                        + partitions
                                .find(name, values)
                                .orElseThrow()
                                .parameters()
                                .get("numRows"))
                .toList();

        session.sql("ANALYZE TABLE t PARTITION (`date` = '2024-05-20', hr) COMPUTE STATISTICS");
        assertThat(counts.get())
                .containsExactlyInAnyOrder(
                        "[2024-05-20, 1] 2", "[it's, 2] null", "[__HIVE_DEFAULT_PARTITION__, 2] null");
        session.sql("ANALYZE TABLE t PARTITION (`date`, hr) COMPUTE STATISTICS FOR ALL COLUMNS");
        assertThat(counts.get())
                .containsExactlyInAnyOrder("[2024-05-20, 1] 2", "[it's, 2] 1", "[__HIVE_DEFAULT_PARTITION__, 2] 1");
    }
}
