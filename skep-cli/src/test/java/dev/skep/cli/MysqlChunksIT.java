package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.concurrent.Pause;
import dev.skep.testing.TestMysql;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots of tables that are being written, by keys that Java would sort otherwise than MySQL. */
@EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
class MysqlChunksIT {
    private static final int ROWS = 4000;
    private static final String MIXED_CASE =
            "CONCAT(ELT(n % 6 + 1, 'a', 'B', 'é', 'D', '_', 'Z'), TO_BASE64(UNHEX(LEFT(MD5(n), 12))), n)";

    private final TestMysql mysql = TestMysql.get();

    private MysqlJob table(String columns, String key) {
        return new MysqlJob(
                        mysql,
                        "CREATE TABLE digit (d INT)",
                        "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                        "CREATE TABLE o (" + columns + ")",
                        "INSERT INTO o SELECT " + key
                                + ", n, 0 FROM (SELECT a.d * 1000 + b.d * 100 + c.d * 10 + d.d AS n"
                                + " FROM digit a, digit b, digit c, digit d) numbers WHERE n < " + ROWS)
                .with("scan.incremental.snapshot.chunk.size", "200")
                .slowedBy(Duration.ofNanos(50_000));
    }

    /** Changes rows all through the snapshot, which is stopped and resumed once. */
    private void assertEqualUnderLoad(String type, String key, String declared, String truth) {
        try (MysqlJob job = table("id " + type + ", n INT, v INT, PRIMARY KEY (id, n), KEY (n)", key)) {
            AtomicBoolean loaded = new AtomicBoolean(true);
            CompletableFuture<Void> load =
                    CompletableFuture.runAsync(() -> write(job, key, loaded), task -> new Thread(task).start());
            try {
                job.inParallel(2).start("id " + declared + ", n INT, v INT, PRIMARY KEY (id, n) NOT ENFORCED");
                job.waiting().until(() -> !job.rows().isEmpty());
                job.stop().resume().waiting().until(() -> job.rows().size() > ROWS * 0.97);
            } finally {
                loaded.set(false);
                load.join();
            }
            job.awaitEqualTo("SELECT " + truth + ", n, v FROM o");
        }
    }

    private static void write(MysqlJob job, String key, AtomicBoolean wanted) {
        Random random = new Random(5);
        while (wanted.get()) {
            job.sql(
                    "UPDATE o SET v = v + 1 WHERE n IN ("
                            + random.ints(20, 0, ROWS).mapToObj(String::valueOf).collect(Collectors.joining(",")) + ")",
                    "DELETE FROM o WHERE n = " + random.nextInt(ROWS),
                    "REPLACE INTO o SELECT " + key + ", n, -1 FROM (SELECT " + (ROWS + random.nextInt(ROWS))
                            + " AS n) one",
                    "UPDATE IGNORE o SET n = n + 1, id = " + key + " WHERE n = " + random.nextInt(ROWS));
            Pause.of(Duration.ofMillis(10));
        }
    }

    @Test
    void keysInMixedCaseLoseNoChange() {
        assertEqualUnderLoad("VARCHAR(16)", MIXED_CASE, "STRING", "id");
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(
            strings = {
                "VARCHAR(16) COLLATE utf8mb4_bin",
                "CHAR(16) COLLATE utf8mb4_unicode_ci",
                "VARCHAR(16) CHARACTER SET latin1",
                "VARCHAR(16) CHARACTER SET gbk"
            })
    void norDoKeysInOtherCollations(String type) {
        assertEqualUnderLoad(type, MIXED_CASE, "STRING", "id");
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            BINARY(16)           | UNHEX(MD5(n))                                         | BYTES  | HEX(id)
            DECIMAL(30, 10)      | (n - 2000) / 7                                        | STRING | CAST(id AS CHAR)
            BIGINT UNSIGNED      | 18446744073709551615 - n * 2000000000000000.0          | STRING | CAST(id AS CHAR)
            DOUBLE               | (n - 2000) / 7e0                                      | STRING | CAST(id AS CHAR)
            DATE                 | '1500-01-01' + INTERVAL n * 50 DAY                    | STRING | CAST(id AS CHAR)
            DATETIME(3)          | '2024-03-10' + INTERVAL n * 7500000 MICROSECOND       | STRING | CAST(id AS CHAR)
            TIMESTAMP DEFAULT NOW() | '2024-03-10' + INTERVAL n MINUTE                      | STRING | CAST(id AS CHAR)
            TIME(1)              | SEC_TO_TIME((n - 2000) * 100.1)                       | STRING | CAST(id AS CHAR)
            YEAR                 | 1901 + n % 200                                        | INT    | id + 0
            ENUM('z', 'a', 'M')  | n % 3 + 1                                             | STRING | id
            """)
    void norDoKeysOfOtherTypes(String type, String key, String declared, String truth) {
        assertEqualUnderLoad(type, key, declared, truth);
    }

    @Test
    @Tag("long")
    void harmlessDdlInTheSnapshotIsFollowedAndATruncateStopsTheJob() {
        try (MysqlJob job = table("id INT PRIMARY KEY, n INT, v INT", "n").slowedBy(Duration.ofMillis(1))) {
            job.with("scan.incremental.snapshot.chunk.size", "50")
                    .start("id INT, v INT, PRIMARY KEY (id) NOT ENFORCED");
            job.waiting().until(() -> !job.rows().isEmpty());
            job.sql(
                    "UPDATE o SET v = 1 WHERE id % 50 = 0",
                    "ALTER TABLE o DROP n, ADD x TEXT FIRST", "UPDATE o SET v = 2 WHERE id % 70 = 0");
            job.awaitEqualTo("SELECT id, v FROM o").close();

            job.startOver().waiting().until(() -> !job.rows().isEmpty());
            job.sql("TRUNCATE o");
            assertThat(job.awaitStop()).contains("was truncated");
        }
    }

    @Test
    @Tag("long")
    void aTableWithoutAKeyIsCutByAColumnThatMayBeNull() {
        try (MysqlJob job = table("id INT, n INT, v INT", "NULLIF(n % 900, 7)")) {
            job.with("scan.incremental.snapshot.chunk.key-column", "id").start("id INT, v INT");
            job.awaitEqualTo("SELECT id, v FROM o").sql("DELETE FROM o WHERE n % 3 = 0");
            job.awaitEqualTo("SELECT id, v FROM o").close();

            job.with("scan.startup.mode", "snapshot").startOver();
            assertThat(job.awaitStop()).isEmpty();
            assertThat(job.rows()).containsExactlyInAnyOrderElementsOf(job.sql("SELECT id, v FROM o"));
        }
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({"v = v + 1, ''", "id = 5000 - id, got another id during the snapshot"})
    void aSnapshotWithoutTheBinlogStopsIfARowHasMovedBetweenItsChunks(String change, String failure) {
        try (MysqlJob job = table("id INT PRIMARY KEY, n INT, v INT", "n")) {
            AtomicBoolean loaded = new AtomicBoolean(true);
            CompletableFuture<Void> load = CompletableFuture.runAsync(
                    () -> {
                        while (loaded.get()) {
                            job.sql("UPDATE o SET " + change + " WHERE n = 1");
                            Pause.of(Duration.ofMillis(10));
                        }
                    },
                    task -> new Thread(task).start());
            try {
                job.with("scan.startup.mode", "snapshot").start("id INT, v INT, PRIMARY KEY (id) NOT ENFORCED");

                assertThat(job.awaitStop()).contains(failure).matches(text -> text.isEmpty() == failure.isEmpty());
            } finally {
                loaded.set(false);
                load.join();
            }
        }
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({"1, false", "2, false", "2, true"})
    void itStopsBeforeItGivesAMovedRowAgain(int parallelism, boolean restored) {
        try (MysqlJob job = table("id INT PRIMARY KEY, n INT, v INT", "n").inParallel(parallelism)) {
            job.with("scan.startup.mode", "snapshot")
                    .with("scan.incremental.snapshot.chunk.size", "5")
                    .start("id INT, n INT, PRIMARY KEY (id) NOT ENFORCED");
            job.waiting().until(() -> job.rows().contains("1\t1"));
            if (restored) {
                job.stop();
            }
            job.sql("DELETE FROM o WHERE id = 2000", "UPDATE o SET id = 2000 WHERE id = 1");
            if (restored) {
                job.resume();
            }

            assertThat(job.awaitStop()).contains("got another id during the snapshot");
            assertThat(job.rows()).doesNotContain("2000\t1");
        }
    }

    @Test
    @Tag("long")
    void aSnapshotWithoutTheBinlogResumesPastChangesThatMoveNoRow() {
        try (MysqlJob job = table("id INT PRIMARY KEY, n INT, v INT", "n").inParallel(2)) {
            job.with("scan.startup.mode", "snapshot")
                    .with("scan.incremental.snapshot.chunk.size", "10")
                    .start("id INT, n INT, PRIMARY KEY (id) NOT ENFORCED");
            job.waiting().until(() -> !job.rows().isEmpty());
            job.stop().sql("UPDATE o SET v = 1", "ALTER TABLE o ADD x TEXT FIRST", "UPDATE o SET v = 2");

            assertThat(job.resume().awaitStop()).isEmpty();
            assertThat(job.rows()).containsExactlyInAnyOrderElementsOf(job.sql("SELECT id, n FROM o"));
        }
    }
}
