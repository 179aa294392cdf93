package dev.skep.server.session;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.server.security.Permission;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.HarmlessSettings;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sessions of all the server's clients. It holds them to the limits, and closes those that are idle. */
public final class SessionRegistry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionRegistry.class);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(1);

    private final Workspace workspace;
    private final SessionConfig defaults;
    private final ServerLimits limits;
    private final Semaphore places;
    private final Map<UUID, ClientSession> sessions = new ConcurrentHashMap<>();
    private final SharedThreads.Timer sweep;

    /** A registry whose sessions begin with those defaults. */
    public SessionRegistry(Workspace workspace, SessionConfig defaults, ServerLimits limits) {
        this.workspace = workspace;
        this.defaults = defaults;
        this.limits = limits;
        this.places = new Semaphore(limits.sessions());
        this.sweep = SharedThreads.every("skep-idle-sessions", SWEEP_INTERVAL, this::closeIdle);
    }

    public ServerLimits limits() {
        return limits;
    }

    /** Opens a session with the client's changes to the server's defaults. Hive is not asked before the first statement. */
    public ClientSession open(Permission permission, UnaryOperator<SessionConfig> changes) {
        SessionConfig config = changes.apply(defaults).withReadOnly(permission == Permission.READ);
        if (config.readOnly()) {
            requireHarmless(config.settings());
        }
        if (!places.tryAcquire()) {
            throw new SkepException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "the server has " + limits.sessions() + " sessions open, which is its limit")
                    .withAdvice("Close one, or start it with a higher --max-sessions.");
        }
        try {
            ClientSession session = new ClientSession(
                    new SqlSession(workspace, config, new ServerLog()), permission, limits, closed -> {
                        sessions.remove(closed.id());
                        places.release();
                    });
            sessions.put(session.id(), session);
            return session;
        } catch (RuntimeException e) {
            places.release();
            throw e;
        }
    }

    private void requireHarmless(Map<String, String> settings) {
        settings.forEach((key, value) -> {
            if (!value.equals(defaults.settings().get(key)) && !HarmlessSettings.allowOfHiveClient(key)) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_OPERATION, "this session is read-only, and cannot set " + key);
            }
        });
    }

    /** The session, if it is open and was opened with that permission. Counts as a use of it. */
    public ClientSession get(UUID id, Permission permission) {
        ClientSession session = Optional.ofNullable(sessions.get(id))
                .filter(found -> found.permission() == permission)
                .orElseThrow(() -> unknown("session"));
        session.touch();
        return session;
    }

    static SkepException unknown(String what) {
        return new SkepException(
                        ErrorCode.SESSION_NOT_FOUND,
                        "the server has no such " + what,
                        "It has been closed, its session was idle for too long, or the server has been restarted.")
                .withAdvice("Connect again.");
    }

    private void closeIdle() {
        for (ClientSession session : List.copyOf(sessions.values())) {
            if (session.isIdle() && sessions.remove(session.id()) != null) {
                SharedThreads.start("skep-close-session", () -> close(session));
            }
        }
    }

    private static void close(ClientSession session) {
        try {
            session.close();
        } catch (RuntimeException e) {
            LOG.warn("Cannot close a session", e);
        }
    }

    @Override
    public void close() {
        sweep.cancel();
        List.copyOf(sessions.values()).forEach(SessionRegistry::close);
    }

    /** Gets what a session says outside its statements. */
    private record ServerLog(Interruption interruption) implements Caller {
        ServerLog() {
            this(new Interruption());
        }

        @Override
        public void progress(String line) {
            LOG.info("{}", line);
        }
    }
}
