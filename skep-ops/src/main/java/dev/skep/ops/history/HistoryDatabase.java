package dev.skep.ops.history;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.sqlite.SQLiteConfig;

/**
 * Stores the latest record under each key, and time series of records, in SQLite. Threads and processes may share the
 * file. The column {@code shelf} holds the name of a {@link RecordType}.
 */
public final class HistoryDatabase implements AutoCloseable {
    private static final int FORMAT = 1;

    private final Path file;
    private final Connection connection;

    public HistoryDatabase(Path file) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout((int) Duration.ofMinutes(1).toMillis());
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        try {
            Files.createDirectories(file.toAbsolutePath().resolve("..").normalize());
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (IOException | SQLException e) {
            throw failure(e);
        }
        try {
            inTransaction(this::prepare);
        } catch (SkepException e) {
            close();
            throw e;
        }
    }

    private void prepare() {
        StoredForm.requireKnown(
                file.toString(), Integer.parseInt(run("PRAGMA user_version").get(0)), FORMAT);
        String columns = "shelf TEXT, key TEXT, expiry INTEGER, value TEXT";
        run("CREATE TABLE IF NOT EXISTS latest (" + columns + ", PRIMARY KEY (shelf, key))");
        run("CREATE TABLE IF NOT EXISTS series (" + columns + ", time INTEGER)");
        run("CREATE INDEX IF NOT EXISTS by_key ON series (shelf, key, time)");
        run("PRAGMA user_version = " + FORMAT);
    }

    public <T> void put(RecordType<T> type, String key, T value) {
        run(
                "REPLACE INTO latest VALUES (?, ?, ?, ?)",
                type.name(),
                key,
                expiry(type),
                type.form().toText(value));
    }

    public <T> Optional<T> get(RecordType<T> type, String key) {
        return read(type, "SELECT value FROM latest WHERE shelf = ? AND key = ?", type.name(), key).stream()
                .findFirst();
    }

    /** The latest record of each key, in the order in which they were put. */
    public <T> List<T> all(RecordType<T> type) {
        return read(type, "SELECT value FROM latest WHERE shelf = ? ORDER BY rowid", type.name());
    }

    public void remove(RecordType<?> type, String key) {
        run("DELETE FROM latest WHERE shelf = ? AND key = ?", type.name(), key);
    }

    public <T> void append(RecordType<T> type, String key, long time, T value) {
        run(
                "INSERT INTO series VALUES (?, ?, ?, ?, ?)",
                type.name(),
                key,
                expiry(type),
                type.form().toText(value),
                time);
    }

    /** The series of one key, oldest first. It begins with the last record that is not after the time. */
    public <T> List<T> series(RecordType<T> type, String key, long from) {
        return read(type, """
                SELECT value FROM series WHERE shelf = ?1 AND key = ?2
                AND time >= IFNULL((SELECT MAX(time) FROM series WHERE shelf = ?1 AND key = ?2 AND time <= ?3), 0)
                ORDER BY time, rowid""", type.name(), key, from);
    }

    /** The records of all keys' series from this time on, oldest first. */
    public <T> List<T> since(RecordType<T> type, long from) {
        return read(
                type, "SELECT value FROM series WHERE shelf = ? AND time >= ? ORDER BY time, rowid", type.name(), from);
    }

    public void forgetExpired() {
        for (String table : List.of("latest", "series")) {
            run("DELETE FROM " + table + " WHERE expiry < ?", System.currentTimeMillis());
        }
    }

    /** Commits all of the changes, or none. */
    public synchronized void inTransaction(Runnable changes) {
        run("BEGIN IMMEDIATE");
        try {
            changes.run();
            run("COMMIT");
        } catch (RuntimeException e) {
            try {
                run("ROLLBACK");
            } catch (SkepException alreadyUndone) {
                e.addSuppressed(alreadyUndone);
            }
            throw e;
        }
    }

    private static long expiry(RecordType<?> type) {
        return System.currentTimeMillis() + type.retention().toMillis();
    }

    private <T> List<T> read(RecordType<T> type, String sql, Object... arguments) {
        return run(sql, arguments).stream().map(type.form()::fromText).toList();
    }

    private synchronized List<String> run(String sql, Object... arguments) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setObject(i + 1, arguments[i]);
            }
            List<String> values = new ArrayList<>();
            if (statement.execute()) {
                try (ResultSet rows = statement.getResultSet()) {
                    while (rows.next()) {
                        values.add(rows.getString(1));
                    }
                }
            }
            return values;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private SkepException failure(Exception cause) {
        return new SkepException(
                ErrorCode.STORAGE_FAILED, cause, "cannot keep results in " + file, String.valueOf(cause.getMessage()));
    }

    @Override
    public synchronized void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
