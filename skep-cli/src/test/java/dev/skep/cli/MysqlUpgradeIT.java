package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.concurrent.Pause;
import dev.skep.testing.TestMysql;
import java.time.Duration;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSourceFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Savepoints of Flink CDC's own readers, which are still in the connector's jar, resume with Skep's. */
@Tag("long")
@EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
class MysqlUpgradeIT {
    private static final String ORIGINAL = "flink-mysql-cdc";
    private static final String COLUMNS =
            "id STRING, e STRING, u BIGINT, d DECIMAL(8, 2), PRIMARY KEY (id) NOT ENFORCED";
    private static final String ALL = "SELECT id, e, u, d FROM o";

    public static final class OriginalFactory extends MySqlTableSourceFactory {
        @Override
        public String factoryIdentifier() {
            return ORIGINAL;
        }
    }

    /** Flink CDC's position is within a transaction after a row, and between two after a heartbeat. */
    @ParameterizedTest
    @CsvSource({"1h, false", "100ms, false", "100ms, true"})
    void aJobThatBeganWithinTheBinlogHasOnlySomeGtids(String heartbeat, boolean purged) {
        try (TestMysql mysql = TestMysql.with("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
                MysqlJob job = new MysqlJob(mysql, "CREATE TABLE o (id INT PRIMARY KEY)", "INSERT INTO o VALUES (1)")) {
            String[] end = mysql.run("SHOW BINARY LOG STATUS").get(0).split("\t", -1);
            job.with("connector", ORIGINAL)
                    .with("server-time-zone", "Asia/Shanghai")
                    .with("heartbeat.interval", heartbeat)
                    .with("debezium.connect.keep.alive.interval.ms", "1000")
                    .with("scan.startup.mode", "specific-offset")
                    .with("scan.startup.specific-offset.file", end[0])
                    .with("scan.startup.specific-offset.pos", end[1]);
            job.sql("INSERT INTO o VALUES (2)", "INSERT INTO o VALUES (3)");
            job.start("id INT, PRIMARY KEY (id) NOT ENFORCED").awaitRows("2", "3");
            Pause.of(Duration.ofSeconds(2));
            job.stop();
            if (purged) {
                MysqlBinlogIT.purge(mysql);
            }
            job.sql("INSERT INTO o VALUES (4)");
            job.with("connector", "mysql-cdc").resume().awaitRows("2", "3", "4").stop();

            // Without its file, the job can go on only if its set has no hole.
            MysqlBinlogIT.purge(mysql);
            job.sql("INSERT INTO o VALUES (5)");
            job.resume().awaitRows("2", "3", "4", "5");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "ON"})
    void inTheSnapshotAndInTheBinlogWithDdlOnBothSidesOfTheStop(String gtids) {
        try (TestMysql mysql = TestMysql.with("--gtid-mode=" + gtids, "--enforce-gtid-consistency=ON");
                MysqlJob job = new MysqlJob(
                        mysql,
                        "CREATE TABLE o (id VARCHAR(16) PRIMARY KEY, e ENUM('a', 'it''s'), u INT UNSIGNED, d DECIMAL(8, 2),"
                                + " t DATETIME(3), x TEXT, f FLOAT, b BIT(3), j JSON, y YEAR, s TIMESTAMP NULL, l BLOB,"
                                + " c CHAR(3) CHARSET latin1, yes BOOLEAN, g DOUBLE)",
                        "INSERT INTO o (id, e, u, d) WITH RECURSIVE c (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < 900)"
                                + " SELECT CONCAT(ELT(n % 4 + 1, 'a', 'B', 'c', 'z'), n), 1, 4000000000 + n, 1 FROM c")) {
            job.with("connector", ORIGINAL).with("server-time-zone", "Asia/Shanghai");
            job.with("scan.incremental.snapshot.chunk.size", "50")
                    .slowedBy(Duration.ofMillis(5))
                    .start(COLUMNS);
            job.waiting().until(() -> job.count() > 60);
            assertThat(job.stop().count()).isLessThan(900);
            job.sql("UPDATE o SET d = d + 1, e = 2 WHERE u % 3 = 0", "DELETE FROM o WHERE u % 7 = 0");
            job.with("connector", "mysql-cdc").slowedBy(Duration.ZERO).resume().awaitEqualTo(ALL);
            job.sql("UPDATE o SET e = 1");
            job.awaitEqualTo(ALL).close();

            job.with("connector", ORIGINAL).with("scan.incremental.snapshot.chunk.size", "5000");
            job.startOver().awaitEqualTo(ALL).sql("UPDATE o SET d = 3 WHERE u % 2 = 0");
            job.awaitEqualTo(ALL).sql("ALTER TABLE o ADD added INT FIRST");
            // Flink CDC then stores the new schema with the old position.
            Pause.of(Duration.ofSeconds(2));
            job.stop()
                    .sql(
                            "UPDATE o SET d = 4, e = 2 WHERE u % 4 = 0",
                            "ALTER TABLE o DROP x, MODIFY u BIGINT", "DELETE FROM o WHERE u % 11 = 0");
            job.with("connector", "mysql-cdc").resume().awaitEqualTo(ALL).stop().sql("UPDATE o SET d = 5");
            job.resume().awaitEqualTo(ALL);
        }
    }
}
