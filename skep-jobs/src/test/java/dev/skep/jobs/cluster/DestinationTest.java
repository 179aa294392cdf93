package dev.skep.jobs.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.skep.core.SkepException;
import dev.skep.jobs.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DestinationTest {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String address = "http://127.0.0.1:" + server.getAddress().getPort();
    private final Clusters clusters = new Clusters(new StartedServices(Optional.empty()), new Configuration());
    private final Destination destination = new Destination(clusters, Target.parse(address));

    DestinationTest() throws IOException {}

    @AfterEach
    void close() {
        clusters.close();
        server.stop(0);
    }

    /** Answers as an idle session cluster does. */
    private void startFlink(String version) {
        answer("/v1/overview", """
                {"taskmanagers":0,"slots-total":0,"slots-available":0,"jobs-running":0,"jobs-finished":0,
                 "jobs-cancelled":0,"jobs-failed":0,"flink-version":"%s","flink-commit":"0"}""".formatted(version));
        server.start();
    }

    private void answer(String path, String json) {
        server.createContext(path, exchange -> {
            try (exchange) {
                byte[] body = json.getBytes(StandardCharsets.UTF_8);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.20.3", "2.1.1", "2.3.0"})
    void noJobGoesToAClusterOfAnotherFlink(String version) {
        startFlink(version);

        assertThatThrownBy(destination::clientOptions)
                .isInstanceOf(SkepException.class)
                .hasMessageContaining(
                        "the cluster at %s is Flink %s, and Skep is built for Flink 2.2", address, version);
        assertThat(clusters.at(destination.target()).version())
                .as("the doctor can still ask")
                .isEqualTo(version);
    }

    @Test
    void anotherPatchReleaseTakesJobs() {
        startFlink("2.2.7");

        assertThat(destination.clientOptions().get(RestOptions.PORT))
                .isEqualTo(server.getAddress().getPort());
    }
}
