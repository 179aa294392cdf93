package dev.skep.pack.deploy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes requests on to a Flink, but holds the first submission of a job back until it is told to deliver it. */
final class SlowRoute implements AutoCloseable {
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final CompletableFuture<HttpRequest> held = new CompletableFuture<>();
    private final String flink;
    private final HttpServer server;

    SlowRoute(String flink) throws IOException {
        this.flink = flink;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::pass);
        server.setExecutor(threads);
        server.start();
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void pass(HttpExchange exchange) throws IOException {
        String method = exchange.getRequestMethod();
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(flink + exchange.getRequestURI()))
                .method(
                        method,
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()));
        exchange.getRequestHeaders()
                .getOrDefault("Content-Type", List.of())
                .forEach(type -> builder.header("Content-Type", type));
        HttpRequest request = builder.build();
        if (method.equals("POST") && exchange.getRequestURI().getPath().endsWith("/jobs") && held.complete(request)) {
            return;
        }
        try (exchange) {
            HttpResponse<byte[]> reply = send(request);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(reply.statusCode(), reply.body().length);
            exchange.getResponseBody().write(reply.body());
        }
    }

    private HttpResponse<byte[]> send(HttpRequest request) {
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
                .join();
    }

    boolean holdsSubmission() {
        return held.isDone();
    }

    /** Returns the status of Flink's reply. */
    int deliver() {
        return send(held.join()).statusCode();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
