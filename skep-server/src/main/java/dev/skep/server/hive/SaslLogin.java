package dev.skep.server.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.security.Credentials;
import dev.skep.server.security.Permission;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.thrift.transport.sasl.NegotiationStatus;

/**
 * A client that has given a right token by SASL's PLAIN, and waits for the answer. Thrift's own transport is not used:
 * it allocates up to 100 MB for a client that has shown no token, and cannot answer one that speaks another protocol.
 */
record SaslLogin(ClientLine line, Permission permission) {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    private static final int MOST_BYTES = 16 << 10;
    private static final int TLS_HANDSHAKE = 0x16;
    private static final int THRIFT_MESSAGE = 0x80;
    private static final String HOW = "Connect in binary mode, with any user name, and a token as the password."
            + " For PyHive, that is auth='CUSTOM'.";

    /** Empty once the client has been told why it is refused. */
    static Optional<SaslLogin> of(Socket socket, Optional<SSLContext> tls, Credentials credentials) throws IOException {
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        ClientLine line = ClientLine.of(socket, socket.getInputStream());
        line.setTimeout(TIMEOUT);
        try {
            if (tls.isPresent()) {
                line = secured(line, tls.get());
            }
            return line.peek() == NegotiationStatus.START.getValue()
                    ? Optional.of(new SaslLogin(line, authenticate(line, credentials)))
                    : refuseOtherProtocol(line);
        } catch (SocketTimeoutException e) {
            refuse(line, invalid("the client has not logged in within " + TIMEOUT.toSeconds() + " s"));
        } catch (SkepException e) {
            refuse(line, e);
        }
        return Optional.empty();
    }

    private static ClientLine secured(ClientLine plain, SSLContext tls) throws IOException {
        // Read past the buffer, so that TLS gets all the rest.
        if (plain.socket().getInputStream().read() != TLS_HANDSHAKE) {
            throw new SkepException(ErrorCode.INVALID_REQUEST, "the server takes only connections with TLS")
                    .withAdvice("Add ;ssl=true to the JDBC address.");
        }
        Socket socket = tls.getSocketFactory()
                .createSocket(plain.socket(), new ByteArrayInputStream(new byte[] {TLS_HANDSHAKE}), true);
        return ClientLine.of(socket, socket.getInputStream());
    }

    private static Permission authenticate(ClientLine line, Credentials credentials) throws IOException {
        if (!receive(line).equals("PLAIN")) {
            throw new SkepException(ErrorCode.ACCESS_DENIED, "the server takes neither Kerberos nor delegation tokens")
                    .withAdvice(HOW);
        }
        // Whom to act as, the user and the password.
        String[] fields = receive(line).split("\0", -1);
        if (fields.length != 3) {
            throw invalid("the login is not that of SASL's PLAIN");
        }
        return credentials
                .permissionOf(fields[2])
                .orElseThrow(
                        () -> new SkepException(ErrorCode.ACCESS_DENIED, "the password is not a token of this server")
                                .withAdvice("Give the console's token, or the one that can only read."));
    }

    private static String receive(ClientLine line) throws IOException {
        line.in().skipNBytes(1);
        int length = line.in().readInt();
        if (length < 0 || length > MOST_BYTES) {
            throw new SkepException(ErrorCode.LIMIT_EXCEEDED, "a login can have at most " + MOST_BYTES + " bytes");
        }
        byte[] payload = new byte[length];
        line.in().readFully(payload);
        return new String(payload, UTF_8);
    }

    /** Answers in the protocol that the client seems to speak, so that its user gets to see the reason. */
    private static Optional<SaslLogin> refuseOtherProtocol(ClientLine line) throws IOException {
        int first = line.peek();
        if (first == THRIFT_MESSAGE) {
            byte[] start = line.in().readNBytes(Math.min(line.in().available(), ThriftMessages.HEADER_BYTES));
            line.out().write(ThriftMessages.refusal(start, invalid("the server does not take NOSASL")));
        } else if (first == 'G' || first == 'P') {
            byte[] body = (invalid("this port speaks HiveServer2's binary protocol, not HTTP")
                                    .getMessage() + "\n")
                    .getBytes(UTF_8);
            line.out()
                    .writeBytes("HTTP/1.1 400 Use HiveServer2's binary mode\r\nContent-Type: text/plain\r\n"
                            + "Connection: close\r\nContent-Length: " + body.length + "\r\n\r\n");
            line.out().write(body);
        } else {
            throw invalid(
                    first == TLS_HANDSHAKE
                            ? "the server was started without TLS"
                            : "the client does not speak HiveServer2's protocol");
        }
        line.hangUp();
        return Optional.empty();
    }

    private static SkepException invalid(String summary) {
        return new SkepException(ErrorCode.INVALID_REQUEST, summary).withAdvice(HOW);
    }

    void accept() throws IOException {
        send(line, NegotiationStatus.COMPLETE, "");
    }

    void refuse(SkepException reason) throws IOException {
        refuse(line, reason);
    }

    private static void refuse(ClientLine line, SkepException reason) throws IOException {
        send(line, NegotiationStatus.BAD, reason.getMessage());
        line.hangUp();
    }

    private static void send(ClientLine line, NegotiationStatus status, String text) throws IOException {
        byte[] payload = text.getBytes(UTF_8);
        line.out().writeByte(status.getValue());
        line.out().writeInt(payload.length);
        line.out().write(payload);
        line.out().flush();
    }
}
