package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.TestHive;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaterializedTablesIT extends WithHome {
    private static final String SALES =
            "CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, shop STRING, amount INT, dt STRING) PARTITIONED BY (dt);";
    private static final String BY_SHOP = """
            CREATE MATERIALIZED TABLE IF NOT EXISTS ${t}_shop (PRIMARY KEY (dt, shop) NOT ENFORCED) PARTITIONED BY (dt)
            FRESHNESS = INTERVAL '1' SECOND AS SELECT dt, shop, SUM(amount) AS total FROM ${t} GROUP BY dt, shop;
            """;

    @AfterEach
    void dropTheTables() {
        sql("DROP MATERIALIZED TABLE IF EXISTS ${t}_day; DROP MATERIALIZED TABLE IF EXISTS ${t}_shop");
    }

    private void awaitRows(String table, String... rows) {
        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(
                        () -> assertThat(sql("SELECT * FROM ${t}_" + table)).containsExactlyInAnyOrder(rows));
    }

    private Invocation on(String command, String... more) {
        return skep(Stream.concat(Stream.of(command, name + "_shop", "--format", "tsv", "--no-header"), Stream.of(more))
                .toArray(String[]::new));
    }

    @Test
    void aSealedPartitionHoldsOffTheStreamUntilItsNextRefreshAndTheLayerAboveFollows() {
        sql(SALES + BY_SHOP + """
                CREATE MATERIALIZED TABLE ${t}_day (PRIMARY KEY (dt) NOT ENFORCED) FRESHNESS = INTERVAL '1' SECOND AS
                SELECT dt, SUM(total) AS total FROM ${t}_shop GROUP BY dt;
                INSERT INTO ${t} VALUES (1, 'a', 10, 'd1'), (2, 'a', 5, 'd1'), (3, 'b', 7, 'd1'), (4, 'a', 1, 'd2')
                """);
        assertThat(on("refresh", "--partition", "dt=d1").lines())
                .containsExactly("default." + name + "_shop\tdt=d1\t0\t0\ttrue");

        sql("INSERT INTO ${t} VALUES (2, 'a', 6, 'd1'), (3, 'c', 7, 'd1'), (5, 'a', 2, 'd2')");

        awaitRows("day", "d1\t22", "d2\t3");
        assertThat(sql("SHOW MATERIALIZED TABLES"))
                .filteredOn(row -> row.contains(name + "_shop"))
                .singleElement()
                .asString()
                .matches(".*\t1\t\\{\"dt=d1\":[1-9]}\tNULL");
        Invocation found = on("reconcile");
        assertThat(found.fails()).startsWith("error[DIFFERENCES_FOUND]");
        assertThat(found.out()).contains("dt=d1\tdifferent\t2\t1\t1\t1\t{\"total\":1}", "dt=d2\tequal");

        assertThat(on("reconcile", "--fix").succeeds().out()).contains("dt=d1\tfixed");

        awaitRows("shop", "a\t16\td1", "c\t7\td1", "a\t3\td2");
        awaitRows("day", "d1\t23", "d2\t3");
        assertThat(on("refresh", "--late").lines()).isEmpty();
        assertThat(skep("sql", "-e", "DROP MATERIALIZED TABLE " + name + "_shop")
                        .fails())
                .contains("which feeds", name + "_day");
    }

    @Test
    void lagIsNoDifferenceAndAWrongRowIsOneAlsoWhileSuspended() {
        sql(SALES + BY_SHOP + "INSERT INTO ${t} VALUES (1, 'a', 10, 'd1'), (2, 'b', 1, 'd2')");
        awaitRows("shop", "a\t10\td1", "b\t1\td2");

        sql("ALTER MATERIALIZED TABLE ${t}_shop SUSPEND; INSERT INTO ${t} VALUES (1, 'a', 20, 'd1')");

        assertThat(on("reconcile").lines())
                .hasSize(2)
                .allMatch(row -> row.contains("\tequal\t") && row.contains("commits behind: 1"));
        sql("DELETE FROM ${t}_shop WHERE shop = 'b'");
        Invocation found = on("reconcile");
        found.fails();
        assertThat(found.out()).contains("dt=d1\tequal", "dt=d2\tdifferent");

        sql(
                "ALTER MATERIALIZED TABLE ${t}_shop REFRESH PARTITION (dt = 'd2'); ALTER MATERIALIZED TABLE ${t}_shop RESUME");
        awaitRows("shop", "a\t20\td1", "b\t1\td2");
    }

    @Test
    @Tag("long")
    void bothModesGoOnAfterARestartAndTheEmbeddedHiveServerReadsThem() throws IOException {
        sql(SALES + "INSERT INTO ${t} VALUES (1, 'a', 10, 'd1');" + BY_SHOP + """
                CREATE MATERIALIZED TABLE ${t}_day FRESHNESS = INTERVAL '10' SECOND REFRESH_MODE = FULL AS
                SELECT dt, SUM(amount) AS total FROM ${t} GROUP BY dt
                """);
        assertThat(sql("SELECT * FROM ${t}_day")).containsExactly("d1\t10");

        launch("down").succeeds();
        launch("up", "--hiveserver2").succeeds();
        sql("INSERT INTO ${t} VALUES (2, 'a', 5, 'd1'), (3, 'b', 1, 'd2')");

        awaitRows("day", "d1\t15", "d2\t1");
        awaitRows("shop", "a\t15\td1", "b\t1\td2");
        int port = Integer.parseInt(addressOf("hiveserver2").replaceAll(".*:", ""));
        assertThat(TestHive.queryAt(port, "SELECT sum(total), count(*) FROM " + name + "_shop"))
                .containsExactly("16\t2");
    }

    @Test
    void refreshRefusesAQueryThatRepeatsAKeyAndReconcileAPartitionThatIsNowhere() {
        sql(SALES + """
                INSERT INTO ${t} VALUES (1, 'a', 10, 'd1'), (2, 'a', 5, 'd1');
                CREATE MATERIALIZED TABLE ${t}_shop (PRIMARY KEY (shop) NOT ENFORCED) PARTITIONED BY (dt)
                FRESHNESS = INTERVAL '1' SECOND AS SELECT shop, amount, dt FROM ${t}
                """);

        assertThat(on("refresh", "--partition", "dt=d1").fails()).contains("several rows for the key [\"a\"]");
        Invocation misspelt = on("reconcile", "--partition", "dt=d-1");
        misspelt.fails();
        assertThat(misspelt.out()).contains("neither side has such a partition");
    }

    @Test
    void aTableOverAStreamCannotBeRecomputed() {
        sql("""
                CREATE TABLE ${t} (n INT) WITH ('connector' = 'kafka', 'topic' = '${t}', 'format' = 'json',
                  'properties.bootstrap.servers' = '${kafka}', 'scan.startup.mode' = 'earliest-offset');
                CREATE MATERIALIZED TABLE ${t}_shop FRESHNESS = INTERVAL '1' MINUTE AS SELECT * FROM ${t}
                """);

        assertThat(on("refresh").fails()).startsWith("error[NOT_RECOMPUTABLE]").contains("ODS table");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            | SELECT shop, COUNT(*) AS n FROM ${t} GROUP BY shop | needs a key
            (PRIMARY KEY (id) NOT ENFORCED) | SELECT id, RAND() AS r FROM ${t} | RAND would give the stream one value
            | SELECT * FROM passing | ends with this session
            (PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'print') | SELECT * FROM ${t} | cannot have the option
            """)
    void aDefinitionThatCouldNotBeKeptIsRefusedAndLeavesNoTable(String clauses, String query, String reason) {
        String create = "CREATE MATERIALIZED TABLE ${t}_shop %s FRESHNESS = INTERVAL '1' SECOND AS %s"
                .formatted(clauses == null ? "" : clauses, query);

        assertThat(skep(
                                "sql",
                                "--var",
                                "t=" + name,
                                "-e",
                                SALES + "CREATE TEMPORARY TABLE passing (n INT) WITH ('connector' = 'datagen');"
                                        + create)
                        .fails())
                .contains(reason);
        assertThat(sql("SHOW TABLES LIKE '${t}%'")).containsExactly(name);
    }
}
