package dev.skep.ingest.kafka;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.math.NumberUtils;

/** The home's own Kafka broker, which a stored table may name by its address. */
public final class EmbeddedBroker {
    private static final String LOOPBACK = "127.0.0.1:";

    private final Supplier<Optional<String>> addressIfRunning;
    private final Supplier<String> start;

    /** @param start starts the broker if need be, and gives its address */
    public EmbeddedBroker(Supplier<Optional<String>> addressIfRunning, Supplier<String> start) {
        this.addressIfRunning = addressIfRunning;
        this.start = start;
    }

    /** Returns whether the address is the broker's, and if so keeps it running. */
    public boolean startIfAt(String bootstrapServers) {
        String address = bootstrapServers.strip().replace("localhost:", LOOPBACK);
        int port = address.startsWith(LOOPBACK) ? NumberUtils.toInt(address.substring(LOOPBACK.length())) : 0;
        if (port <= 0 || port > 0xFFFF) {
            return false;
        }
        boolean candidate = !isListening(port) || addressIfRunning.get().equals(Optional.of(address));
        return candidate && start.get().equals(address);
    }

    private static boolean isListening(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (IOException refused) {
            return false;
        }
    }
}
