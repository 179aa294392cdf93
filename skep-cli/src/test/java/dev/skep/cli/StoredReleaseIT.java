package dev.skep.cli;

import static dev.skep.cli.ReleaseFixture.ROOT;
import static dev.skep.cli.ReleaseFixture.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.local.Home;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.testing.TestMysql;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * Resumes the runs that a release has stopped, in the home that it has left. {@link MakeReleaseFixture} has the input
 * from before the stop. The expected rows need both that input's state and the sources' positions. Users have such
 * homes: if this fails, migrate them, and leave the fixture as it is.
 */
class StoredReleaseIT {
    private static final String RELEASE = System.getProperty("skep.test.release", "a77ae1c");
    private static final Map<String, Invocation> RUNS = new HashMap<>();

    /** The last to be opened comes first. */
    private static final List<AutoCloseable> OPEN = new ArrayList<>();

    /** The input changes while the runs are stopped. They then resume side by side, which saves time. */
    @BeforeAll
    static void resume() throws IOException {
        opened(new ReleaseFixture()).unpack(ReleaseFixture.archiveOf(RELEASE));
        // Leases, unlike 'skep up', end with this JVM however it dies.
        Services services = opened(new Services(Home.open(ReleaseFixture.HOME), progress -> {}));
        services.start(Service.METASTORE, Service.KAFKA, Service.FLINK);

        if (TestMysql.isInstalled()) {
            opened(new FixtureMysql())
                    .run(
                            "UPDATE shop.items SET price = 3 WHERE id = 1",
                            "DELETE FROM shop.items WHERE id = 3",
                            "DELETE FROM shop.visits WHERE id < 10 OR id = 98",
                            "UPDATE shop.visits SET pages = 100 WHERE id IN (10, 99)");
            start("mysql");
        }

        try (FixtureKafka kafka = new FixtureKafka(services.address(Service.KAFKA))) {
            kafka.dirtyOrder("late");
            kafka.order(4, "a", 7, "1.00", "10:01:20");
            kafka.order(5, "c", 1, "3.00", "10:02:30");
            kafka.payment(1, "2,card,2.30");
            kafka.payment(0, "3,cash,0.20");
            kafka.stock("x", "top", 10);
            kafka.soldOut("y");
            kafka.stock("w", "low", 4);
            kafka.loan(3, "east", 5, 6);
            kafka.loan(2, "west", 7, null);
        }
        start("kafka");
        start("hiveql");

        Files.writeString(ROOT.resolve("inbox/second.csv"), "3,new\n");
        start("files");

        sql("""
                MERGE INTO accounts a USING (VALUES (2, 6), (3, 0), (4, 50), (6, 20)) AS c (id, balance) ON a.id = c.id
                WHEN MATCHED AND c.balance = 0 THEN DELETE
                WHEN MATCHED THEN UPDATE SET balance = c.balance
                WHEN NOT MATCHED THEN INSERT VALUES (c.id, 'north', 'bergen', c.balance)
                """);
        start("changes");
    }

    @AfterAll
    static void close() throws Exception {
        IOUtils.closeAll(OPEN);
    }

    @Test
    void kafkaJobsKeepTheirOffsetsTotalsJoinedRowsAndOpenWindows() {
        assertResumes(
                "kafka",
                2,
                List.of(
                        select("orders", "id", "shop", "amount"),
                        select("dead_orders", "kafka_offset", "raw_value"),
                        select("shop_totals", "shop", "amount", "price", "orders"),
                        select("paid_orders", "id", "shop", "kind"),
                        select("minute_totals", "starts", "orders", "amount"),
                        select("stock", "sku", "pieces"),
                        select("shelf_totals", "shelf", "pieces"),
                        select("branch_totals", "branch", "amount")),
                """
                orders: 1 a 10
                orders: 2 b 20
                orders: 3 a 5
                orders: 4 a 7
                orders: 5 c 1
                dead_orders: 1 early
                dead_orders: 4 late
                shop_totals: a 22 2.75 3
                shop_totals: b 20 2.25 1
                shop_totals: c 1 3.00 1
                paid_orders: 1 a card
                paid_orders: 2 b card
                paid_orders: 3 a cash
                paid_orders: 4 a card
                minute_totals: 10:00 2 30
                minute_totals: 10:01 2 12
                stock: w 4
                stock: x 10
                stock: z 3
                shelf_totals: top 10
                shelf_totals: low 7
                branch_totals: east 16
                """);
    }

    @Test
    void hiveqlAggregatesGoOnFromTheirAccumulators() {
        assertResumes(
                "hiveql", 1, List.of(select("payment_totals", "kind", "payments", "paid", "mean", "orders")), """
                payment_totals: card 3 4.80 1.60 3
                payment_totals: cash 2 4.20 2.10 2
                """);
    }

    /** The release took the CSV's header for a dirty record. */
    @Test
    void filesAreReadOnFromTheMiddleAndAFileThatWasReadIsNotReadAgain() {
        String[] summary = {"COUNT(*)", "COUNT(DISTINCT id)", "MIN(id)", "MAX(id)"};
        assertResumes(
                "files",
                2,
                List.of(
                        select("from_inbox", "id", "note"),
                        select("from_csv", summary),
                        select("from_lenient", summary),
                        select("from_json", summary),
                        select("dead_lines", "file_line", "raw_value")),
                """
                from_inbox: 1 old
                from_inbox: 2 old
                from_inbox: 3 new
                from_csv: 300 300 1 300
                from_lenient: 300 300 1 300
                from_json: 300 300 1 300
                dead_lines: 1 id,note
                dead_lines: 5 early,dirty
                dead_lines: 294 late,dirty
                """);
    }

    /** A new snapshot would leave the cup and the first ten visits in Hive, which got them before the stop. */
    @Test
    @EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
    void mysqlJobsGoOnInTheBinlogAndInTheSnapshot() {
        assertResumes(
                "mysql",
                2,
                List.of(
                        select("items", "id", "kind", "price", "CAST(added AS TIMESTAMP(0))"),
                        select("kind_totals", "kind", "items", "price"),
                        select("visit_totals", "COUNT(*)", "SUM(visits)", "SUM(pages)")),
                """
                items: 1 tea 3.00 2024-05-20 10:00:00
                items: 2 tea 2.50 2024-05-20 10:00:00
                items: 4 tea 4.00 2024-05-20 10:00:00
                items: 5 pot 9.00 2024-05-20 10:00:00
                kind_totals: tea 3 9.50
                kind_totals: pot 1 9.00
                visit_totals: 9 89 287
                """);
    }

    /** A stream that started over would leave Rome in its table. The partition of the west is sealed. */
    @Test
    void aChangeStreamAndStackedMaterializedTablesTakeBackRowsFromBeforeTheStop() {
        assertResumes(
                "changes",
                3,
                List.of(
                        select("city_totals", "city", "balance"),
                        select("by_city", "region", "city", "balance"),
                        select("by_region", "region", "balance")),
                """
                city_totals: oslo 16
                city_totals: bergen 21
                city_totals: cork 50
                by_city: north oslo 16
                by_city: north bergen 21
                by_city: west cork 2
                by_region: north 37
                by_region: west 2
                """);
    }

    private static void assertResumes(String script, int jobs, List<String> queries, String rows) {
        Invocation run = RUNS.get(script);
        Runnable hasRows = () -> assertThat(sql(String.join(" UNION ALL ", queries)))
                .as(run::err)
                .containsExactlyInAnyOrderElementsOf(rows.lines().toList());

        await().atMost(Invocation.PATIENCE)
                .until(() -> !run.isRunning() || starts(run).size() >= jobs);
        assertThat(starts(run)).as(run::err).hasSize(jobs).allMatch(line -> line.contains("/savepoint-"));
        await().atMost(Invocation.PATIENCE)
                .pollInterval(Duration.ofSeconds(2))
                .failFast(() -> assertThat(run.isRunning()).as(run::err).isTrue())
                .untilAsserted(hasRows::run);

        // The stop commits what the jobs still hold, such as a row that was read twice.
        run.interrupt().succeeds();
        hasRows.run();
    }

    private static List<String> starts(Invocation run) {
        return run.err().lines().filter(line -> line.contains("started as job")).toList();
    }

    private static void start(String script) {
        Invocation run = skep("run", script + ".sql", ReleaseFixture.OFTEN);
        RUNS.put(script, run);
        opened(() -> {
            if (run.isRunning()) {
                run.interrupt().status();
            }
        });
    }

    private static List<String> sql(String statements) {
        return skep("sql", "--format", "tsv", "--no-header", "-e", statements).lines();
    }

    private static Invocation skep(String... arguments) {
        return Invocation.inProcess(ROOT, ReleaseFixture.ENVIRONMENT, arguments);
    }

    private static <T extends AutoCloseable> T opened(T resource) {
        OPEN.add(0, resource);
        return resource;
    }
}
