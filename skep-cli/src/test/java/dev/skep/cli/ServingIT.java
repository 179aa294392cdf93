package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.TestDatabase;
import dev.skep.testing.TestMysql;
import dev.skep.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** From a Hive table's changes to the stores that dashboards read. */
@Tag("long")
class ServingIT extends WithHome {
    private static final String SALES = """
            CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, shop INT, amount DECIMAL(10, 2));
            INSERT INTO ${t} VALUES (1, 1, 10.50), (2, 1, 1.25), (3, 2, 7.00)
            """;
    private static final String CHANGES =
            "${t} /*+ OPTIONS('streaming-source.enable' = 'true', 'streaming-source.on-change' = 'retract', 'streaming-source.monitor-interval' = '500ms') */";
    private static final String FAST = "-Dexecution.checkpointing.interval=500ms";

    @Test
    @EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
    void mysqlIsLookedUpKeptCurrentAndReconciled() throws IOException {
        serve(TestMysql.get());
    }

    @Test
    @EnabledIf(value = "dev.skep.testing.TestPostgres#isInstalled", disabledReason = "POSTGRES_HOME is not set")
    void postgresIsLookedUpKeptCurrentAndReconciled() throws IOException {
        serve(TestPostgres.get());
    }

    private void serve(TestDatabase server) throws IOException {
        server.run("CREATE DATABASE " + name);
        server.runIn(
                name,
                "CREATE TABLE shops (shop INT PRIMARY KEY, city VARCHAR(20))",
                "INSERT INTO shops VALUES (1, '北京'), (2, 'O''Hare')",
                "CREATE TABLE totals (city VARCHAR(20) PRIMARY KEY, total DECIMAL(12, 2))");
        String with = " WITH ('connector' = 'jdbc', 'url' = '%s', 'username' = '%s', 'password' = '%s', 'table-name' = "
                .formatted(server.url(name), TestDatabase.USER, TestDatabase.PASSWORD);
        String tables = "CREATE TEMPORARY TABLE shops (shop INT, city STRING)" + with + "'shops');"
                + "CREATE TEMPORARY TABLE totals (city STRING PRIMARY KEY NOT ENFORCED, total DECIMAL(38, 2))" + with
                + "'totals');";
        sql(SALES);

        Invocation run = skep("run", FAST, script(tables + """
                INSERT INTO totals SELECT city, SUM(amount) FROM (SELECT *, PROCTIME() AS seen FROM %s) AS sale
                JOIN shops FOR SYSTEM_TIME AS OF sale.seen ON shops.shop = sale.shop GROUP BY city
                """.formatted(CHANGES)));

        awaitRows(run, () -> server.runIn(name, "SELECT * FROM totals"), "北京\t11.75", "O'Hare\t7.00");
        sql("INSERT INTO ${t} VALUES (3, 1, 8.00)");
        awaitRows(run, () -> server.runIn(name, "SELECT * FROM totals"), "北京\t19.75");
        run.interrupt().succeeds();

        Files.writeString(directory.resolve("tables.sql"), tables);
        sql("CREATE TABLE ${t}_copy AS SELECT CAST('北京' AS STRING) AS city, 19.76 AS total");
        Invocation found = skep(
                "reconcile",
                name + "_copy",
                "--against",
                "totals",
                "--key",
                "city",
                "--init",
                "tables.sql",
                "--format",
                "json");
        assertThat(found.fails()).startsWith("error[DIFFERENCES_FOUND]");
        assertThat(found.out()).contains("\"missing\":0,\"extra\":0,\"different\":1", "\"expected\":{\"total\":19.75}");
    }

    @Test
    void kafkaGetsEachChangeOnce() throws IOException {
        sql(SALES + """
                ; CREATE TABLE ${t}_out (shop INT, amount DECIMAL(10, 2)) WITH (
                  'connector' = 'kafka', 'topic' = '${t}', 'properties.bootstrap.servers' = '${kafka}', 'format' = 'debezium-json',
                  'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = '${t}',
                  'properties.transaction.timeout.ms' = '600000', 'properties.isolation.level' = 'read_committed',
                  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset');
                CREATE TABLE ${t}_raw (op STRING, `after` ROW<amount DECIMAL(10, 2)>) WITH (
                  'connector' = 'kafka', 'topic' = '${t}', 'properties.bootstrap.servers' = '${kafka}', 'format' = 'json',
                  'properties.isolation.level' = 'read_committed', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')
                """);
        String file = script("INSERT INTO ${t}_out SELECT shop, amount FROM " + CHANGES);
        String events = "SELECT op, `after`.amount FROM ${t}_raw";

        Invocation run = skep("run", FAST, file).awaitProgress("started as job");
        awaitRows(run, () -> sql(events), "c\t10.50", "c\t1.25", "c\t7.00");
        run.interrupt().succeeds();
        sql("INSERT INTO ${t} VALUES (3, 2, 8.00)");
        run = skep("run", FAST, file);

        awaitRows(run, () -> sql(events), "c\t10.50", "c\t1.25", "c\t7.00", "d\tNULL", "c\t8.00");
        run.interrupt().succeeds();
    }

    private static void awaitRows(Invocation run, Supplier<List<String>> query, String... rows) {
        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .failFast(() -> assertThat(run.isRunning()).as(run::err).isTrue())
                .untilAsserted(() -> assertThat(query.get()).containsExactlyInAnyOrder(rows));
    }
}
