package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a refresh takes from its sources, and what it must not. */
class RetentionIT extends WithHome {
    private static final String ORDERS =
            "CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, amount INT, dt STRING) PARTITIONED BY (dt);";
    private static final String BY_DAY = """
            CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
            FRESHNESS = INTERVAL '1' SECOND AS SELECT SUM(amount) AS total, dt FROM ${t} GROUP BY dt;
            """;

    @AfterEach
    void dropTheTables() {
        sql("DROP MATERIALIZED TABLE IF EXISTS ${t}_top; DROP MATERIALIZED TABLE IF EXISTS ${t}_day");
    }

    private Invocation on(String command, String... more) {
        return skep(Stream.concat(Stream.of(command, name + "_day", "--format", "tsv", "--no-header"), Stream.of(more))
                .toArray(String[]::new));
    }

    private List<String> rows(String table) {
        return sql("SELECT * FROM ${t}_" + table).stream()
                .map(row -> row.replace('\t', ' '))
                .toList();
    }

    private void awaitRows(String table, String... rows) {
        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> assertThat(rows(table)).containsExactlyInAnyOrder(rows));
    }

    /** A compaction leaves out the writes that a stream has yet to read. */
    private void compactThrough(int writeId) {
        await().atMost(Invocation.PATIENCE).untilAsserted(() -> {
            skep("compact", name, "--major").succeeds();
            assertThat(HOME.resolve("warehouse").resolve(name))
                    .isDirectoryContaining("glob:**/base_*0" + writeId + "_v*");
        });
    }

    private String listed() {
        return sql("SHOW MATERIALIZED TABLES").stream()
                .filter(row -> row.contains(name + "_day"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void lateTakesNewAndMovedRowsAndLeavesTheDaysThatHaveLostSome() {
        sql(ORDERS + """
                INSERT INTO ${t} VALUES (1, 1, 'd1'), (2, 2, 'd2'), (3, 4, 'd2'), (4, 8, 'd3'), (5, 16, 'd3'), (6, 32, 'd4');
                """ + BY_DAY);
        on("refresh", "--partition", "dt=d1..d4").succeeds();

        // The first commit adds as many rows as it deletes. The second moves a row out of d3, and one into d4.
        sql("""
                MERGE INTO ${t} t USING (VALUES (1, 'x'), (2, 'x'), (7, 'd2'), (8, 'd5')) AS s (id, dt) ON t.id = s.id
                WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, 100, s.dt);
                INSERT INTO ${t} VALUES (4, 8, 'd6'), (8, 100, 'd4')
                """);

        assertThat(on("refresh", "--late").fails())
                .contains(
                        "error[NOT_RECOMPUTABLE]", "dt=d1 was not refreshed", "dt=d2 was not refreshed", "lost 1 row");
        assertThat(rows("day")).containsExactlyInAnyOrder("1 d1", "6 d2", "16 d3", "132 d4", "8 d6");
    }

    @Test
    @Tag("long")
    void onlyItsNameErasesAnExpiredDayFromAnyLayer() {
        sql(ORDERS + "INSERT INTO ${t} VALUES (1, 1, 'd1'), (2, 2, 'd2'), (3, 4, 'd2'), (4, 8, 'd3');" + BY_DAY + """
                CREATE MATERIALIZED TABLE ${t}_top (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT total * 10 AS total, dt FROM ${t}_day
                """);
        on("refresh", "--partition", "dt=d1..d3", "--downstream").succeeds();
        sql("DELETE FROM ${t} WHERE id <= 2; INSERT INTO ${t} VALUES (4, 8, 'd4')");

        assertThat(on("refresh", "--late", "--downstream", "--skip-expired")
                        .succeeds()
                        .err())
                .contains("dt=d1 was not refreshed", "dt=d2 was not refreshed")
                .doesNotContain("dt=d3 was not");
        skep("compact", name, "--major").succeeds();
        Invocation fix = on("reconcile", "--fix");
        fix.fails();
        assertThat(fix.err()).contains("dt=d2 was not refreshed");
        assertThat(fix.out()).contains("dt=d1\tdifferent", "dt=d2\tdifferent");
        assertThat(on("refresh").fails()).contains("2 partitions");
        assertThat(rows("top")).containsExactlyInAnyOrder("10 d1", "60 d2", "80 d4");

        on("refresh", "--partition", "dt=d1").succeeds();

        assertThat(rows("day")).containsExactlyInAnyOrder("6 d2", "8 d4");
        assertThat(skep("refresh", name + "_top", "--late").fails()).contains("_top dt=d1 was not refreshed");
        assertThat(rows("top")).contains("10 d1");
    }

    @Test
    @Tag("long")
    void aSourceWithoutPartitionsHoldsUpOnlyTheDaysThatItHasLost() {
        sql("""
                CREATE TABLE ${t} (amount DOUBLE, dt STRING);
                INSERT INTO ${t} VALUES (1, '2024-05-01'), (2, '2024-05-02'), (4, '2024-05-03'), (8, '2024-05-03');
                """ + BY_DAY);
        on("refresh").succeeds();
        sql("DELETE FROM ${t} WHERE amount IN (1, 4); INSERT INTO ${t} VALUES (16, '2024-05-02')");

        assertThat(on("refresh", "--late").fails()).contains("2 partitions");

        assertThat(rows("day")).containsExactlyInAnyOrder("1.0 2024-05-01", "18.0 2024-05-02", "12.0 2024-05-03");
    }

    @Test
    @Tag("long")
    void aCompactionNeitherHoldsUpALateRowNorHidesTheDaysThatHaveExpired() {
        sql("""
                CREATE TABLE ${t} (amount INT, dt STRING);
                INSERT INTO ${t} VALUES (1, '2024-05-01'), (2, '2024-05-02'), (4, '2024-05-03'), (8, '2024-05-04'),
                  (16, '2024-05-02');
                """ + BY_DAY);
        on("refresh").succeeds();
        sql("INSERT INTO ${t} VALUES (32, '2024-05-01')");
        compactThrough(2);
        on("refresh").succeeds();

        sql("""
                DELETE FROM ${t} WHERE dt <= '2024-05-02';
                INSERT INTO ${t} VALUES (100, '2024-05-01'), (100, '2024-05-02')
                """);
        compactThrough(4);
        assertThat(on("refresh").fails()).contains("2 partitions", "lost 2 rows");

        // Now the count of rows shows no loss.
        sql("INSERT INTO ${t} VALUES (100, '2024-05-04'), (100, '2024-05-04')");
        assertThat(on("refresh").fails()).contains("2 partitions", "may have lost");
        assertThat(rows("day"))
                .containsExactlyInAnyOrder("33 2024-05-01", "18 2024-05-02", "4 2024-05-03", "208 2024-05-04");
    }

    @Test
    @Tag("long")
    void newRowsAndACompactionDoNotHideThatADaysOwnPartitionHasExpired() {
        sql(ORDERS + """
                INSERT INTO ${t} VALUES (1, 1, '2024-05-01'), (2, 2, '2024-05-02'), (3, 4, '2024-05-03'),
                  (4, 8, '2024-05-03'), (5, 16, '2024-05-04');
                """ + BY_DAY);
        on("refresh").succeeds();
        // Two days expire and get a late row each. The others are updated, in part and whole.
        sql("""
                DELETE FROM ${t} WHERE dt <= '2024-05-02';
                INSERT INTO ${t} VALUES (6, 100, '2024-05-01'), (7, 100, '2024-05-02'), (3, 100, '2024-05-03'),
                  (5, 100, '2024-05-04')
                """);
        await().atMost(Invocation.PATIENCE).untilAsserted(() -> {
            skep("compact", name, "--major").succeeds();
            for (int day = 1; day <= 4; day++) {
                assertThat(HOME.resolve("warehouse").resolve(name).resolve("dt=2024-05-0" + day))
                        .isDirectoryContaining("glob:**/base_*03_v*");
            }
        });

        assertThat(on("refresh", "--late").fails()).contains("2 partitions", "may have lost");
        on("refresh", "--partition", "dt=2024-05-01").succeeds();

        assertThat(on("refresh", "--late").fails()).contains("dt=2024-05-02 was not refreshed");
        assertThat(rows("day"))
                .containsExactlyInAnyOrder("100 2024-05-01", "2 2024-05-02", "108 2024-05-03", "100 2024-05-04");
    }

    @Test
    @Tag("long")
    void aLayerWithoutPartitionsDoesNotCarryALossUpwards() {
        sql(ORDERS + """
                INSERT INTO ${t} VALUES (1, 1, 'd1'), (2, 2, 'd2');
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (id) NOT ENFORCED)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT id, amount, dt FROM ${t};
                CREATE MATERIALIZED TABLE ${t}_top (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT SUM(amount) AS total, dt FROM ${t}_day GROUP BY dt
                """);
        on("refresh", "--downstream").succeeds();
        sql("ALTER MATERIALIZED TABLE ${t}_day SUSPEND; DELETE FROM ${t} WHERE id = 1");

        assertThat(on("refresh", "--late", "--downstream").fails()).contains("_top dt=d1 was not refreshed");

        assertThat(rows("top")).containsExactlyInAnyOrder("1 d1", "2 d2");
    }

    @Test
    @Tag("long")
    void aKeyThatACheckedRefreshHasRemovedIsNoLossToTheLayerAbove() {
        sql("""
                CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, shop STRING, dt STRING) PARTITIONED BY (dt);
                INSERT INTO ${t} VALUES (1, 'b', 'd1'), (2, 'c', 'd1'), (3, 'd', 'd1');
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (shop, dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT shop, COUNT(*) AS n, dt FROM ${t} GROUP BY shop, dt;
                CREATE MATERIALIZED TABLE ${t}_top (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT MAX(n) AS most, dt FROM ${t}_day GROUP BY dt
                """);
        on("refresh", "--downstream").succeeds();
        sql("INSERT INTO ${t} VALUES (1, 'c', 'd1')");
        on("refresh", "--late").succeeds();

        skep("refresh", name + "_top", "--late").succeeds();
        assertThat(rows("top")).containsExactly("2 d1");

        // The row that a refresh has rewritten can still expire.
        sql("INSERT INTO ${t} VALUES (4, 'c', 'd1')");
        on("refresh", "--late").succeeds();
        sql("DELETE FROM ${t}_day WHERE shop = 'c'");
        assertThat(skep("refresh", name + "_top", "--late").fails()).contains("lost 1 row");
    }

    @Test
    @Tag("long")
    void aDayThatWasSealedWithoutABaselineTakesLateRowsAndIsKeptFromADroppedHour() throws IOException {
        sql("""
                CREATE TABLE ${t} (amount INT, dt STRING, hr INT) PARTITIONED BY (dt, hr);
                INSERT INTO ${t} VALUES (1, '2024-05-01', 1), (2, '2024-05-01', 2), (4, '2024-05-02', 1);
                """ + BY_DAY);
        on("refresh").succeeds();
        sql("ALTER MATERIALIZED TABLE ${t}_day SUSPEND");
        try (Stream<Path> files = Files.walk(HOME.resolve("warehouse"))) {
            List<Path> baselines = files.filter(file -> file.toString().matches(".*" + name + "_day.*/baselines-\\d+"))
                    .toList();
            assertThat(baselines).hasSize(1);
            Files.delete(baselines.get(0));
        }
        sql("""
                ALTER TABLE ${t} DROP PARTITION (dt = '2024-05-01', hr = 1);
                INSERT INTO ${t} VALUES (8, '2024-05-02', 1)
                """);

        assertThat(on("refresh").fails()).contains("1 partition", "dt=2024-05-01 was not refreshed");

        assertThat(rows("day")).containsExactlyInAnyOrder("3 2024-05-01", "12 2024-05-02");
    }

    @Test
    @Tag("long")
    void aScheduleFollowsCorrectionsAndKeepsTheDaysThatWereDroppedOrEmptied() {
        sql("""
                CREATE TABLE ${t} (amount INT, dt STRING, hr INT) PARTITIONED BY (dt, hr);
                INSERT INTO ${t} VALUES (1, '2024-05-01', 1), (2, '2024-05-02', 1), (4, '2024-05-02', 2),
                  (8, '2024-05-03', 1), (16, '2024-05-03', 1);
                CREATE MATERIALIZED TABLE ${t}_day PARTITIONED BY (dt) FRESHNESS = INTERVAL '5' SECOND REFRESH_MODE = FULL
                AS SELECT SUM(amount) AS total, dt FROM ${t} GROUP BY dt;
                ALTER MATERIALIZED TABLE ${t}_day SUSPEND;
                ALTER TABLE ${t} DROP PARTITION (dt = '2024-05-02', hr = 1);
                DELETE FROM ${t} WHERE amount IN (1, 8);
                ALTER MATERIALIZED TABLE ${t}_day RESUME
                """);

        awaitRows("day", "1 2024-05-01", "6 2024-05-02", "16 2024-05-03");

        sql("ALTER MATERIALIZED TABLE ${t}_day REFRESH PARTITION (dt = '2024-05-02')");
        assertThat(rows("day")).containsExactlyInAnyOrder("1 2024-05-01", "4 2024-05-02", "16 2024-05-03");
    }

    @Test
    @Tag("long")
    void aRowThatMovesIntoOrOutOfASealedDayIsCountedNeverEqualAndTakenByLate() {
        sql(ORDERS + """
                INSERT INTO ${t} VALUES (1, 1, 'd1'), (2, 2, 'd2'), (3, 4, 'd3');
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT id, dt FROM ${t}
                """);
        on("refresh", "--partition", "dt=d1..d2").succeeds();
        sql("INSERT INTO ${t} VALUES (1, 1, 'd3'), (3, 4, 'd2')");

        Invocation found = on("reconcile");
        found.fails();
        assertThat(found.out()).contains("dt=d1\tdifferent", "dt=d2\tdifferent");
        assertThat(listed()).contains("{\"dt=d1\":1,\"dt=d2\":1}");

        on("refresh", "--late").succeeds();
        assertThat(rows("day")).containsExactlyInAnyOrder("1 d3", "2 d2", "3 d2");
    }

    @Test
    @Tag("long")
    void lateTakesTheRowsThatAWindowHasDroppedWhereverTheSourceHasPutThem() {
        sql("""
                CREATE TABLE ${t} (ts TIMESTAMP(9), dt STRING) PARTITIONED BY (dt);
                INSERT INTO ${t} VALUES (TIMESTAMP '2024-05-01 10:00:00', '2024-05-01');
                CREATE TABLE ${t}_timed (at_time AS CAST(ts AS TIMESTAMP(3)), WATERMARK FOR at_time AS at_time)
                WITH ('hive.source-table' = '${t}') LIKE ${t} (EXCLUDING ALL);
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT COUNT(*) AS n, DATE_FORMAT(window_start, 'yyyy-MM-dd') AS dt
                FROM TABLE(TUMBLE(TABLE ${t}_timed, DESCRIPTOR(at_time), INTERVAL '1' DAY)) GROUP BY window_start, window_end;
                INSERT INTO ${t} VALUES (TIMESTAMP '2024-05-02 10:00:00', '2024-05-02'),
                  (TIMESTAMP '2024-05-03 10:00:00', '2024-05-03'), (TIMESTAMP '2024-05-04 10:00:00', '2024-05-04')
                """);
        awaitRows("day", "1 2024-05-01", "1 2024-05-02", "1 2024-05-03");
        on("refresh", "--partition", "dt=2024-05-01").succeeds();
        // The source is partitioned by the day of arrival.
        sql("""
                INSERT INTO ${t} VALUES (TIMESTAMP '2024-05-01 11:00:00', '2024-05-04'),
                  (TIMESTAMP '2024-05-02 11:00:00', '2024-05-04')
                """);
        Invocation found = on("reconcile");
        found.fails();
        assertThat(found.out()).contains("dt=2024-05-01\tdifferent", "dt=2024-05-02\tdifferent");

        on("refresh", "--late").succeeds();

        assertThat(rows("day")).containsExactlyInAnyOrder("2 2024-05-01", "2 2024-05-02", "1 2024-05-03");
    }

    @Test
    @Tag("long")
    void aRefreshThatFailsSealsNothing() {
        sql("""
                CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, amount STRING, dt STRING) PARTITIONED BY (dt);
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT id, CAST(amount AS INT) AS amount, dt FROM ${t};
                ALTER MATERIALIZED TABLE ${t}_day SUSPEND;
                INSERT INTO ${t} VALUES (1, 'one', 'd1'), (2, '2', 'd2')
                """);

        assertThat(on("refresh", "--partition", "dt=d1").fails()).contains("one");
        // This one fails only at its write, when it has sealed.
        sql("ALTER TABLE ${t}_day SET ('sink.parallelism' = '0')");
        assertThat(on("refresh", "--partition", "dt=d2").fails()).containsIgnoringCase("parallelism");

        assertThat(listed()).endsWith("\t0\t{}\tNULL");
    }

    @Test
    @Tag("long")
    void aDayThatLooksBackIsKeptOnceTheDayBeforeHasExpired() {
        sql("""
                CREATE TABLE ${t} (amount INT, dt STRING) PARTITIONED BY (dt);
                INSERT INTO ${t} VALUES (1, '2024-05-01'), (2, '2024-05-02'), (4, '2024-05-03');
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT today.total, earlier.total AS total_before, today.dt
                FROM (SELECT dt, SUM(amount) AS total FROM ${t} GROUP BY dt) AS today
                LEFT JOIN (SELECT dt, SUM(amount) AS total FROM ${t} GROUP BY dt) AS earlier
                ON today.dt = CAST(CAST(earlier.dt AS DATE) + INTERVAL '1' DAY AS STRING)
                """);
        on("refresh").succeeds();
        sql("""
                ALTER MATERIALIZED TABLE ${t}_day SUSPEND;
                ALTER TABLE ${t} DROP PARTITION (dt = '2024-05-01');
                INSERT INTO ${t} VALUES (8, '2024-05-03')
                """);

        assertThat(on("refresh").fails()).contains("2 partitions", "dt=2024-05-02 was not refreshed");

        assertThat(rows("day")).containsExactlyInAnyOrder("1 NULL 2024-05-01", "2 1 2024-05-02", "12 2 2024-05-03");
    }

    @Test
    @Tag("long")
    void aClosedWindowIsKeptFromAnHourThatExpiredBeforeItsFirstRefresh() {
        sql("""
                CREATE TABLE ${t} (ts TIMESTAMP(9), dt STRING, hr INT) PARTITIONED BY (dt, hr);
                INSERT INTO ${t} SELECT TO_TIMESTAMP(dt || ' ' || CAST(hr AS STRING) || ':00:00'), dt, hr
                FROM (VALUES '2024-05-01', '2024-05-02', '2024-05-03', '2024-05-04') AS d (dt), (VALUES 10, 11) AS h (hr);
                CREATE TABLE ${t}_timed (at_time AS CAST(ts AS TIMESTAMP(3)), WATERMARK FOR at_time AS at_time)
                WITH ('hive.source-table' = '${t}') LIKE ${t} (EXCLUDING ALL);
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (dt) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT COUNT(*) AS n, DATE_FORMAT(window_start, 'yyyy-MM-dd') AS dt
                FROM TABLE(TUMBLE(TABLE ${t}_timed, DESCRIPTOR(at_time), INTERVAL '1' DAY)) GROUP BY window_start, window_end
                """);
        // The newest stored day counts as open, so the late row is for the one before.
        awaitRows("day", "2 2024-05-01", "2 2024-05-02", "2 2024-05-03");
        sql("INSERT INTO ${t} VALUES (TIMESTAMP '2024-05-02 10:30:00', '2024-05-02', 10)");
        // The stream has to drop the late row first.
        await().atMost(Invocation.PATIENCE).untilAsserted(() -> on("reconcile").fails());
        sql("ALTER MATERIALIZED TABLE ${t}_day SUSPEND; ALTER TABLE ${t} DROP PARTITION (dt = '2024-05-01', hr = 10)");

        assertThat(on("refresh", "--late").fails()).contains("1 partition", "dt=2024-05-01 was not refreshed");

        assertThat(rows("day")).containsExactlyInAnyOrder("2 2024-05-01", "3 2024-05-02", "2 2024-05-03");
    }

    @Test
    @Tag("long")
    void newRowsAndACompactionDoNotHideThatPartOfALogsOldestDayHasExpired() {
        sql("""
                CREATE TABLE ${t} (amount INT, dt STRING) PARTITIONED BY (dt);
                INSERT INTO ${t} VALUES (1, '2024-05-01'), (2, '2024-05-01'), (4, '2024-05-02');
                """ + BY_DAY);
        on("refresh").succeeds();
        sql("DELETE FROM ${t} WHERE amount = 1; INSERT INTO ${t} VALUES (8, '2024-05-01'), (16, '2024-05-02')");
        await().atMost(Invocation.PATIENCE).untilAsserted(() -> {
            skep("compact", name, "--major").succeeds();
            assertThat(HOME.resolve("warehouse").resolve(name).resolve("dt=2024-05-01"))
                    .isDirectoryContaining("glob:**/base_*03_v*");
        });

        assertThat(on("refresh", "--late").fails()).contains("1 partition", "dt=2024-05-01 was not refreshed");

        assertThat(rows("day")).containsExactlyInAnyOrder("3 2024-05-01", "20 2024-05-02");
    }
}
