package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.Login;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Retry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to a metastore, opened on first use and again after it breaks. Calls from several
 * threads take turns.
 *
 * <p>The metastore's own answers, such as "no such table", come out as Thrift's checked exceptions,
 * for the caller to interpret. A metastore that does not answer is a {@link SkepException} with
 * {@link ErrorCode#METASTORE_UNREACHABLE}; the call may or may not have taken effect.
 */
public final class MetastoreConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MetastoreConnection.class);

    /** Where the database has rolled the victim back whole, Hive misses its savepoint and reports only that. */
    private static final Pattern DEADLOCK = Pattern.compile(
            "^Exception rolling back to savepoint|TransactionRollbackException|due to a deadlock|[Dd]eadlock (found|detected)");

    /** A call on Hive's generated client. */
    @FunctionalInterface
    public interface Call<T> {
        T on(ThriftHiveMetastore.Iface client) throws TException;
    }

    /** A call that returns nothing. */
    @FunctionalInterface
    public interface Action {
        void on(ThriftHiveMetastore.Iface client) throws TException;
    }

    /** Calls through this connection. */
    @FunctionalInterface
    public interface Work {
        void run() throws TException;
    }

    /** Tells a connection that broke during a call from one that could not be made, which has had its own retries. */
    private static final class LostConnection extends TException {
        private static final long serialVersionUID = 1;

        private final SkepException failure;

        LostConnection(SkepException failure) {
            super(failure);
            this.failure = failure;
        }
    }

    private final Set<String> unknownCalls = ConcurrentHashMap.newKeySet();
    private final Map<String, String> serverSettings = new HashMap<>();
    private final HiveSettings settings;
    private final List<MetastoreAddress> addresses;
    private final int attempts;
    private final Duration retryDelay;
    private int preferred;
    private @Nullable MetastoreSession session;

    public MetastoreConnection(HiveSettings settings) {
        Login.ensure(settings);
        this.settings = settings;
        this.addresses = MetastoreAddress.listOf(settings);
        this.attempts = settings.get("hive.metastore.connect.retries", "metastore.connect.retries")
                .map(text -> Math.max(1, Integer.parseInt(text)))
                .orElse(3);
        this.retryDelay = settings.duration(
                Duration.ofSeconds(1),
                "hive.metastore.client.connect.retry.delay",
                "metastore.client.connect.retry.delay");
    }

    public HiveSettings settings() {
        return settings;
    }

    public static String currentUser() {
        return MetastoreSession.currentUser();
    }

    public synchronized HiveVersion version() {
        return session().version();
    }

    /** Makes a call that is safe to repeat, and repeats it if the connection breaks or it loses a deadlock. */
    public synchronized <T> T repeatable(Call<T> call) throws TException {
        try {
            return Retry.upTo(Math.max(2, attempts), e -> e instanceof LostConnection || mayBeDeadlock(e))
                    .reporting(e -> LOG.warn(
                            e instanceof LostConnection
                                    ? "Repeating a call after losing the metastore"
                                    : "Repeating a call that the metastore's database rolled back",
                            e))
                    .run(number -> {
                        MetastoreSession current = session();
                        try {
                            return send(current, call);
                        } catch (TTransportException e) {
                            throw new LostConnection(broken(current, e));
                        }
                    });
        } catch (LostConnection e) {
            throw e.failure;
        }
    }

    /** Makes a call that must not be sent twice. */
    public synchronized <T> T once(Call<T> call) throws TException {
        if (session != null) {
            // An idle connection may have been closed long ago. Find that out with a harmless call.
            repeatable(client -> client.getStatus());
        }
        MetastoreSession current = session();
        try {
            return send(current, call);
        } catch (TTransportException e) {
            throw broken(current, e);
        }
    }

    private <T> T send(MetastoreSession current, Call<T> call) throws TException {
        try {
            return call.on(current.client());
        } catch (TProtocolException | RuntimeException | OutOfMemoryError e) {
            // The next call would take the rest of this reply for its own.
            close();
            throw e;
        }
    }

    /** Whether this answer is one of those that the victim of a deadlock in the metastore's database gets. */
    public static boolean mayBeDeadlock(@Nullable Throwable answer) {
        if (answer instanceof TApplicationException failure) {
            // A call that declares no MetaException keeps its cause to itself.
            return failure.getType() == TApplicationException.INTERNAL_ERROR;
        }
        return answer instanceof MetaException
                && DEADLOCK.matcher(String.valueOf(answer.getMessage())).find();
    }

    /**
     * Returns false if the metastore lacks the named call, which the work makes. A vendor's metastore has some calls of
     * later releases, and lacks others, so its version cannot tell.
     */
    public boolean runIfKnown(String call, Work work) throws TException {
        if (unknownCalls.contains(call)) {
            return false;
        }
        try {
            work.run();
            return true;
        } catch (TApplicationException e) {
            if (e.getType() != TApplicationException.UNKNOWN_METHOD) {
                throw e;
            }
            unknownCalls.add(call);
            return false;
        }
    }

    /** One of the metastore's own settings, or its default. Empty if the metastore does not know it, or will not tell. */
    public synchronized String serverSetting(String key) {
        String value = serverSettings.get(key);
        if (value == null) {
            try {
                value = repeatable(client -> MetastoreSession.setting(client, key));
            } catch (TException e) {
                throw refused("tell its setting " + key, e);
            }
            serverSettings.put(key, value);
        }
        return value;
    }

    /** One of the metastore's own settings, or the fallback if it lacks the setting or will not tell. */
    public String serverSetting(String key, String fallback) {
        try {
            return Objects.requireNonNullElse(repeatable(client -> client.get_config_value(key, fallback)), fallback);
        } catch (TException e) {
            return fallback;
        }
    }

    /** The one of the metastore's catalogs that a call means if it names none. */
    String catalog() {
        return MetastoreSession.catalogNamed(serverSetting(MetastoreSession.DEFAULT_CATALOG));
    }

    public void runRepeatable(Action action) throws TException {
        repeatable(returningNothing(action));
    }

    public void runOnce(Action action) throws TException {
        once(returningNothing(action));
    }

    /** The error for an answer that the caller has no better words for. */
    public static SkepException refused(String action, TException answer) {
        String reason = answer.getMessage();
        return new SkepException(
                ErrorCode.METASTORE_REFUSED,
                answer,
                "the metastore refused to " + action,
                reason == null ? answer.toString() : reason.lines().findFirst().orElse(""));
    }

    private static Call<Boolean> returningNothing(Action action) {
        return client -> {
            action.on(client);
            return true;
        };
    }

    private MetastoreSession session() {
        MetastoreSession current = session;
        if (current == null) {
            current = connect();
            session = current;
        }
        return current;
    }

    private MetastoreSession connect() {
        return Retry.upTo(
                        (long) attempts * addresses.size(),
                        e -> e instanceof SkepException failure && failure.code() == ErrorCode.METASTORE_UNREACHABLE)
                .reporting(e -> LOG.warn("{}", e.getMessage()))
                .pausing(this::pauseAfter)
                .run(number -> {
                    try {
                        return MetastoreSession.open(addresses.get(preferred), settings);
                    } catch (SkepException e) {
                        preferred = (preferred + 1) % addresses.size();
                        throw e;
                    }
                });
    }

    /** There is a pause only once every address has been tried. It doubles with each round, up to eight times the first. */
    private Duration pauseAfter(long tries) {
        long rounds = tries / addresses.size();
        return tries % addresses.size() == 0 ? retryDelay.multipliedBy(1L << Math.min(rounds - 1, 3)) : Duration.ZERO;
    }

    private SkepException broken(MetastoreSession current, TTransportException cause) {
        close();
        preferred = (preferred + 1) % addresses.size();
        return new SkepException(
                ErrorCode.METASTORE_UNREACHABLE,
                cause,
                "lost the connection to the metastore at " + current.address(),
                String.valueOf(cause.getMessage()));
    }

    @Override
    public synchronized void close() {
        if (session != null) {
            session.close();
            session = null;
            // The next one may be with a metastore that has been upgraded or set up anew.
            unknownCalls.clear();
            serverSettings.clear();
        }
    }
}
