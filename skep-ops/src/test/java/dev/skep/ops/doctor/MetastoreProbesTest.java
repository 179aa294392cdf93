package dev.skep.ops.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** What the doctor says of an address at which something else than the expected metastore listens. */
class MetastoreProbesTest {
    private static final String TLS_ALERT = "\025\003\003\000\002\002\012";

    private static Finding ofServerThatReplies(String reply, boolean useTls) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            new Thread(() -> answerEach(server, reply)).start();
            HiveSettings site = HiveSettings.ofMetastore("thrift://localhost:" + server.getLocalPort())
                    .with("hive.metastore.use.SSL", String.valueOf(useTls));
            return MetastoreProbes.address(MetastoreProbes.eachAddress(site).get(0));
        }
    }

    private static void answerEach(ServerSocket server, String reply) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                client.getOutputStream().write(reply.getBytes(ISO_8859_1));
                client.shutdownOutput();
                client.getInputStream().readAllBytes();
            } catch (IOException closed) {
                // The client has gone, or the test has ended.
            }
        }
    }

    @Test
    void aServerThatDoesNotGreetAsAMetastoreIsAskedWhatItSpeaks() throws IOException {
        Finding finding = ofServerThatReplies(TLS_ALERT, false);

        assertThat(finding.check()).isEqualTo("tls");
        assertThat(finding.detail()).endsWith("speaks TLS");
    }

    @Test
    void aFailedTlsHandshakeIsAFindingOfItsOwnCheck() throws IOException {
        Finding finding = ofServerThatReplies(TLS_ALERT, true);

        assertThat(finding.check()).isEqualTo("tls");
        assertThat(finding.detail()).startsWith("cannot set up TLS");
        assertThat(finding.fix()).startsWith("Check hive.metastore.truststore.path");
    }
}
