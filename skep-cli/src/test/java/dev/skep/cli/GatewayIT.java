package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SQL Gateway's protocol, as a program speaks it. After each test, its session must still answer. */
class GatewayIT extends WithHome {
    private Http gateway;
    private String session;

    @BeforeEach
    void open() throws IOException {
        gateway = new Http("http://" + addressOf("gateway"), token("token"));
        session = open(gateway, Map.of("execution.runtime-mode", "batch", "table.local-time-zone", "Asia/Shanghai"));
    }

    @AfterEach
    void sessionIsUnharmed() {
        assertThat(rowsOf("SHOW CURRENT DATABASE")).containsExactly("[\"default\"]");
        assertThat(gateway.send("DELETE", session, "").json().path("status").asText())
                .isEqualTo("CLOSED");
        refused(gateway.send("POST", session + "/heartbeat", ""), 404, "no such session");
    }

    private static String json(Map<String, ?> fields) {
        return new ObjectMapper().valueToTree(fields).toString();
    }

    private static JsonNode granted(Http.Reply reply) {
        assertThat(reply.status()).as(reply::text).isEqualTo(200);
        return reply.json();
    }

    private static void refused(Http.Reply reply, int status, String why) {
        assertThat(reply.json().at("/errors/0").asText()).contains(why).doesNotContain("\tat ");
        assertThat(reply.status()).isEqualTo(status);
    }

    private static String open(Http client, Map<String, String> properties) {
        return "/v3/sessions/"
                + granted(client.send("POST", "/v3/sessions", json(Map.of("properties", properties))))
                        .path("sessionHandle")
                        .asText();
    }

    private static String submit(Http client, String session, Map<String, ?> request) {
        return session + "/operations/"
                + granted(client.send("POST", session + "/statements", json(request)))
                        .path("operationHandle")
                        .asText();
    }

    private String submit(String statement) {
        return submit(gateway, session, Map.of("statement", statement));
    }

    private static Http.Reply firstPage(Http client, String operation) {
        return await().atMost(Invocation.PATIENCE)
                .until(
                        () -> client.get(operation + "/result/0"),
                        reply -> !reply.text().contains("NOT_READY"));
    }

    private List<String> rowsOf(String statement) {
        return rowsFrom(submit(statement) + "/result/0");
    }

    private List<String> rowsFrom(String first) {
        List<String> rows = new ArrayList<>();
        for (String next = first; !next.isEmpty(); ) {
            JsonNode page = granted(gateway.get(next));
            page.at("/results/data").forEach(row -> rows.add(row.path("fields").toString()));
            next = page.path("nextResultUri").asText();
        }
        return rows;
    }

    @Test
    void largeResultComesWholeAndAPageCanBeHadTwiceButNotPassedOver() {
        rowsOf("""
               CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000',
                 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '12000', 'number-of-rows' = '12000')""");
        String query = submit("SELECT n, REPEAT('x', 500) FROM numbers");

        Http.Reply first = firstPage(gateway, query);

        refused(gateway.get(query + "/result/2"), 400, "The next is 1.");
        assertThat(gateway.get(query + "/result/0")).isEqualTo(first);
        assertThat(rowsFrom(query + "/result/0").stream()
                        .map(row -> Integer.valueOf(row.replaceAll("\\D", "")))
                        .sorted())
                .isEqualTo(IntStream.rangeClosed(1, 12_000).boxed().toList());
    }

    @Test
    void valuesComeAsJsonOrAsText() {
        String values = """
                SELECT CAST(9223372036854775807 AS BIGINT), CAST(1.25 AS DECIMAL(5, 2)), CAST(NULL AS INT), TRUE, x'00ff',
                  DATE '2024-05-20', TO_TIMESTAMP_LTZ(1500, 3), ARRAY[1, 2], MAP['a', 1]""";

        assertThat(rowsOf(values)).containsExactly("""
                [9223372036854775807,1.25,null,true,"AP8=","2024-05-20","1970-01-01T08:00:01.5Z",[1,2],{"a":1}]""");
        assertThat(rowsFrom(submit(values) + "/result/0?rowFormat=PLAIN_TEXT")).containsExactly("""
                ["9223372036854775807","1.25",null,"true","00ff","2024-05-20","1970-01-01 08:00:01.5","[1,2]","{\\"a\\":1}"]""");

        String numberKeys = submit("SELECT MAP[1, 2]");
        refused(firstPage(gateway, numberKeys), 400, "ask for PLAIN_TEXT");
        assertThat(rowsFrom(numberKeys + "/result/0?rowFormat=PLAIN_TEXT")).containsExactly("[\"{\\\"1\\\":2}\"]");
    }

    @Test
    void cancelStopsAStreamingQueryWhoseSettingsHeldForItAlone() throws IOException {
        rowsOf("CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5')");
        String query = submit(
                gateway,
                session,
                Map.of(
                        "statement",
                        "SELECT * FROM ticks",
                        "executionConfig",
                        Map.of("execution.runtime-mode", "streaming")));
        String job = "/jobs/" + granted(firstPage(gateway, query)).path("jobID").asText() + "/status";
        assertThat(gateway.get(query + "/status").text()).contains("RUNNING");

        assertThat(gateway.send("POST", query + "/cancel", "").text()).contains("CANCELED");

        refused(gateway.get(query + "/result/1"), 400, "error[INTERRUPTED]");
        await().atMost(Invocation.PATIENCE).until(() -> flink().get(job).text().contains("CANCELED"));
        assertThat(granted(gateway.get(session))
                        .at("/properties/execution.runtime-mode")
                        .asText())
                .isEqualToIgnoringCase("batch");
    }

    @Test
    void completesTheNamesOfHivesTables() {
        sql("CREATE TABLE ${t} (n INT)");
        String text = "SELECT * FROM " + name.substring(0, name.length() - 1);

        JsonNode reply = granted(gateway.send(
                "GET",
                session + "/complete-statement",
                json(Map.of("statement", text + " WHERE n = 1", "position", text.length()))));

        assertThat(reply.path("candidates").valueStream().map(JsonNode::asText)).containsExactly(name);
    }

    @Test
    void clientThatClosesNoStatementNeverMeetsTheLimit() {
        String first = submit("SET 'pipeline.name' = 'first'");
        assertThat(rowsFrom(first + "/result/0")).containsExactly("[\"OK\"]");

        IntStream.range(0, 102).forEach(n -> rowsOf("SET 'pipeline.name' = 'later'"));

        refused(gateway.get(first + "/status"), 404, "no such statement");
    }

    @Test
    void wrongTokenAndOtherSitesGetNothing() {
        for (String token : List.of("", "wrong", gateway.token() + "x")) {
            Http stranger = gateway.with(token);
            refused(stranger.get("/info"), 401, "missing or wrong");
            refused(stranger.get("/nowhere"), 401, "missing or wrong");
            refused(stranger.send("POST", "/v1/sessions", "{}"), 401, "missing or wrong");
            refused(stranger.send("DELETE", session, ""), 401, "missing or wrong");
        }
        refused(gateway.send("DELETE", session, "", "Origin", "http://other.example"), 403, "other sites");
    }

    @Test
    void readOnlyTokenFindsNoWayToWriteOrToLoadCode() throws IOException {
        Http reader = gateway.with(token("read-token"));
        Map<String, String> jar =
                Map.of("pipeline.jars", directory.resolve("a.jar").toUri().toString());
        String create = "CREATE TABLE " + name + " (n INT)";
        String own = open(reader, Map.of());

        refused(reader.send("POST", "/v3/sessions", json(Map.of("properties", jar))), 400, "read-only");
        for (Map<String, ?> request : List.of(
                Map.of("statement", create),
                Map.of("statement", "ADD JAR 'a.jar'"),
                Map.of("statement", "SELECT 1", "executionConfig", jar))) {
            refused(firstPage(reader, submit(reader, own, request)), 400, "read-only");
        }
        refused(reader.send("POST", own + "/configure-session", json(Map.of("statement", create))), 400, "read-only");
        refused(
                reader.send("POST", session + "/statements", json(Map.of("statement", create))),
                404,
                "no such session");
        refused(reader.send("DELETE", session, ""), 404, "no such session");
        for (String path : List.of(
                own + "/scripts", own + "/materialized-tables/t/refresh", "/v3/workflow/embedded-scheduler/create")) {
            refused(reader.send("POST", path, json(Map.of("script", create))), 404, "no such route");
        }

        assertThat(sql("SHOW TABLES")).doesNotContain(name);
        granted(reader.send("DELETE", own, ""));
    }

    @Test
    void malformedAndOversizedRequestsAreRefusedWithTheirCause() {
        String statements = session + "/statements";
        Map.of(
                        "{", "not a JSON object",
                        "[]", "not a JSON object",
                        "null", "not a JSON object",
                        "--b\r\nContent-Disposition: form-data; name=\"f\"\r\n", "not a JSON object",
                        "{}", "has no statement",
                        "{\"statement\": {}}", "'statement' is malformed",
                        "{\"statement\": \"SELECT 1\", \"executionConfig\": {\"a\": null}}", "is null",
                        "{\"statement\": \"SELECT 1\", \"executionTimeout\": 5}", "executionTimeout")
                .forEach((body, why) -> refused(gateway.send("POST", statements, body), 400, why));
        refused(gateway.send("POST", statements, json(Map.of("statement", "x".repeat(4 << 20)))), 413, "4 MB");

        String operation = session + "/operations/" + UUID.randomUUID();
        refused(gateway.get("/v3/sessions/mine"), 400, "not a UUID");
        refused(gateway.get(operation + "/result/first"), 400, "not a number");
        refused(gateway.get(operation + "/result/0?rowFormat=xml"), 400, "JSON or PLAIN_TEXT");
        refused(gateway.get(operation + "/result/0"), 404, "no such statement");
        refused(
                gateway.send("GET", session + "/complete-statement", json(Map.of("statement", "a", "position", 2))),
                400,
                "outside the statement");
        refused(
                gateway.send("POST", "/v3/sessions", json(Map.of("properties", Map.of("parallelism.default", "all")))),
                400,
                "'all' is not a value of parallelism.default");
        refused(
                gateway.send("POST", session + "/configure-session", json(Map.of("statement", "SELECT 1"))),
                400,
                "a query cannot set up a session");
    }
}
