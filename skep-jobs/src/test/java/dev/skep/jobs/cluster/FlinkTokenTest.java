package dev.skep.jobs.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.FlinkToken;
import dev.skep.jobs.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkTokenTest {
    private final Listener own = new Listener();
    private final Listener other = new Listener();
    private final FlinkToken token;
    private final Clusters clusters;

    /** Answers as an idle Flink does, and notes each request's Authorization. */
    private static final class Listener {
        final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        final int port = server.getAddress().getPort();
        final List<String> seen = new CopyOnWriteArrayList<>();

        Listener() throws IOException {
            server.createContext("/v1/overview", exchange -> {
                seen.add(Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), "none"));
                byte[] reply = """
                        {"taskmanagers":0,"slots-total":0,"slots-available":0,"jobs-running":0,"jobs-finished":0,
                         "jobs-cancelled":0,"jobs-failed":0,"flink-version":"2.2.0","flink-commit":"0"}""".getBytes(UTF_8);
                exchange.sendResponseHeaders(200, reply.length);
                exchange.getResponseBody().write(reply);
                exchange.close();
            });
            server.start();
        }
    }

    FlinkTokenTest(@TempDir Path directory) throws IOException {
        token = new FlinkToken(directory);
        // Even options that name the token's directory must not take it elsewhere.
        Configuration settings = new Configuration();
        token.addTo(settings);
        clusters = new Clusters(
                new StartedServices(Optional.of(new EmbeddedFlink(URI.create("http://127.0.0.1:" + own.port), token))),
                settings);
    }

    @AfterEach
    void close() {
        clusters.close();
        own.server.stop(0);
        other.server.stop(0);
    }

    @Test
    void goesToTheHomesFlinkAloneAndIsInNoOption() throws IOException {
        token.create(own.port);
        String header = token.authorization(own.port).orElseThrow();

        for (String target : List.of("local", "localhost:" + own.port, "127.0.0.1:" + other.port)) {
            Cluster cluster = clusters.at(Target.parse(target));
            assertThat(cluster.version()).isEqualTo("2.2.0");
            assertThat(cluster.clientOptions().toMap().toString()).doesNotContain(header.substring(7));
        }

        assertThat(own.seen).containsOnly(header);
        assertThat(other.seen).containsOnly("none");
    }

    @Test
    void clientOutlivesAnEarlierReleasesFlinkAndEachRestart() throws IOException {
        Cluster cluster = clusters.at(Target.LOCAL);

        assertThat(cluster.isPrivate()).isFalse();
        cluster.probe();
        token.create(own.port);
        cluster.probe();
        token.create(own.port);
        cluster.probe();

        assertThat(cluster.isPrivate()).isTrue();
        assertThat(own.seen)
                .doesNotHaveDuplicates()
                .startsWith("none")
                .endsWith(token.authorization(own.port).orElseThrow());
    }
}
