package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.SqlText;
import dev.skep.hiveql.Dialect;
import dev.skep.server.session.ClientSession;
import dev.skep.server.session.ServerLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.jspecify.annotations.Nullable;

/** One session of a Hive client, with the operations that it has not closed. Safe for use by several threads. */
final class HiveSession implements AutoCloseable {
    private final ClientSession client;
    private final ServerLimits limits;
    private final Map<UUID, HiveOperation> operations = new ConcurrentHashMap<>();

    HiveSession(ClientSession client, ServerLimits limits) {
        this.client = client;
        this.limits = limits;
    }

    /** Connects to Hive, so that a database that is missing fails the login, as it does in HiveServer2. */
    void begin(SessionRequest request, Waiting waiting) {
        firstColumnOf(
                request.database().map(name -> "USE " + SqlText.name(name)).orElse(""), waiting);
    }

    UUID id() {
        return client.id();
    }

    boolean isClosed() {
        return client.isClosed();
    }

    MetastoreConnection metastore() {
        return client.sql().metastore();
    }

    /** Runs a statement of the endpoint's own. */
    List<String> firstColumnOf(String statement, Waiting waiting) {
        try (SubmittedStatement operation = submit(statement, Map.of(), false, Duration.ZERO)) {
            List<String> values = new ArrayList<>();
            for (List<List<@Nullable Object>> page = operation.fetch(Integer.MAX_VALUE, waiting);
                    !page.isEmpty();
                    page = operation.fetch(Integer.MAX_VALUE, waiting)) {
                page.forEach(row -> values.add(String.valueOf(row.get(0))));
            }
            return values;
        }
    }

    /**
     * Starts a client's statement.
     *
     * @param overlay settings for this statement alone
     * @param timeout zero for none
     */
    HiveOperation start(String statement, Map<String, String> overlay, Duration timeout) {
        requireRoom();
        Dialect dialect = client.sql().dialect();
        Optional<HiveSet> set = HiveSet.of(statement, dialect);
        if (set.isPresent() && set.get() instanceof HiveSet.Question question) {
            return question.answer(client.sql().shownSettings());
        }
        if (set.isPresent() && set.get() instanceof HiveSet.RawValue raw) {
            client.sql().define(raw.key(), raw.value());
            return submit(raw.quoted(), overlay, false, timeout);
        }
        return submit(statement, overlay, ResultForecast.hasResult(statement, dialect), timeout);
    }

    private SubmittedStatement submit(
            String statement, Map<String, String> overlay, boolean expectsResult, Duration timeout) {
        return new SubmittedStatement(client.submit(statement, overlay), expectsResult, timeout, client::touch);
    }

    void requireRoom() {
        if (operations.size() >= limits.operations()) {
            throw new SkepException(
                            ErrorCode.LIMIT_EXCEEDED, "this session has " + limits.operations() + " statements open")
                    .withAdvice("Close those that have ended.");
        }
    }

    /** Keeps the operation until its client closes it. */
    TOperationHandle keep(HiveOperation operation, TOperationType type) {
        UUID id = UUID.randomUUID();
        operations.put(id, operation);
        return new TOperationHandle(HiveHandles.identifier(id, id()), type, operation.hasResult());
    }

    HiveOperation operation(TOperationHandle handle) {
        return Optional.ofNullable(operations.get(HiveHandles.operationOf(handle)))
                .orElseThrow(() -> new SkepException(ErrorCode.INVALID_REQUEST, "the statement has been closed"));
    }

    /** Does nothing if it has been closed already. */
    void close(TOperationHandle handle) {
        Optional.ofNullable(operations.remove(HiveHandles.operationOf(handle))).ifPresent(HiveOperation::close);
    }

    @Override
    public void close() {
        operations.values().forEach(HiveOperation::close);
        operations.clear();
        client.close();
    }
}
