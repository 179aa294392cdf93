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

/** The latest record under each key, and series of them, in SQLite. Threads and processes may share it. */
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
            together(this::prepare);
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

    public <T> void put(RecordType<T> shelf, String key, T value) {
        run(
                "REPLACE INTO latest VALUES (?, ?, ?, ?)",
                shelf.name(),
                key,
                expiry(shelf),
                shelf.form().toText(value));
    }

    public <T> Optional<T> get(RecordType<T> shelf, String key) {
        return read(shelf, "SELECT value FROM latest WHERE shelf = ? AND key = ?", shelf.name(), key).stream()
                .findFirst();
    }

    /** In the order in which they were put. */
    public <T> List<T> all(RecordType<T> shelf) {
        return read(shelf, "SELECT value FROM latest WHERE shelf = ? ORDER BY rowid", shelf.name());
    }

    public void remove(RecordType<?> shelf, String key) {
        run("DELETE FROM latest WHERE shelf = ? AND key = ?", shelf.name(), key);
    }

    public <T> void append(RecordType<T> shelf, String key, long time, T value) {
        run(
                "INSERT INTO series VALUES (?, ?, ?, ?, ?)",
                shelf.name(),
                key,
                expiry(shelf),
                shelf.form().toText(value),
                time);
    }

    /** Oldest first, beginning with the last one that is not after the time. */
    public <T> List<T> series(RecordType<T> shelf, String key, long from) {
        return read(shelf, """
                SELECT value FROM series WHERE shelf = ?1 AND key = ?2
                AND time >= IFNULL((SELECT MAX(time) FROM series WHERE shelf = ?1 AND key = ?2 AND time <= ?3), 0)
                ORDER BY time, rowid""", shelf.name(), key, from);
    }

    /** Under any key, oldest first. */
    public <T> List<T> since(RecordType<T> shelf, long from) {
        return read(
                shelf,
                "SELECT value FROM series WHERE shelf = ? AND time >= ? ORDER BY time, rowid",
                shelf.name(),
                from);
    }

    public void forgetExpired() {
        for (String table : List.of("latest", "series")) {
            run("DELETE FROM " + table + " WHERE expiry < ?", System.currentTimeMillis());
        }
    }

    /** All of the changes are kept, or none. */
    public synchronized void together(Runnable changes) {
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

    private static long expiry(RecordType<?> shelf) {
        return System.currentTimeMillis() + shelf.retention().toMillis();
    }

    private <T> List<T> read(RecordType<T> shelf, String sql, Object... arguments) {
        return run(sql, arguments).stream().map(shelf.form()::fromText).toList();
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
