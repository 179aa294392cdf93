package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.testing.Daemon;
import dev.skep.testing.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.openqa.selenium.By;

/** The console and Prometheus, beside the running shop of the demo. */
@EnabledIfEnvironmentVariable(named = "CHROMEDRIVER", matches = ".+")
@EnabledIfEnvironmentVariable(named = "PROMETHEUS_HOME", matches = ".+")
@Tag("long")
class ConsoleIT extends WithHome {
    private static final String MARKUP = "<img src=x>";
    private static final Path MONITORING = Invocation.ROOT.resolve("examples/monitoring");

    private final int prometheusPort = Ports.free(1)[0];

    private void shop(String script) {
        skep(
                        "sql",
                        "--var=shop=shop",
                        "-f",
                        Invocation.ROOT.resolve("examples/shop").resolve(script).toString())
                .succeeds();
    }

    @AfterEach
    void suspendTheShop() {
        sql(Stream.of("ads_revenue", "ads_top_products", "dws_sales", "dwd_orders", "ods_orders")
                .map(layer -> "ALTER MATERIALIZED TABLE shop." + layer + " SUSPEND")
                .collect(Collectors.joining(";")));
    }

    @Test
    void everyPageAndEveryPanelShowsTheShop() throws Exception {
        shop("shop.sql");
        Files.writeString(directory.resolve("checks.yaml"), """
                checks:
                - {table: shop.dwd_orders, unique: order_id, every: 30s}
                - {table: shop.ods_orders, freshness: 1h}
                - {name: "%s", table: shop.ads_revenue, freshness: 0, for: 0}""".formatted(MARKUP));
        try (Browser browser = new Browser(directory)) {
            try (Serving serving = Serving.of(skep("serve", "--port=0"));
                    Daemon prometheus = prometheus(serving)) {
                shop("orders.sql");
                browser.driver.get(serving.address());
                browser.awaitText("main", "needs its token");
                browser.driver.get(serving.address() + "#token=" + serving.token());
                tables(browser);
                shop("late.sql");
                editor(browser);
                skep("reconcile", "shop.dws_sales", "--partition=dt=2024-05-20").fails();
                checksAndLineage(browser);
                jobs(browser);
                browser.click("Overview");
                browser.awaitText("main", "Attention: ", MARKUP, "shop.");
                browser.photograph("overview");
                assertThat(browser.all("main img")).isEmpty();
                everyQueryHasSeries();
            }
            readOnly(browser);
        }
    }

    private static void tables(Browser browser) throws IOException {
        browser.click("Tables");
        browser.awaitText("main", "shop.ods_orders", "5,100", "5,000", "materialized");
        browser.photograph("tables");
        browser.click("shop.dwd_orders");
        browser.awaitText("main", "dt=2024-05-20", "5,000");
        assertThat(browser.all("canvas")).hasSize(2);
        browser.photograph("table");
    }

    private void editor(Browser browser) throws IOException {
        browser.click("SQL");
        browser.type("SELECT nope");
        browser.click("Run");
        browser.awaitText(".results", "error[INVALID_SQL]", "nope");

        browser.type("SELECT '" + MARKUP + "' AS a, '=1+1' AS b, CAST(9007199254740993 AS BIGINT) AS n");
        browser.click("Run");
        browser.awaitText(".results", "Done", MARKUP, "9007199254740993");
        assertThat(browser.all("main img")).isEmpty();
        browser.click("Download CSV");
        await().untilAsserted(() -> assertThat(directory.resolve("result.csv"))
                .hasContent("\uFEFFa,b,n\n" + MARKUP + ",'=1+1,9007199254740993"));

        browser.type(
                "SELECT product, COUNT(*) AS orders, SUM(amount) AS revenue\nFROM shop.order_events\nGROUP BY product");
        browser.click("Streaming");
        browser.click("Run");
        browser.awaitText(".results", "Running", "honey", "480.00");
        assertThat(browser.all(".results canvas").get(0).isDisplayed()).isTrue();
        assertThat(browser.all(".results td").stream()
                        .filter(cell -> cell.getText().equals("honey")))
                .hasSize(1);
        browser.photograph("sql");
        browser.click("Cancel");
        browser.awaitText(".results", "Done");
        await().atMost(Invocation.PATIENCE)
                .until(() -> skep("jobs", "--format=tsv").lines().stream().noneMatch(line -> line.startsWith("NULL")));

        browser.type("""
                CREATE TEMPORARY TABLE visitors (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200');
                CREATE TABLE shop.visits (n INT);
                INSERT INTO shop.visits SELECT * FROM visitors""");
        browser.all("input").get(0).sendKeys("visits");
        browser.click("Submit as job");
        browser.awaitText(".results", "Done", "started as job");
    }

    private static void checksAndLineage(Browser browser) throws IOException {
        browser.click("Checks");
        browser.awaitText(
                "main", MARKUP, "shop.dwd_orders unique", "keys repeated", "different", "dt=2024-05-20", "firing");
        assertThat(browser.all("main img")).isEmpty();
        browser.photograph("checks");
        browser.click("Lineage");
        browser.awaitText(
                ".graph", "order_events", "ods_orders", "dwd_orders", "dws_sales", "ads_top_products", "visitors");
        assertThat(browser.all(".graph .fail")).anyMatch(node -> node.getText().contains("ads_revenue"));
        browser.photograph("lineage");
    }

    private void jobs(Browser browser) throws IOException {
        browser.click("Jobs");
        browser.awaitText("main", "shop.dws_sales", "visits", "5,103");
        browser.photograph("jobs");
        String card = "//section[.//h2='visits']";
        URI page = URI.create(browser.driver.findElement(By.xpath(card + "//a")).getDomProperty("href"));
        try (InputStream in = page.toURL().openStream()) {
            assertThat(new String(in.readAllBytes(), StandardCharsets.UTF_8)).contains("Flink Web Dashboard");
        }
        browser.driver.findElement(By.xpath(card + "//button")).click();
        browser.driver.switchTo().alert().accept();
        await().atMost(Invocation.PATIENCE)
                .until(() -> skep("jobs", "--format=tsv").succeeds().out().contains("visits\tstopped"));
        browser.awaitText("main", "Not running", "stopped");
    }

    private void readOnly(Browser browser) {
        try (Serving serving = Serving.of(skep("serve", "--port=0", "--read-only"))) {
            browser.driver.get(serving.address() + "#token=" + serving.token());
            browser.awaitText("nav", "Read-only");
            browser.click("Jobs");
            browser.awaitText(".job", "Checkpoints");
            assertThat(browser.all(".job a, .job button")).isEmpty();
            browser.click("SQL");
            for (String sql : List.of(
                    "DROP TABLE shop.visits",
                    "STOP JOB '1f'",
                    "SELECT 1; DELETE FROM shop.visits",
                    "SELECT * FROM shop.order_events /*+ OPTIONS('topic' = 'other') */")) {
                browser.type(sql);
                browser.click("Run");
                browser.awaitText(".results", "this session is read-only", sql);
            }
            browser.type("USE shop; SHOW TABLES");
            browser.click("Run");
            browser.awaitText(".results", "Done", "visits");
        }
    }

    private Daemon prometheus(Serving serving) throws IOException {
        Path programs = Path.of(System.getenv("PROMETHEUS_HOME"), "bin");
        Invocation.process(
                        MONITORING,
                        Map.of(),
                        programs.resolve("promtool").toString(),
                        "test",
                        "rules",
                        "alerts-test.yaml")
                .succeeds();
        Files.copy(MONITORING.resolve("alerts.yaml"), directory.resolve("alerts.yaml"));
        Files.writeString(directory.resolve("token"), serving.token());
        Files.writeString(
                directory.resolve("prometheus.yaml"),
                Files.readString(MONITORING.resolve("prometheus.yaml"))
                        .replace("15s", "2s")
                        .replace("127.0.0.1:8470", URI.create(serving.address()).getAuthority()));
        return new Daemon(
                "prometheus",
                new ProcessBuilder(
                                programs.resolve("prometheus").toString(),
                                "--config.file=prometheus.yaml",
                                "--storage.tsdb.path=data",
                                "--web.listen-address=127.0.0.1:" + prometheusPort)
                        .directory(directory.toFile()));
    }

    private JsonNode query(String expression) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + prometheusPort + "/api/v1/query?query="
                        + URLEncoder.encode(expression, StandardCharsets.UTF_8))
                .toURL()
                .openStream()) {
            return new ObjectMapper().readTree(in).at("/data/result");
        }
    }

    private void everyQueryHasSeries() throws IOException {
        List<String> queries = new ArrayList<>(new ObjectMapper()
                .readTree(MONITORING.resolve("grafana.json").toFile())
                .findValuesAsText("expr"));
        Pattern.compile("skep_\\w+")
                .matcher(Files.readString(MONITORING.resolve("alerts.yaml")))
                .results()
                .forEach(metric -> queries.add(metric.group()));
        assertThat(queries)
                .hasSizeGreaterThan(12)
                .allSatisfy(query -> assertThat(query(query.replace("$__rate_interval", "1m")))
                        .as(query)
                        .isNotEmpty());
        Map.of(
                        "skep_job_late_rows_total{run=~'.*dws_sales'}",
                        "3",
                        "skep_table_rows{table='shop.dwd_orders'}",
                        "5003",
                        "skep_sink_received_rows_total{table='shop.ods_orders'}",
                        "5103",
                        "skep_source_rows_total{source='shop.order_events'}",
                        "5103",
                        "count(ALERTS{alertname='SkepLateRowsDropped'})",
                        "1")
                .forEach((query, value) -> await().atMost(Invocation.PATIENCE)
                        .untilAsserted(
                                () -> assertThat(query(query).at("/0/value/1").asText())
                                        .as(query)
                                        .isEqualTo(value)));
    }
}
