package dev.skep.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.config.CharCodingConfig;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.PathEntity;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.net.URIBuilder;
import org.jspecify.annotations.Nullable;

/** Doris's HTTP interface. Every call may be repeated, so it is, on the next node, until Doris has given a verdict. */
final class DorisClient implements Closeable {
    /** A verdict that another try would not change. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1L;

        Refusal(String message) {
            super(message);
        }

        /** Where storage and compute are apart, a table that merges on write has no two phases. */
        boolean isOfTwoPhases() {
            return String.valueOf(getMessage()).contains("2pc is unsupported");
        }

        /** Only a table that merges on write, and not each of those, takes partial updates. */
        boolean isOfPartialUpdates() {
            return String.valueOf(getMessage()).matches("(?is).*partial update.*");
        }

        /** The load lacks a column that the table needs. */
        boolean isOfMissingColumns() {
            return String.valueOf(getMessage()).matches("(?is).*(specify the sequence column|has no default value).*");
        }

        /** The load lacks this column, which is NOT NULL. */
        boolean asksFor(String column) {
            return String.valueOf(getMessage())
                    .matches("(?isU).*has no default value.*[:= ]" + Pattern.quote(column) + "\\s*");
        }
    }

    /** Only a table with a unique key takes deletes. */
    record Schema(List<String> columns, List<String> key, boolean hasUniqueKey) {}

    /** What has become of a transaction. */
    enum Fate {
        COMMITTED,
        ABORTED,
        /** Doris forgets how one ended after 12 hours, or sooner on a busy database. */
        FORGOTTEN
    }

    private record Reply(int status, @Nullable Header location, String body) {}

    @FunctionalInterface
    private interface Verdict<T> {
        T of(JsonNode reply) throws IOException;
    }

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern TRANSACTION = Pattern.compile("relate to txn \\[(\\d+)]");
    private static final Pattern COMMITTED = Pattern.compile("(?i)is already (committed|visible)");
    private static final Pattern ABORTED = Pattern.compile("(?i)is already aborted");
    private static final Pattern FORGOTTEN = Pattern.compile("(?i)transaction \\[\\d+] not found");
    private static final int MAX_REDIRECTS = 3;
    private static final int FIRST_PAUSE_MILLIS = 500;

    /** Longer than Doris's own limit for a load, which is ten minutes. */
    private static final int REPLY_MINUTES = 11;

    private final DorisDestination destination;
    private final CloseableHttpClient http;
    private int turn = ThreadLocalRandom.current().nextInt(1024);

    DorisClient(DorisDestination destination) {
        this.destination = destination;
        this.http = HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .charCodingConfig(CharCodingConfig.custom()
                                        .setCharset(UTF_8)
                                        .build())
                                .build())
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(
                                        destination
                                                .options()
                                                .get(DorisOptions.CONNECT_TIMEOUT)
                                                .toMillis(),
                                        TimeUnit.MILLISECONDS)
                                .setSocketTimeout(REPLY_MINUTES, TimeUnit.MINUTES)
                                .build())
                        .build())
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setExpectContinueEnabled(true)
                        .setProtocolUpgradeEnabled(false)
                        .build())
                .setConnectionReuseStrategy((request, response, context) -> false)
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .build();
    }

    Schema schema() throws IOException {
        return call(
                "look up",
                destination.frontends(),
                List.of(destination.table(), "_schema"),
                ClassicRequestBuilder::get,
                reply -> {
                    JsonNode data = reply.path("data");
                    if (!data.path("properties").isArray()) {
                        throw new Refusal(data.isTextual() ? data.asText() : reply.toString());
                    }
                    return new Schema(
                            data.path("properties")
                                    .valueStream()
                                    .map(column -> column.path("name").asText())
                                    .toList(),
                            data.path("properties")
                                    .valueStream()
                                    .filter(column -> column.path("aggregation_type")
                                            .asText()
                                            .isEmpty())
                                    .map(column -> column.path("name").asText())
                                    .toList(),
                            data.path("keysType").asText().equals("UNIQUE_KEYS"));
                });
    }

    /** Returns the transaction, if it waits to be committed. All tries have one label, which Doris takes only once. */
    OptionalLong load(UUID id, Path rows, Map<String, String> headers, boolean twoPhases) throws IOException {
        String label = destination.options().get(DorisOptions.LABEL_PREFIX) + "_" + id;
        Function<URI, ClassicRequestBuilder> request = uri -> {
            ClassicRequestBuilder put =
                    ClassicRequestBuilder.put(uri).setEntity(new PathEntity(rows, ContentType.APPLICATION_JSON));
            headers.forEach(put::setHeader);
            return put.setHeader("label", label).setHeader("two_phase_commit", String.valueOf(twoPhases));
        };
        return call(
                "load into", destination.loaders(), List.of(destination.table(), "_stream_load"), request, reply -> {
                    String status = reply.path("Status").asText();
                    String message = reply.path("Message").asText(reply.toString());
                    String earlier = reply.path("ExistingJobStatus").asText();
                    Matcher transaction = TRANSACTION.matcher(message);
                    if (status.equals("Success") && twoPhases) {
                        return OptionalLong.of(reply.path("TxnId").asLong());
                    }
                    if (earlier.equals("PRECOMMITTED") && transaction.find()) {
                        return OptionalLong.of(Long.parseLong(transaction.group(1)));
                    }
                    // After a timeout in publishing, the rows are committed, and appear later.
                    if (status.equals("Success") || status.equals("Publish Timeout") || earlier.equals("FINISHED")) {
                        return OptionalLong.empty();
                    }
                    Refusal refusal = new Refusal(message);
                    if (refusal.isOfTwoPhases() || refusal.isOfPartialUpdates() || refusal.isOfMissingColumns()) {
                        throw refusal;
                    }
                    throw reply.has("ErrorURL")
                            ? new Refusal(message + " The rows are listed at "
                                    + reply.path("ErrorURL").asText())
                            : new IOException(message);
                });
    }

    Fate commit(long transaction) throws IOException {
        return call(
                "commit transaction " + transaction + " of",
                destination.loaders(),
                List.of("_stream_load_2pc"),
                uri -> ClassicRequestBuilder.put(uri)
                        .setHeader("txn_id", String.valueOf(transaction))
                        .setHeader("txn_operation", "commit"),
                reply -> {
                    String message = reply.path("msg").asText(reply.toString());
                    if (reply.path("status").asText().equals("Success")
                            || COMMITTED.matcher(message).find()) {
                        return Fate.COMMITTED;
                    }
                    if (ABORTED.matcher(message).find()) {
                        return Fate.ABORTED;
                    }
                    if (FORGOTTEN.matcher(message).find()) {
                        return Fate.FORGOTTEN;
                    }
                    throw new IOException(message);
                });
    }

    private <T> T call(
            String purpose,
            List<URI> nodes,
            List<String> path,
            Function<URI, ClassicRequestBuilder> request,
            Verdict<T> verdict)
            throws IOException {
        int retries = Math.max(destination.options().get(DorisOptions.RETRIES), nodes.size() - 1);
        for (int attempt = 0; ; attempt++) {
            HttpHost node = HttpHost.create(nodes.get(Math.floorMod(turn, nodes.size())));
            try {
                return verdict.of(send(
                        new URIBuilder()
                                .setHttpHost(node)
                                .setPathSegments("api", destination.database())
                                .appendPathSegments(path),
                        request));
            } catch (IOException | URISyntaxException e) {
                if (e instanceof Refusal || attempt == retries) {
                    String message = "cannot %s %s at %s: %s"
                            .formatted(purpose, destination, node.toHostString(), e.getMessage());
                    throw e instanceof Refusal ? new Refusal(message) : new IOException(message);
                }
                turn++;
                pause(attempt);
            }
        }
    }

    private static void pause(int attempt) throws InterruptedIOException {
        try {
            Thread.sleep((long) FIRST_PAUSE_MILLIS << Math.min(attempt, 5));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for Doris");
        }
    }

    /** A frontend sends a request on to a backend, which wants the same login. The address holds it too, which HTTP forbids. */
    private JsonNode send(URIBuilder first, Function<URI, ClassicRequestBuilder> request)
            throws IOException, URISyntaxException {
        URI address = first.build();
        for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
            Reply reply = exchange(request.apply(address));
            if (reply.status() == HttpStatus.SC_UNAUTHORIZED || reply.status() == HttpStatus.SC_FORBIDDEN) {
                throw new Refusal("the user name or the password is wrong, or the user lacks a privilege");
            }
            if (reply.status() == HttpStatus.SC_OK) {
                return JSON.readTree(reply.body());
            }
            if (reply.status() != HttpStatus.SC_TEMPORARY_REDIRECT || reply.location() == null) {
                throw new IOException("HTTP status " + reply.status() + " from " + address.getAuthority());
            }
            address = new URIBuilder(reply.location().getValue().replaceFirst("//[^/]*@", "//")).build();
        }
        throw new Refusal("more than " + MAX_REDIRECTS + " redirects");
    }

    private Reply exchange(ClassicRequestBuilder request) throws IOException {
        String login = destination.options().get(DorisOptions.USER) + ":"
                + destination.options().get(DorisOptions.PASSWORD);
        return http.execute(
                request.setHeader(
                                HttpHeaders.AUTHORIZATION,
                                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                        .build(),
                response -> new Reply(
                        response.getCode(),
                        response.getFirstHeader(HttpHeaders.LOCATION),
                        response.getEntity() == null ? "" : EntityUtils.toString(response.getEntity(), UTF_8)));
    }

    @Override
    public void close() throws IOException {
        http.close();
    }
}
