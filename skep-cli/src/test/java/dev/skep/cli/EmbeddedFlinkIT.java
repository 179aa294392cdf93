package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.openqa.selenium.By;

/** The embedded Flink takes calls only from its home, and the console shows its page. */
class EmbeddedFlinkIT extends WithHome {
    private static final String ENDLESS = """
            CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');
            SET 'pipeline.name' = '%s';
            SELECT * FROM ticks""";

    private Invocation endlessQuery() {
        Invocation query = skep("sql", "--mode=streaming", "--format=tsv", "-e", ENDLESS.formatted(name));
        await().atMost(Invocation.PATIENCE).until(() -> query.out().lines().count() > 1 || !query.isRunning());
        assertThat(query.isRunning()).as(query::err).isTrue();
        return query;
    }

    private String job() throws IOException {
        Http flink = flink();
        return await().atMost(Invocation.PATIENCE)
                .until(
                        () -> flink.get("/jobs/overview")
                                .json()
                                .path("jobs")
                                .valueStream()
                                .filter(job -> job.path("name").asText().equals(name))
                                .findAny(),
                        found -> found.isPresent())
                .orElseThrow()
                .path("jid")
                .asText();
    }

    private Http console() throws IOException {
        return new Http("http://" + addressOf("console") + "/", token("token"));
    }

    @Test
    void callWithoutTheTokenIsRefusedBeforeItsUploadIsStored() throws IOException {
        String upload = "--b\r\nContent-Disposition: form-data; name=\"file_0\"; filename=\"%s\"\r\n\r\n%s\r\n--b--\r\n"
                .formatted(name, "x".repeat(1 << 20));

        for (Http stranger : List.of(flink().with(""), flink().with(token("token")))) {
            for (Http.Reply reply : List.of(
                    stranger.get("/"),
                    stranger.get("/v1/jobs/overview"),
                    stranger.send("POST", "/v1/jobs", upload, "Content-Type", "multipart/form-data; boundary=b"))) {
                assertThat(reply.status()).isEqualTo(401);
                assertThat(reply.text()).contains("only from that home");
            }
        }

        try (Stream<Path> files = Files.walk(HOME.resolve("services/flink/tmp"), 4)) {
            assertThat(files).noneMatch(file -> file.endsWith(name));
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(flinkTokenFile())))
                .isEqualTo("rw-------");
    }

    @Test
    void itsAddressIsATargetForItsOwnHomeAlone() {
        String target = "--target=" + addressOf("flink");

        assertThat(skep("sql", target, "--format=tsv", "--no-header", "-e", "SELECT 6 * 7; SHOW JOBS")
                        .lines())
                .startsWith("42");
        assertThat(skep("jobs", target, "--home=" + directory.resolve("other")).fails())
                .contains("only from that home");
    }

    @Test
    void runningQueryOpensNoPortAndShowsTheTokenNowhere() throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/net/tcp")));
        Invocation query = endlessQuery();
        try {
            // The REST API, and the server of jars, which gives one only to whoever knows its random key.
            assertThat(portsOfFlink()).isEqualTo(2);
            Http flink = flink();
            for (String page : List.of("/jobmanager/config", "/jobs/" + job() + "/jobmanager/config")) {
                assertThat(flink.get(page).text()).contains("rest.address").doesNotContain(flink.token());
            }
            for (String log : List.of("flink.log", "skep.log")) {
                assertThat(HOME.resolve("logs").resolve(log)).content().doesNotContain(flink.token());
            }
        } finally {
            query.interrupt().status();
        }
    }

    private long portsOfFlink() throws IOException {
        String pid = Files.readString(HOME.resolve("services/flink/pid")).strip();
        String open = Invocation.process(directory, ENVIRONMENT, "sh", "-c", "ls -l /proc/" + pid + "/fd || true")
                .succeeds()
                .out();
        return Files.readAllLines(Path.of("/proc/net/tcp")).stream()
                .map(line -> line.strip().split(" +", -1))
                .filter(fields -> fields[3].equals("0A") && open.contains("socket:[" + fields[9] + "]"))
                .count();
    }

    @Test
    void consoleShowsItsPageButChangesNoJob() throws IOException {
        Http console = console();
        Http page = new Http(console.address() + console.get("api/flink").json().asText(), "");
        Invocation query = endlessQuery();
        try {
            String job = "jobs/" + job();

            assertThat(page.get("").text()).contains("Flink Web Dashboard");
            JsonNode features = page.get("config").json().path("features");
            assertThat(List.of("web-submit", "web-cancel", "web-rescale"))
                    .allSatisfy(feature -> assertThat(features.path(feature)).hasToString("false"));
            assertThat(List.of(
                            job + "/yarn-cancel",
                            job + "/yarn%2Dcancel",
                            "v1/" + job + "/yarn-stop",
                            job + "/vertices/../yarn-cancel",
                            job + "/execution-result",
                            job + "/accumulators?includeSerializedValue=true"))
                    .allSatisfy(path -> assertThat(page.get(path).status()).isEqualTo(403));
            assertThat(page.send("PATCH", job, "").status()).isEqualTo(404);
            assertThat(page.get(job + "/status").text()).contains("RUNNING");

            assertThat(console.get("flink/" + console.token() + "/config").status())
                    .isEqualTo(401);
            assertThat(console.with(token("read-token")).get("api/flink").json().asText())
                    .isEmpty();
        } finally {
            query.interrupt().status();
        }
    }

    @Test
    void readOnlyTokenQueriesInTheConsoleAndCannotWrite() throws IOException {
        Http reader = console().with(token("read-token"));

        String task = "api/tasks/"
                + reader.send("POST", "api/execute", "{\"sql\": \"CREATE TABLE " + name + " (n INT)\"}")
                        .json()
                        .asText();

        await().atMost(Invocation.PATIENCE)
                .untilAsserted(() -> assertThat(reader.get(task).text()).contains("this session is read-only"));
    }

    @Test
    @EnabledIfEnvironmentVariable(named = "CHROMEDRIVER", matches = ".+")
    void itsPageWorksInABrowserAndCannotReadTheConsolesToken() throws IOException {
        Http console = console();
        Invocation query = endlessQuery();
        try (Browser browser = new Browser(directory)) {
            browser.driver.get(console.address() + "#token=" + console.token());
            browser.click("Jobs");
            browser.awaitText("main", "Embedded Flink");
            String link = browser.driver
                    .findElement(By.partialLinkText("Embedded Flink"))
                    .getDomProperty("href");

            browser.driver.get(link + "#/job/running/" + job() + "/overview");

            browser.awaitText("flink-root", name, "RUNNING", "Source: ticks");
            assertThat(browser.driver.executeScript("try { return localStorage.token } catch (e) { return e.name }"))
                    .isEqualTo("SecurityError");
            browser.driver.get(link + "#/job-manager/config");
            browser.awaitText("flink-root", "rest.address");
            browser.driver.get(link + "#/job-manager/thread-dump");
            browser.awaitText(".monaco-editor", "Id=");
        } finally {
            query.interrupt().status();
        }
    }
}
