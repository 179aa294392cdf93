package dev.skep.server.session;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.security.Permission;
import dev.skep.sql.SqlSession;
import dev.skep.sql.result.ResultHeader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One client's SQL session. Its statements run one at a time, in order. Safe for use by several threads. */
public final class ClientSession implements AutoCloseable {
    private final UUID id = UUID.randomUUID();
    private final SqlSession sql;
    private final Permission permission;
    private final ServerLimits limits;
    private final Consumer<ClientSession> onClose;
    private final Map<UUID, ClientOperation> operations = new ConcurrentHashMap<>();
    private final AtomicLong waitingBytes = new AtomicLong();

    private volatile long lastUse = System.nanoTime();
    private boolean closed;

    ClientSession(SqlSession sql, Permission permission, ServerLimits limits, Consumer<ClientSession> onClose) {
        this.sql = sql;
        this.permission = permission;
        this.limits = limits;
        this.onClose = onClose;
    }

    public UUID id() {
        return id;
    }

    public Permission permission() {
        return permission;
    }

    /** For questions about its catalog and its settings. Statements go through {@link #submit}. */
    public SqlSession sql() {
        return sql;
    }

    /** Starts a statement. It may follow others that have no result, such as a SET. */
    public ClientOperation submit(String statement) {
        return submit(statement, Map.of());
    }

    /** The same, with some settings that hold for this statement alone. */
    public synchronized ClientOperation submit(String statement, Map<String, String> overlay) {
        touch();
        if (closed) {
            throw SessionRegistry.unknown("session");
        }
        if (operations.size() >= limits.operations()) {
            throw new SkepException(
                            ErrorCode.LIMIT_EXCEEDED, "this session has " + limits.operations() + " statements open")
                    .withAdvice("Close those that have ended.");
        }
        ClientOperation operation = new ClientOperation(
                schema -> new ResultSpool(schema, waitingBytes, limits.resultBytes()),
                ended -> operations.remove(ended.id()));
        operations.put(operation.id(), operation);
        operation.start(sql, statement, overlay);
        return operation;
    }

    /** Fails for one that has been closed. */
    public ClientOperation operation(UUID operation) {
        touch();
        return Optional.ofNullable(operations.get(operation)).orElseThrow(() -> SessionRegistry.unknown("statement"));
    }

    public synchronized boolean isClosed() {
        return closed;
    }

    /** Notes that the client is still there. */
    public void touch() {
        lastUse = System.nanoTime();
    }

    /** A streaming query need never end, so it does not keep a session whose client has gone. */
    boolean isIdle() {
        if (operations.values().stream()
                .anyMatch(operation -> operation.state() == ClientOperation.State.RUNNING
                        && operation.header().filter(ResultHeader::streaming).isEmpty())) {
            touch();
        }
        return System.nanoTime() - lastUse > limits.idleTimeout().toNanos();
    }

    /** Cancels its statements, and waits for them to stop. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        try (sql) {
            List.copyOf(operations.values()).forEach(ClientOperation::close);
        } finally {
            onClose.accept(this);
        }
    }
}
