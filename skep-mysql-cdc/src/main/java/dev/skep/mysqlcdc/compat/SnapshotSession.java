package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.Batch;
import dev.skep.mysqlcdc.capture.Chunk;
import dev.skep.mysqlcdc.capture.ChunkReader;
import dev.skep.mysqlcdc.capture.MovedRows;
import dev.skep.mysqlcdc.server.Server;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a task's connection from one chunk to the next. Flink ends the thread that reads splits whenever it has none,
 * so each chunk can come on a new thread, but never two at once.
 */
final class SnapshotSession implements AutoCloseable {
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(5);

    private record Open(Server server, ChunkReader reader) {}

    private final DeclaredTables tables;
    private final MovedRows movedRows;
    private volatile @Nullable Open open;
    private volatile long lastUse;

    SnapshotSession(DeclaredTables tables) {
        this.tables = tables;
        this.movedRows = new MovedRows(tables);
    }

    /** @param outset empty if the binlog will follow the snapshot */
    Batch read(Chunk chunk, Optional<MovedRows.Outset> outset) {
        Open current = open;
        if (current == null) {
            Server server = tables.connectChecked();
            current = new Open(server, new ChunkReader(server, tables));
            open = current;
        }
        try {
            Batch batch = current.reader().read(chunk);
            if (outset.isPresent()) {
                movedRows.requireNone(current.server(), outset.get(), batch.position());
            }
            return batch;
        } catch (SourceException e) {
            close();
            throw e;
        } finally {
            lastUse = System.nanoTime();
        }
    }

    /** For a task that has no chunk to read. */
    void closeIfIdle() {
        if (System.nanoTime() - lastUse > LONGEST_IDLE.toNanos()) {
            close();
        }
    }

    @Override
    public void close() {
        Open current = open;
        open = null;
        if (current != null) {
            current.server().close();
        }
    }
}
