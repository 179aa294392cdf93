package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What people paste from tutorials works, or is answered with the real thing. */
@Tag("long")
class TutorialsIT extends WithHome {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT TUMBLING_START(ts, INTERVAL '1' HOUR) FROM k GROUP BY TUMBLING(ts, INTERVAL '1' HOUR) | TUMBLE_START
            SELECT id AS hour FROM k | write it as `hour`
            SELECT id AS minute FROM k | write it as `minute`
            USE CATALOG default_catalog; SELECT * FROM k | Write `hive`.`default`.`k`.
            USE CATALOG default_catalog; INSERT INTO k (id) VALUES (1) | Write `hive`.`default`.`k`.
            SET 'table.catalogs.[0].type' = 'hive' | CREATE CATALOG
            SET 'hive-table-statistics-enabled' = 'true' | table.optimizer.source.report-statistics-enabled
            SET 'hive-table-default-partition-name' = 'x' | Null partitions work
            SET hive.exec.orc.compression.strategy=ZSTD | orc.compress
            """)
    void aMistakeIsAnsweredWithTheRealThing(String statements, String advice) {
        String table = "CREATE TEMPORARY TABLE k (id INT, ts TIMESTAMP(3)) WITH ('connector' = 'datagen');";

        assertThat(skep("sql", "-e", table + statements).fails()).contains(advice);
    }

    /** A stand-in for HiveServer2, which hangs up on a client that does not begin with SASL. */
    @Test
    void aServerThatIsNoMetastoreDrawsTheAdviceOnPorts() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            new Thread(() -> {
                        while (!server.isClosed()) {
                            try {
                                server.accept().close();
                            } catch (IOException closed) {
                                return;
                            }
                        }
                    })
                    .start();

            assertThat(skep("sql", "--metastore", "thrift://127.0.0.1:" + server.getLocalPort(), "-e", "SHOW TABLES")
                            .fails())
                    .contains("Port 10000 is usually HiveServer2");
        }
    }

    @Test
    void theOldClientsConfigurationIsNotTakenForAScript() throws IOException {
        Files.writeString(directory.resolve("sql-client-defaults.yaml"), "catalogs:\n  - name: myhive\n");

        assertThat(skep("run", "sql-client-defaults.yaml").fails()).contains("--hive-conf-dir", "CREATE CATALOG");
    }

    @Test
    void aNightlyScriptRunsAsItWasSavedOnWindows() throws IOException {
        String file = script(("\uFEFF" + """
                -- 每日装载
                CREATE DATABASE ${t};
                USE DATABASE ${t};

                CREATE TABLE visits (city STRING COMMENT '城市', hour INT, dt STRING) PARTITIONED BY (dt STRING)
                  STORED AS PARQUET TBLPROPERTIES ('connector' = 'hive');
                INSERT INTO visits VALUES ('上海', 1, 'a'), ('上海', 2, 'b'), ('深圳', 3, 'c');
                INSERT OVERWRITE TABLE visits PARTITION (dt = 'a') VALUES ('北京', 4);
                ALTER TABLE visits DROP PARTITION (dt = 'c');
                MSCK REPAIR TABLE visits;
                CREATE TABLE totals STORED AS TEXTFILE AS SELECT city, sum(`hour`) AS hours FROM visits GROUP BY city
                """).replace("\n", "\r\n"));

        skep("run", "--mode", "batch", file).succeeds();

        assertThat(sql("SELECT * FROM ${t}.totals")).containsExactlyInAnyOrder("北京\t4", "上海\t2");
        assertThat(sql("DESCRIBE FORMATTED ${t}.visits")).anyMatch(row -> row.endsWith("城市"));
    }

    @Test
    void createTableAsFillsItsTableOnceHoweverOftenItRuns() throws IOException {
        Files.writeString(directory.resolve("in.csv"), "1\nnot a number\n");
        String file = script("""
                CREATE TEMPORARY TABLE input (n INT) WITH ('connector' = 'filesystem', 'path' = 'in.csv', 'format' = 'csv');
                CREATE TABLE IF NOT EXISTS ${t} AS SELECT n FROM input;
                """);
        assertThat(skep("run", "--mode", "batch", file).fails()).contains("not a number");

        Files.writeString(directory.resolve("in.csv"), "1\n2\n");
        skep("run", "--mode", "batch", file).succeeds();
        skep("run", "--mode", "batch", file).succeeds();

        assertThat(skep("sql", "-e", "CREATE TABLE " + name + " AS SELECT 3 AS n")
                        .fails())
                .contains("already exists");
        assertThat(sql("SELECT n FROM ${t}")).containsExactlyInAnyOrder("1", "2");
    }
}
