package dev.skep.jobs;

import java.net.URI;
import java.util.Optional;
import java.util.Set;

/** A home's Flink, while it runs. */
public record EmbeddedFlink(URI address, FlinkToken token) {
    /** The one address on which it listens. */
    public static final String HOST = "127.0.0.1";

    /** Whether the other address, which a user may have typed, is this Flink's. */
    public boolean isAt(URI other) {
        return address.getScheme().equals(other.getScheme())
                && address.getPort() == other.getPort()
                && Set.of(HOST, "localhost").contains(String.valueOf(other.getHost()));
    }

    /** The value of the header {@code Authorization}. Empty if an earlier release has started this Flink. */
    public Optional<String> authorization() {
        return token.authorization(address.getPort());
    }
}
