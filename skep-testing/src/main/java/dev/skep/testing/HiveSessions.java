package dev.skep.testing;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * JDBC sessions with one HiveServer2. The driver lives in a class loader of its own, so that the code
 * under test cannot come to lean on Hive's jars. Sessions are reused, since each starts a Tez.
 */
final class HiveSessions {
    private final HiveRelease release;
    private final String url;
    private final @Nullable Path log;
    private final ClassLoader loader;
    private final Set<String> besideTheCleaner = ConcurrentHashMap.newKeySet();
    private final AtomicInteger reruns = new AtomicInteger();
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

    HiveSessions(HiveRelease release, int port, @Nullable Path log) {
        this.log = log;
        url = "jdbc:hive2://127.0.0.1:" + port + "/default";
        this.release = release;
        loader = HiveJdbc.loaderOf(release);
    }

    /** Runs the statements in one session, and returns the rows of the last. */
    List<String> run(String... statements) {
        return answer(statements).lines();
    }

    Answer answer(String... statements) {
        return answer(false, statements);
    }

    Answer answer(boolean withHeader, String... statements) {
        Thread thread = Thread.currentThread();
        ClassLoader callersLoader = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        String current = "(connecting)";
        try {
            Connection reused = idle.pollFirst();
            Connection session = reused != null ? reused : HiveJdbc.connect(release, url, "");
            boolean reusable = false;
            try {
                Answer rows = Answer.NONE;
                for (String sql : statements) {
                    current = sql;
                    rows = execute(session, sql, withHeader, 2);
                }
                try (Statement statement = session.createStatement()) {
                    statement.execute("USE default");
                }
                reusable = Stream.of(statements).noneMatch(HiveSessions::changesTheSession);
                return rows;
            } finally {
                if (reusable) {
                    idle.addFirst(session);
                } else {
                    session.close();
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage() + "\n  in: " + current, e);
        } finally {
            thread.setContextClassLoader(callersLoader);
        }
    }

    private Answer execute(Connection session, String sql, boolean withHeader, int retries) throws SQLException {
        CleanerRace race = log == null ? null : new CleanerRace(log, besideTheCleaner);
        try (Statement statement = session.createStatement()) {
            if (!statement.execute(sql)) {
                return Answer.NONE;
            }
            Answer rows =
                    withHeader ? Answer.withHeader(statement.getResultSet()) : Answer.of(statement.getResultSet());
            if (retries == 0 || race == null || !race.madeAFetchPassOver()) {
                return rows;
            }
        } catch (SQLException e) {
            if (retries == 0 || race == null || !race.explains(String.valueOf(e.getMessage()))) {
                throw e;
            }
        }
        reruns.incrementAndGet();
        return execute(session, sql, withHeader, retries - 1);
    }

    void excuseCleanerRacesIn(String name) {
        besideTheCleaner.add(name);
    }

    int reruns() {
        return reruns.get();
    }

    private static boolean changesTheSession(String sql) {
        String text = sql.strip().toUpperCase(Locale.ROOT);
        return Stream.of("SET", "RESET", "ADD", "CREATE TEMPORARY").anyMatch(text::startsWith);
    }
}
