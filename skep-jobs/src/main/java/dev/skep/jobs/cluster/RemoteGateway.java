package dev.skep.jobs.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.jobs.Target;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Asks a SQL Gateway which cluster it serves. The command plans its jobs itself, as it must to resume them. */
final class RemoteGateway {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final HttpClient http = HttpClient.newBuilder()
            .connectTimeout(TIMEOUT)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private final URI address;

    private RemoteGateway(URI address) {
        this.address = address;
    }

    /** Empty if what answers there is no gateway. */
    static Optional<Target> behind(URI address) {
        try {
            return new RemoteGateway(address).cluster();
        } catch (IOException | IllegalArgumentException noGateway) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
    }

    private Optional<Target> cluster() throws IOException, InterruptedException {
        if (!ask("GET", "info").has("productName")) {
            return Optional.empty();
        }
        String session = "sessions/"
                + UUID.fromString(ask("POST", "sessions").path("sessionHandle").asText());
        JsonNode options = ask("GET", session).path("properties");
        var unused = ask("DELETE", session);
        Target kind = new Target(options.path("execution.target").asText("remote"));
        if (kind.isManaged() && !kind.isApplication()) {
            return Optional.of(kind.with(
                    options.path(ClusterManager.of(kind).sessionOption()).asText()));
        }
        String host = options.path("rest.address")
                .asText(options.path("jobmanager.rpc.address").asText("localhost"));
        return Optional.of(Target.parse("%s://%s:%d"
                .formatted(
                        options.path("security.ssl.rest.enabled").asBoolean() ? "https" : "http",
                        Set.of("localhost", "0.0.0.0", "127.0.0.1").contains(host) ? address.getHost() : host,
                        options.path("rest.port").asInt(8081))));
    }

    private JsonNode ask(String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(address.toString().replaceFirst("/*$", "/v1/") + path))
                .timeout(TIMEOUT)
                .method(
                        method,
                        method.equals("POST")
                                ? HttpRequest.BodyPublishers.ofString("{}")
                                : HttpRequest.BodyPublishers.noBody())
                .build();
        return new JsonMapper()
                .readTree(
                        http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
