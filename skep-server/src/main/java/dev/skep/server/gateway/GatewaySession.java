package dev.skep.server.gateway;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.gateway.compat.ResultPage;
import dev.skep.server.session.ClientOperation;
import dev.skep.server.session.ClientSession;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/** A session as the gateway's protocol has it. Safe for use by several threads. */
final class GatewaySession {
    /** Flink's SQL Client closes no statement that has gone well, so the oldest are closed for it. */
    private static final int MOST_DELIVERED = 100;

    /** So many results can give their last page again, for a client that has missed it. */
    private static final int MOST_PAGES_KEPT = 8;

    private static final Duration CANCEL_WAIT = Duration.ofSeconds(30);
    private static final Pattern STATEMENT_SET = Pattern.compile("(?i)\\bSTATEMENT\\s++SET\\b");

    private final ClientSession session;
    private final Map<UUID, ResultCursor> cursors = new LinkedHashMap<>();
    private final Deque<ResultCursor> lastFetched = new ArrayDeque<>();

    GatewaySession(ClientSession session) {
        this.session = session;
    }

    Map<String, String> settings() {
        return session.sql().shownSettings();
    }

    /** Returns the statement's handle at once. The settings hold for it alone. */
    synchronized UUID submit(String statement, Map<String, String> settings) {
        List<UUID> delivered = cursors.entrySet().stream()
                .filter(cursor -> cursor.getValue().isDelivered())
                .map(Map.Entry::getKey)
                .toList();
        delivered.stream().limit(Math.max(0, delivered.size() - MOST_DELIVERED)).forEach(this::close);

        boolean openSet =
                STATEMENT_SET.matcher(statement).find() && !session.sql().isComplete(statement + "\n;");
        ClientOperation operation = session.submit(statement, settings);
        cursors.put(operation.id(), new ResultCursor(operation, openSet));
        return operation.id();
    }

    /** Runs a statement of an init file to its end, and throws if it fails. */
    void configure(String statement) {
        UUID id = submit(statement, Map.of());
        try {
            Optional<ResultPage> first = Optional.empty();
            while (first.isEmpty()) {
                first = cursor(id).fetch(0);
            }
            if (first.get().kind() == ResultPage.Kind.QUERY) {
                throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "a query cannot set up a session")
                        .withAdvice("Move it from the init file to the script.");
            }
        } finally {
            close(id);
        }
    }

    /** The words that can end the text. None while a statement runs, since that may be changing the catalog. */
    synchronized List<String> complete(String text) {
        if (cursors.keySet().stream().anyMatch(id -> state(id) == ClientOperation.State.RUNNING)) {
            return List.of();
        }
        int start = StringUtils.lastIndexOfAny(text, " ", "\t", "\n", "\r") + 1;
        String begun = text.substring(start);
        session.sql().connect();
        return session.sql().complete(text.substring(0, start), begun).stream()
                .filter(word -> Strings.CI.startsWith(word, begun))
                .toList();
    }

    ClientOperation.State state(UUID operation) {
        return session.operation(operation).state();
    }

    /** Returns how the statement has ended. A write may have committed first. */
    ClientOperation.State cancel(UUID id) {
        ClientOperation operation = session.operation(id);
        operation.cancel();
        return operation.awaitEnd(CANCEL_WAIT);
    }

    /** Empty while the result has not begun. */
    Optional<ResultPage> fetch(UUID operation, long page) {
        ResultCursor cursor = cursor(operation);
        synchronized (this) {
            lastFetched.remove(cursor);
            lastFetched.add(cursor);
            if (lastFetched.size() > MOST_PAGES_KEPT) {
                lastFetched.remove().forgetPage();
            }
        }
        return cursor.fetch(page);
    }

    private synchronized ResultCursor cursor(UUID id) {
        return Optional.ofNullable(cursors.get(session.operation(id).id())).orElseThrow();
    }

    synchronized void close(UUID operation) {
        session.operation(operation).close();
        lastFetched.remove(cursors.remove(operation));
    }

    boolean isClosed() {
        return session.isClosed();
    }

    /** Cancels its statements, and waits for them to stop. */
    void close() {
        session.close();
    }
}
