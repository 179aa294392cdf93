package dev.skep.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.jobs.Caller;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.JobReading;
import dev.skep.server.http.AccessControl;
import dev.skep.server.security.Credentials;
import dev.skep.server.security.ListenAddress;
import dev.skep.sql.result.Op;
import dev.skep.sql.result.OutputClosedException;
import dev.skep.sql.result.ResultReceiver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebServerTest {
    private static final String TOKEN = "Authorization: Bearer the-right-token";
    private static final String READ_TOKEN = "Authorization: Bearer the-read-token";

    private HistoryDatabase history;
    private WebServer server;
    private int port;

    /** The text of a script chooses its result. */
    private record Canned(boolean onlyReads) implements Actions {
        @Override
        public Actions readOnly() {
            return new Canned(true);
        }

        @Override
        public void execute(Script script, Caller console, ResultReceiver printer) {
            console.progress(onlyReads ? "only reading" : "also writing");
            ResultReceiver.Rows result =
                    printer.begin(script.streaming() ? List.of("op", "=name", "n") : List.of("text"));
            if (script.streaming()) {
                result.add(List.of(new Op("+I"), "a", 1L));
                result.add(List.of(new Op("+I"), "=1+1", Long.MAX_VALUE));
                result.add(List.of(new Op("-U"), "a", 1L));
                result.add(List.of(new Op("+U"), "a", 2L));
                return;
            }
            try {
                Stream.generate(() -> List.of("x".repeat(Integer.parseInt(script.sql()))))
                        .forEach(result::add);
            } catch (OutputClosedException full) {
                console.progress("closed");
            }
        }

        @Override
        public void submit(String name, Script script, Caller console) {
            throw new AssertionError();
        }

        @Override
        public void stop(String name, Caller console) {
            throw new AssertionError();
        }
    }

    @BeforeEach
    void start(@TempDir Path directory) {
        history = new HistoryDatabase(directory.resolve("history.db"));
        server = new WebServer(
                ListenAddress.ANY_LOCAL,
                new AccessControl(new Credentials("the-right-token", "the-read-token", false), List.of("skep.example")),
                history,
                () -> List.of(new JobReading(
                        "orders", "orders", "1f", "INSERT", "running", "http://flink:8081/", 1, null, "", "")),
                Optional::empty,
                new Canned(false));
        port = URI.create(server.address()).getPort();
    }

    @AfterEach
    void stop() {
        server.close();
        history.close();
    }

    /** By hand, since the JDK's client will not send another Host. */
    private String send(String request, String host, String body, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.0\r\nHost: " + host + "\r\nContent-Length: " + body.length() + "\r\n"
                                    + Stream.of(headers)
                                            .map(header -> header + "\r\n")
                                            .collect(Collectors.joining()) + "\r\n" + body)
                            .getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private String ask(String request, String body) throws IOException {
        return send(request, "localhost", body, TOKEN).split("\r\n\r\n", 2)[1];
    }

    private JsonNode finished(String task) throws IOException {
        await().until(() -> ask("GET " + task, "").contains("\"running\":false"));
        return new ObjectMapper().readTree(ask("GET " + task, ""));
    }

    private String execute(String body) throws IOException {
        return "/api/tasks/" + ask("POST /api/execute", body).replace("\"", "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /metrics",
                "GET /api/tables",
                "GET /api/flink",
                "GET /flink/a/config",
                "GET /api/jobs/",
                "GET /api/tasks/a/csv",
                "POST /api/execute",
                "POST /api/stop",
                "DELETE /api/tasks/a"
            })
    void dataNeedsTheToken(String request) throws IOException {
        assertThat(send(request, "localhost", "")).startsWith("HTTP/1.1 401");
        assertThat(send(request, "localhost", "", TOKEN + "x")).startsWith("HTTP/1.1 401");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:8470,http://127.0.0.1:8470,200", "skep.example,https://skep.example,200",
                "other.example,http://other.example,403",
        "localhost.other.example,http://localhost.other.example,403", "localhost:8470,http://localhost:9,403",
                "localhost,null,403"
    })
    void onlyItsOwnNamesAndPagesAreAnswered(String host, String origin, int status) throws IOException {
        for (String path : List.of("/", "/api/tables")) {
            assertThat(send("GET " + path, host, "", TOKEN, "Origin: " + origin))
                    .startsWith("HTTP/1.1 " + status)
                    .contains("default-src 'self'");
        }
    }

    @Test
    void readOnlyConsoleListsAJobWithoutTheWayToFlinksPage() throws IOException {
        assertThat(ask("GET /api/jobs", "")).contains("http://flink:8081/");
        assertThat(send("GET /api/jobs", "localhost", "", READ_TOKEN))
                .contains("orders", "\"active\":true")
                .doesNotContain("8081");
        assertThat(ask("GET /metrics", "")).contains("orders").doesNotContain("8081");
    }

    @Test
    void readOnlyTokenRunsOnlyWhatReadsAndCannotReachTheOthersTasks() throws IOException {
        String script = "{\"sql\":\"q\",\"streaming\":true}";
        String others = execute(script);
        String own = "/api/tasks/"
                + send("POST /api/execute", "localhost", script, READ_TOKEN)
                        .split("\r\n\r\n", 2)[1]
                        .replace("\"", "");

        assertThat(finished(others).path("progress").asText()).contains("also writing");
        await().untilAsserted(() ->
                assertThat(send("GET " + own, "localhost", "", READ_TOKEN)).contains("only reading"));
        for (String request : List.of("GET " + others, "GET " + others + "/csv", "DELETE " + others)) {
            assertThat(send(request, "localhost", "", READ_TOKEN)).startsWith("HTTP/1.1 404");
        }
    }

    @Test
    void badRequestsAreRefusedWithTheirCause() throws IOException {
        assertThat(send("POST /api/stop", "localhost", "{}", READ_TOKEN)).contains("read-only");
        assertThat(send("POST /api/submit", "localhost", "{}", READ_TOKEN)).contains("read-only");
        assertThat(ask("POST /api/execute", "{")).contains("not JSON");
        assertThat(ask("POST /api/execute", "")).contains("no statement");
        assertThat(send("POST /api/execute", "localhost", " ".repeat((1 << 20) + 1), TOKEN))
                .startsWith("HTTP/1.1 413");
    }

    @Test
    void updatingResultIsShownAsItStandsWithExactNumbersAndNoFormula() throws IOException {
        String task = execute("{\"sql\":\"q\",\"streaming\":true}");

        assertThat(finished(task).path("rows")).hasToString("[[\"=1+1\",\"9223372036854775807\"],[\"a\",\"2\"]]");
        assertThat(ask("GET " + task + "/csv", "")).isEqualTo("\uFEFF'=name,n\n'=1+1,9223372036854775807\na,2\n");
    }

    @ParameterizedTest
    @CsvSource({"1,10000", "999999,4"})
    void endlessResultStopsAtTheLimitAndSaysSo(int width, int rows) throws IOException {
        JsonNode task = finished(execute("{\"sql\":\"" + width + "\"}"));

        assertThat(task.path("rows").size()).isEqualTo(rows);
        assertThat(task.path("cut").asBoolean()).isTrue();
    }
}
