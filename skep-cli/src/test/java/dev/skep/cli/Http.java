package dev.skep.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Asks one server, with a token unless that is empty. */
record Http(HttpClient client, String address, String token) {
    record Reply(int status, String text) {
        JsonNode json() {
            try {
                return new ObjectMapper().readTree(text);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Http(String address, String token) {
        this(HttpClient.newHttpClient(), address, token);
    }

    Http with(String otherToken) {
        return new Http(client, address, otherToken);
    }

    Reply get(String path) {
        return send("GET", path, "");
    }

    /** @param headers names and values in turn */
    Reply send(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + path))
                .version(HttpClient.Version.HTTP_1_1)
                .timeout(Invocation.PATIENCE)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        if (headers.length > 0) {
            request.headers(headers);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(reply -> new Reply(reply.statusCode(), reply.body()))
                .join();
    }
}
