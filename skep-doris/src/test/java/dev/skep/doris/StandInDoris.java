package dev.skep.doris;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Not Doris: a frontend and a backend whose replies follow its documentation and its source. Its one table, {@code shop.t},
 * has the columns id and 名, and takes no 名 longer than ten characters.
 */
final class StandInDoris implements AutoCloseable {
    /** What goes wrong with the next request that reaches the backend. */
    enum Mishap {
        NONE,
        LOSE_REPLY,
        UNAVAILABLE,
        TOO_MANY_TRANSACTIONS,
        PUBLISH_TIMEOUT,
        EXPIRE,
        STILL_RUNNING
    }

    private enum State {
        PRECOMMITTED,
        VISIBLE,
        ABORTED,
        FORGOTTEN
    }

    private static final class Transaction {
        final String label;
        final List<JsonNode> rows;
        State state = State.PRECOMMITTED;
        boolean partial;

        Transaction(String label, List<JsonNode> rows) {
            this.label = label;
            this.rows = rows;
        }
    }

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LOGIN = "Basic " + Base64.getEncoder().encodeToString("root:p@ß".getBytes(UTF_8));

    final Queue<Mishap> mishaps = new ConcurrentLinkedQueue<>();
    final List<Headers> loads = new CopyOnWriteArrayList<>();
    volatile boolean uniqueKey;
    volatile boolean mergesOnWrite = true;

    /** Whether storage and compute are apart. */
    volatile boolean decoupled;

    /** Whether 名 is the sequence column, so that a row with a lower one, or none, is passed over. */
    volatile boolean sequenced;

    volatile boolean keyHasBothColumns;

    /** Whether 名 is NOT NULL, and has no default. */
    volatile boolean nameIsRequired;

    private final HttpServer frontend = listen();
    private final HttpServer backend = listen();
    private final List<Transaction> transactions = new ArrayList<>();
    private final List<JsonNode> visible = new ArrayList<>();

    StandInDoris() throws IOException {
        frontend.createContext("/", this::front);
        backend.createContext("/", this::back);
        frontend.start();
        backend.start();
    }

    private static HttpServer listen() throws IOException {
        return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    }

    String address() {
        return "127.0.0.1:" + frontend.getAddress().getPort();
    }

    synchronized List<String> rows() {
        return visible.stream()
                .map(row -> row.path("id").asText() + " " + row.path("名").asText())
                .toList();
    }

    private void front(HttpExchange exchange) throws IOException {
        exchange.getRequestBody().readAllBytes();
        String path = exchange.getRequestURI().getPath();
        if (!LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            reply(
                    exchange,
                    200,
                    Map.of("msg", "Unauthorized", "code", 401, "data", "Access denied for root@127.0.0.1"));
        } else if (path.equals("/api/shop/t/_schema")) {
            reply(
                    exchange,
                    200,
                    Map.of(
                            "msg",
                            "success",
                            "code",
                            0,
                            "data",
                            Map.of(
                                    "keysType",
                                    uniqueKey ? "UNIQUE_KEYS" : "DUP_KEYS",
                                    "properties",
                                    List.of(
                                            Map.of("name", "id", "aggregation_type", ""),
                                            Map.of(
                                                    "name",
                                                    "名",
                                                    "aggregation_type",
                                                    keyHasBothColumns ? "" : mergesOnWrite ? "NONE" : "REPLACE")))));
        } else if (path.endsWith("_schema")) {
            reply(
                    exchange,
                    200,
                    Map.of("msg", "Error", "code", 1, "data", "errCode = 7, detailMessage = unknown table"));
        } else if (path.endsWith("_stream_load")
                && !exchange.getRequestHeaders().containsKey("Expect")) {
            reply(exchange, 200, Map.of("status", "FAILED", "msg", "There is no 100-continue header"));
        } else {
            exchange.getResponseHeaders()
                    .add(
                            "Location",
                            "http://root:p%40@127.0.0.1:" + backend.getAddress().getPort() + path + "?");
            reply(exchange, 307, Map.of());
        }
    }

    private synchronized void back(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Headers headers = exchange.getRequestHeaders();
        Mishap mishap = Objects.requireNonNullElse(mishaps.poll(), Mishap.NONE);
        if (mishap == Mishap.UNAVAILABLE || !LOGIN.equals(headers.getFirst("Authorization"))) {
            reply(exchange, mishap == Mishap.UNAVAILABLE ? 503 : 401, Map.of());
            return;
        }
        Map<String, Object> answer = exchange.getRequestURI().getPath().endsWith("_2pc")
                ? commit(Integer.parseInt(headers.getFirst("txn_id")), mishap)
                : load(headers, body, mishap);
        if (mishap == Mishap.LOSE_REPLY) {
            exchange.close();
        } else {
            reply(exchange, 200, answer);
        }
    }

    private Map<String, Object> load(Headers headers, String body, Mishap mishap) throws IOException {
        String label = headers.getFirst("label");
        for (int id = 0; id < transactions.size(); id++) {
            Transaction old = transactions.get(id);
            if (old.label.equals(label) && old.state != State.ABORTED && old.state != State.FORGOTTEN) {
                return Map.of(
                        "TxnId",
                        -1,
                        "Status",
                        "Label Already Exists",
                        "ExistingJobStatus",
                        mishap == Mishap.STILL_RUNNING
                                ? "RUNNING"
                                : old.state == State.VISIBLE ? "FINISHED" : "PRECOMMITTED",
                        "Message",
                        "errCode = 2, detailMessage = Label [%s] has already been used, relate to txn [%d]"
                                .formatted(label, id));
            }
        }
        if (mishap == Mishap.TOO_MANY_TRANSACTIONS) {
            return Map.of(
                    "Status",
                    "Fail",
                    "Message",
                    "errCode = 2, detailMessage = current running txns on db 1 is 100, larger than limit 100");
        }
        boolean partial = Boolean.parseBoolean(headers.getFirst("partial_columns"));
        boolean hasName = utf8(headers.getFirst("columns")).contains("名");
        String refusal = null;
        if (partial && !(uniqueKey && mergesOnWrite)) {
            refusal =
                    "[ANALYSIS_ERROR]errCode = 2, detailMessage = Only unique key merge on write support partial update";
        } else if (sequenced && !partial && !hasName) {
            refusal =
                    "[ANALYSIS_ERROR]errCode = 2, detailMessage = Table t has sequence column, need to specify the sequence column";
        } else if (nameIsRequired && !partial && !hasName) {
            refusal = "[ANALYSIS_ERROR]errCode = 2, detailMessage = Column has no default value. column: 名";
        } else if (decoupled
                && uniqueKey
                && mergesOnWrite
                && Boolean.parseBoolean(headers.getFirst("two_phase_commit"))) {
            refusal = "[NOT_IMPLEMENTED_ERROR]stream load 2pc is unsupported for mow table";
        }
        if (refusal != null) {
            return Map.of("Status", "Fail", "Message", refusal);
        }
        loads.add(headers);
        List<JsonNode> rows =
                JSON.readerFor(JsonNode.class).<JsonNode>readValues(body).readAll();
        if (rows.stream()
                .anyMatch(row ->
                        row.path("名").asText().length() > 10 || (nameIsRequired && hasName && !row.hasNonNull("名")))) {
            return Map.of(
                    "Status",
                    "Fail",
                    "Message",
                    "[DATA_QUALITY_ERROR]too many filtered rows",
                    "ErrorURL",
                    "http://127.0.0.1/api/_load_error_log");
        }
        Transaction transaction = new Transaction(label, rows);
        transaction.partial = partial && !hasName;
        transactions.add(transaction);
        if (!Boolean.parseBoolean(headers.getFirst("two_phase_commit"))) {
            publish(transaction);
        }
        return Map.of(
                "TxnId",
                transactions.size() - 1,
                "Status",
                mishap == Mishap.PUBLISH_TIMEOUT ? "Publish Timeout" : "Success",
                "Message",
                "OK");
    }

    private Map<String, Object> commit(int id, Mishap mishap) {
        Transaction transaction = transactions.get(id);
        if (mishap == Mishap.EXPIRE) {
            transaction.state = State.ABORTED;
        }
        if (transaction.state == State.FORGOTTEN) {
            return Map.of(
                    "status",
                    "ANALYSIS_ERROR",
                    "msg",
                    "errCode = 2, detailMessage = transaction [" + id + "] not found.");
        }
        if (transaction.state != State.PRECOMMITTED) {
            return Map.of(
                    "status",
                    "ANALYSIS_ERROR",
                    "msg",
                    "errCode = 2, detailMessage = transaction [%d] is already %s"
                            .formatted(
                                    id,
                                    transaction.state == State.VISIBLE
                                            ? "visible, not pre-committed."
                                            : "aborted. abort reason: timeout"));
        }
        publish(transaction);
        return Map.of("status", "Success", "msg", "transaction [" + id + "] commit successfully.");
    }

    private void publish(Transaction transaction) {
        transaction.state = State.VISIBLE;
        for (JsonNode row : transaction.rows) {
            if (sequenced
                    && !transaction.partial
                    && visible.stream()
                            .anyMatch(old -> old.path("id").equals(row.path("id"))
                                    && old.path("名")
                                                    .asText("")
                                                    .compareTo(row.path("名").asText(""))
                                            > 0)) {
                continue;
            }
            visible.removeIf(old -> uniqueKey && old.path("id").equals(row.path("id")));
            if (row.path("__DORIS_DELETE_SIGN__").asInt() == 0) {
                visible.add(row);
            }
        }
    }

    /** As after 12 hours. */
    synchronized void forgetTransactions() {
        transactions.forEach(transaction -> transaction.state = State.FORGOTTEN);
    }

    String lastHeader(String name) {
        return utf8(loads.get(loads.size() - 1).getFirst(name));
    }

    /** The JDK's server reads a header's bytes as Latin-1. */
    private static String utf8(String header) {
        return new String(header.getBytes(ISO_8859_1), UTF_8);
    }

    private static void reply(HttpExchange exchange, int status, Map<String, Object> body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(JSON.writeValueAsBytes(body));
        }
    }

    @Override
    public void close() {
        frontend.stop(0);
        backend.stop(0);
    }
}
