package dev.skep.flink.compat.overflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sums and arithmetic in a plain Flink client that writes to a Hive table. */
class OverflowTest {
    private static Session batch;
    private static int tables;

    @BeforeAll
    static void createRows() {
        batch = new Session(HiveRelease.HIVE_4_0);
        batch.sql(
                "CREATE EXTERNAL TABLE v (k INT, y TINYINT, h SMALLINT, i INT, b BIGINT, d DECIMAL(38,18), ts TIMESTAMP)"
                        + " ROW FORMAT DELIMITED FIELDS TERMINATED BY ','");
        batch.put("v", "rows", """
                1,100,30000,2000000000,9000000000000000000,90000000000000000000,2024-05-20 10:00:01
                2,101,30001,2000000001,9000000000000000001,90000000000000000001,2024-05-20 10:00:02
                3,1,1,1,1,1,2024-05-20 10:00:03
                """);
    }

    @AfterAll
    static void close() {
        batch.close();
    }

    @Test
    void aSumThatLeavesItsTypeStopsTheJob() {
        stops("batch", "SELECT SUM(i) FROM v", "INT", "");
        stops("streaming", "SELECT SUM(d) FROM v", "DECIMAL(38, 18)", "");
    }

    @Test
    void whatFitsKeepsItsValue() {
        String table = newTable();
        batch.sql("INSERT INTO " + table
                + " SELECT 0, CONCAT_WS(' ', CAST(SUM(CAST(i AS BIGINT) * -2 + k / 2) AS STRING),"
                + " CAST(SUM(-y / 2) AS STRING), CAST(SUM(d / 10 - 1) AS STRING), CAST(AVG(i) AS STRING),"
                + " CAST(MAX(ABS(-h) + ABS(-b) + ABS(-d / d)) + MAX(ABS(CAST(-k AS FLOAT)) + ABS(-1e0 * k)) > 0 AS STRING),"
                + " 'result$1 = (int) (a + b);') FROM v");

        assertThat(batch.sql("SELECT s FROM " + table))
                .containsExactly(
                        "-8000000002 -100 17999999999999999997.20000000000000000 1333333334 TRUE result$1 = (int) (a + b);");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            batch     | SELECT SUM(y) FROM v                          | TINYINT |
            batch     | SELECT SUM(h) FROM v GROUP BY k / 3           | SMALLINT |
            batch     | SELECT SUM(b) FROM v GROUP BY k / 3           | BIGINT | table.exec.disabled-operators=HashAgg
            batch     | SELECT SUM(i) FROM v GROUP BY k / 3           | INT | table.optimizer.agg-phase-strategy=TWO_PHASE
            batch     | SELECT SUM(i) FROM v GROUP BY k / 3           | INT | table.generated-code.max-length=100
            batch     | SELECT SUM(d) FROM v                          | DECIMAL(38, 18) |
            batch     | SELECT AVG(b) FROM v                          | BIGINT |
            batch     | SELECT AVG(d) FROM v                          | DECIMAL(38, 18) |
            batch     | SELECT SUM(DISTINCT i) FROM v                 | INT |
            batch     | SELECT SUM(i) FILTER (WHERE k < 3) FROM v GROUP BY ROLLUP(k) | INT |
            batch     | SELECT VAR_POP(i) FROM v                      | INT |
            batch     | SELECT SUM(i) OVER (ORDER BY k) FROM v        | INT |
            batch     | SELECT SUM(d) OVER (ORDER BY k ROWS 1 PRECEDING) FROM v | DECIMAL(38, 18) |
            batch     | SELECT SUM(i) FROM v GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE) | INT |
            batch     | SELECT SUM(v.i) FROM v JOIN v w ON v.k = w.k JOIN v x ON v.k = x.k GROUP BY v.k / 3 | INT | table.exec.operator-fusion-codegen.enabled=true
            batch     | SELECT i + i FROM v                           | INT |
            batch     | SELECT 30 * 24 * 60 * 60 * 1000                | INT |
            batch     | SELECT n + 1 FROM (VALUES (CAST('2147483647' AS INT))) AS t (n) | INT |
            batch     | SELECT -i - i FROM v                          | INT |
            batch     | SELECT ABS(k - 2147483647 - 2) FROM v         | INT |
            batch     | SELECT ABS(CAST(y * 0 - 128 AS TINYINT)) FROM v | TINYINT |
            batch     | SELECT ABS(-2147483647 - 1)                   | INT |
            batch     | SELECT b * k FROM v                           | BIGINT |
            batch     | SELECT -CAST(y * 0 - 128 AS TINYINT) FROM v   | TINYINT |
            batch     | SELECT CAST(d AS DECIMAL(38,0)) * CAST(d AS DECIMAL(38,0)) FROM v | DECIMAL(38, 0) |
            batch     | SELECT v.k FROM v JOIN v w ON v.i + w.i < 0   | INT |
            streaming | SELECT SUM(i) FROM v                          | INT |
            streaming | SELECT SUM(DISTINCT b) FROM v                 | BIGINT |
            streaming | SELECT SUM(m) FROM (SELECT MAX(i) AS m FROM v GROUP BY k) | INT |
            streaming | SELECT SUM(m) FROM (SELECT MAX(d) AS m FROM v GROUP BY k) | DECIMAL(38, 18) |
            streaming | SELECT SUM(i) FROM v                          | INT | table.exec.mini-batch.enabled=true
            streaming | SELECT SUM(DISTINCT i) FROM v                 | INT | table.optimizer.distinct-agg.split.enabled=true
            streaming | SELECT SUM(i) OVER (ORDER BY ts) FROM timed   | INT |
            streaming | SELECT SUM(i) FROM TUMBLE(TABLE timed, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end | INT |
            streaming | SELECT SUM(d) FROM CUMULATE(TABLE timed, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND) GROUP BY window_start, window_end | DECIMAL(38, 18) |
            streaming | SELECT SUM(i) FROM timed GROUP BY SESSION(ts, INTERVAL '1' MINUTE) | INT |
            streaming | SELECT n FROM timed MATCH_RECOGNIZE (ORDER BY ts MEASURES SUM(A.i) AS n AFTER MATCH SKIP PAST LAST ROW PATTERN (A{2}) DEFINE A AS A.k > 0) | INT |
            """)
    void soDoesEveryOtherForm(String mode, String query, String type, String setting) {
        stops(mode, query, type, setting == null ? "" : setting);
    }

    private static void stops(String mode, String query, String type, String setting) {
        String table = newTable();
        try (Session session = mode.equals("batch") ? new Session(batch.hive, batch.database) : batch.streaming()) {
            if (!setting.isEmpty()) {
                session.set("table.exec.mini-batch.allow-latency", "1 s").set("table.exec.mini-batch.size", "10");
                session.set(setting.split("=", -1)[0], setting.split("=", -1)[1]);
            }
            if (query.contains("timed")) {
                session.set("execution.checkpointing.interval", "10 s");
                session.sql("""
                        CREATE TEMPORARY TABLE timed (k INT, i AS 2000000000 + k, d AS CAST(9e19 AS DECIMAL(38,18)),
                          ts AS TO_TIMESTAMP_LTZ(k * 1000, 3), WATERMARK FOR ts AS ts)
                        WITH ('connector'='datagen', 'fields.k.kind'='sequence', 'fields.k.start'='1', 'fields.k.end'='3',
                          'scan.parallelism'='1')""");
            }
            session.assertFails(
                    "INSERT INTO %s SELECT 0, CAST(n AS STRING) FROM (%s) AS q (n)".formatted(table, query),
                    ErrorCode.VALUE_DOES_NOT_FIT,
                    "does not fit " + type);
        }
        assertThat(Session.filesUnder(batch.directory(table))).isEmpty();
    }

    private static String newTable() {
        String name = "t" + tables++;
        batch.sql("CREATE TABLE " + name + " (id INT PRIMARY KEY NOT ENFORCED, s STRING)");
        return name;
    }
}
