package dev.skep.server.security;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Where one of the server's endpoints listens.
 *
 * @param port 0 for any that is free
 * @param tls empty for plain connections
 */
public record ListenAddress(String host, int port, Optional<SSLContext> tls) {
    /** Without TLS, on any free port of loopback. */
    public static final ListenAddress ANY_LOCAL = new ListenAddress("127.0.0.1", 0, Optional.empty());

    /** The host and the port that was bound, as a client on this machine writes them. */
    public String authority(int boundPort) {
        return (host.contains(":") ? "[" + host + "]" : host.equals("0.0.0.0") ? "127.0.0.1" : host) + ":" + boundPort;
    }

    /** The error for an address that cannot be bound. It names the option that chooses the port. */
    public SkepException cannotListen(Throwable cause, String option) {
        return new SkepException(
                        ErrorCode.SERVICE_FAILED,
                        cause,
                        "cannot listen on " + host + ":" + port,
                        ExceptionUtils.getRootCauseMessage(cause))
                .withAdvice("Give another " + option + " or --host.");
    }
}
