package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.server.ClientEndpoint;
import dev.skep.server.security.Credentials;
import dev.skep.server.security.ListenAddress;
import dev.skep.server.session.ServerLimits;
import dev.skep.server.session.SessionRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for Hive's clients, and gives each connection a thread. */
public final class HiveEndpoint implements ClientEndpoint {
    private static final Logger LOG = LoggerFactory.getLogger(HiveEndpoint.class);

    /** Beyond this, the one that has waited longest gives way, so silent connections shut nobody out. */
    private static final int MOST_LOGINS = 256;

    /** Beyond the limit of sessions, whose refusal says more than that of a connection. */
    private static final int SPARE_CONNECTIONS = 16;

    private static final Duration ACCEPT_PAUSE = Duration.ofMillis(200);

    private final ListenAddress address;
    private final Credentials credentials;
    private final ServerLimits limits;
    private final HiveHandles handles;
    private final ServerSocket listener;
    private final Semaphore places;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Deque<Socket> loggingIn = new ConcurrentLinkedDeque<>();

    /** Fails if the address cannot be bound. */
    public HiveEndpoint(ListenAddress address, Credentials credentials, SessionRegistry sessions) {
        this.address = address;
        this.credentials = credentials;
        this.limits = sessions.limits();
        this.handles = new HiveHandles(sessions);
        this.places = new Semaphore(mostConnections());
        try {
            this.listener = new ServerSocket(address.port(), MOST_LOGINS, InetAddress.getByName(address.host()));
        } catch (IOException e) {
            throw address.cannotListen(e, "--sql-port");
        }
        SharedThreads.start("skep-hive-listener", this::accept);
    }

    private int mostConnections() {
        return Math.max(limits.sessions(), limits.sessions() + SPARE_CONNECTIONS);
    }

    @Override
    public String address() {
        return "jdbc:hive2://" + address.authority(listener.getLocalPort()) + "/default"
                + (address.tls().isPresent() ? ";ssl=true" : "");
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                sockets.add(socket);
                loggingIn.add(socket);
                if (loggingIn.size() > MOST_LOGINS) {
                    IOUtils.closeQuietly(loggingIn.poll());
                }
                SharedThreads.start("skep-hive-client", () -> serve(socket));
            } catch (IOException e) {
                if (!listener.isClosed()) {
                    LOG.warn("Cannot accept a connection", e);
                    Pause.of(ACCEPT_PAUSE);
                }
            }
        }
        sockets.forEach(IOUtils::closeQuietly);
    }

    private void serve(Socket socket) {
        // A client that sends a byte now and then would never meet the timeout of a read.
        SharedThreads.Timer deadline = SharedThreads.after(
                "skep-hive-login", SaslLogin.TIMEOUT.multipliedBy(2), () -> IOUtils.closeQuietly(socket));
        try (socket) {
            Optional<SaslLogin> login = SaslLogin.of(socket, address.tls(), credentials);
            if (login.isPresent()) {
                deadline.cancel();
                loggingIn.remove(socket);
                admit(login.get());
            }
        } catch (IOException e) {
            LOG.debug("The connection from {} has ended", socket.getRemoteSocketAddress(), e);
        } catch (RuntimeException e) {
            LOG.warn("The connection from {} has failed", socket.getRemoteSocketAddress(), e);
        } finally {
            deadline.cancel();
            loggingIn.remove(socket);
            sockets.remove(socket);
        }
    }

    private void admit(SaslLogin login) throws IOException {
        if (!places.tryAcquire()) {
            login.refuse(new SkepException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "the server has " + mostConnections() + " connections open, which is its limit")
                    .withAdvice("Close one, or start it with a higher --max-sessions."));
            return;
        }
        try (HiveService service =
                new HiveService(handles, login.permission(), new Waiting(login.line()::hasDropped))) {
            login.accept();
            new RequestLoop(login.line(), service, limits).run();
        } finally {
            places.release();
        }
    }

    /** Drops the connections, which ends their sessions. */
    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        sockets.forEach(IOUtils::closeQuietly);
    }
}
