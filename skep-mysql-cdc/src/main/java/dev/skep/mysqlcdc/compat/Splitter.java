package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.Chunk;
import dev.skep.mysqlcdc.capture.ChunkCutter;
import dev.skep.mysqlcdc.server.Server;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlChunkSplitter;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.ChunkSplitterState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.ChunkSplitterState.ChunkBound;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Takes the place of Flink CDC's splitter, which compares keys in Java's order. Its assigner calls it under a lock. */
final class Splitter extends MySqlChunkSplitter {
    private static final Duration TURN = Duration.ofMillis(200);

    /** Flink CDC stores a type with each split. Skep's bounds name their column themselves. */
    private static final RowType UNUSED_KEY = RowType.of(new IntType());

    private final DeclaredTables tables;
    private volatile ChunkSplitterState state;
    private volatile boolean closed;

    Splitter(DeclaredTables tables, ChunkSplitterState state) {
        super(null, tables.config());
        this.tables = tables;
        this.state = state;
    }

    @Override
    public void open() {}

    @Override
    public List<MySqlSnapshotSplit> splitChunks(MySqlPartition partition, TableId table) throws InterruptedException {
        if (closed) {
            throw new InterruptedException("The source was closed");
        }
        boolean goesOn = state.getCurrentSplittingTableId() != null;
        try (Server server = tables.connect()) {
            ChunkCutter cutter = new ChunkCutter(
                    server,
                    tables,
                    CdcStateForms.name(table),
                    tables.config().getSplitSize(),
                    goesOn ? state.getNextChunkId() : 0,
                    goesOn
                            ? CdcStateForms.bound(
                                    new Object[] {state.getNextChunkStart().getValue()})
                            : null);
            // The assigner would store these over the outset that it has.
            Map<TableId, TableChange> schemas =
                    tables.config().getStartupOptions().isSnapshotOnly()
                            ? Map.of()
                            : Map.of(table, CdcStateForms.unknown(CdcStateForms.name(table)));
            List<MySqlSnapshotSplit> splits = new ArrayList<>();
            long start = System.nanoTime();
            Chunk chunk;
            do {
                chunk = cutter.next();
                splits.add(new MySqlSnapshotSplit(
                        table,
                        chunk.number(),
                        UNUSED_KEY,
                        CdcStateForms.stored(chunk.start()),
                        CdcStateForms.stored(chunk.end()),
                        null,
                        schemas));
            } while (chunk.end() != null && System.nanoTime() - start < TURN.toNanos());
            Object[] end = CdcStateForms.stored(chunk.end());
            state = end == null
                    ? ChunkSplitterState.NO_SPLITTING_TABLE_STATE
                    : new ChunkSplitterState(table, ChunkBound.middleOf(end[0]), chunk.number() + 1);
            return splits;
        } catch (SourceException e) {
            throw Restarts.forFlink(e);
        }
    }

    /** The assigner asks this between two turns, without its lock. The pause lets checkpoints and readers have it. */
    @Override
    public boolean hasNextChunk() {
        LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        return getCurrentSplittingTableId() != null;
    }

    @Override
    public @Nullable TableId getCurrentSplittingTableId() {
        return state.getCurrentSplittingTableId();
    }

    @Override
    public ChunkSplitterState snapshotState(long checkpointId) {
        return state;
    }

    @Override
    public void close() {
        closed = true;
    }
}
