package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.History;
import dev.skep.mysqlcdc.binlog.PartialGtids;
import dev.skep.mysqlcdc.capture.Batch;
import dev.skep.mysqlcdc.capture.BinlogChangeReader;
import dev.skep.mysqlcdc.capture.Chunk;
import dev.skep.mysqlcdc.capture.Start;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffsetKind;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSplitReader;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlRecords;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;
import org.apache.flink.cdc.connectors.mysql.source.utils.hooks.SnapshotPhaseHooks;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads Flink CDC's splits as batches. While MySQL is away, it tries again for {@code connect.timeout}. */
final class BatchReader extends MySqlSplitReader {
    private static final Logger LOG = LoggerFactory.getLogger(BatchReader.class);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration RECOVERED = Duration.ofMinutes(30);

    private final DeclaredTables tables;
    private final SnapshotSession snapshot;
    private final MySqlSourceReaderContext context;
    private final Queue<MySqlSnapshotSplit> chunks = new ArrayDeque<>();
    private @Nullable MySqlBinlogSplit binlog;
    /** Where the binlog goes on after the batches that were returned. */
    private @Nullable Start next;

    private @Nullable Server server;
    private @Nullable BinlogChangeReader changeReader;
    /** Only progress ends a run of failures, or an event that can never be sent would be asked for without end. */
    private @Nullable Instant failingSince;

    private Instant lastFailure = Instant.EPOCH;

    BatchReader(DeclaredTables tables, SnapshotSession snapshot, MySqlSourceReaderContext context) {
        super(tables.config(), 0, context, SnapshotPhaseHooks.empty());
        this.tables = tables;
        this.snapshot = snapshot;
        this.context = context;
    }

    @Override
    public void handleSplitsChanges(SplitsChange<MySqlSplit> change) {
        for (MySqlSplit split : change.splits()) {
            if (split.isSnapshotSplit()) {
                chunks.add(split.asSnapshotSplit());
            } else {
                binlog = split.asBinlogSplit();
            }
        }
    }

    @Override
    public RecordsWithSplitIds<SourceRecords> fetch() {
        try {
            MySqlSnapshotSplit chunk = chunks.peek();
            return chunk != null ? read(chunk) : binlog != null ? follow(binlog) : nothing();
        } catch (SourceException e) {
            close();
            Instant now = Instant.now();
            if (failingSince == null || now.isAfter(lastFailure.plus(RECOVERED))) {
                failingSince = now;
                LOG.warn("Lost MySQL: {}", e.getMessage());
            }
            lastFailure = now;
            if (!e.mayPass() || now.isAfter(failingSince.plus(tables.config().getConnectTimeout()))) {
                throw Restarts.forFlink(e);
            }
            LockSupport.parkNanos(PAUSE.toNanos());
            return nothing();
        }
    }

    private static MySqlRecords nothing() {
        return new MySqlRecords(null, null, Set.of());
    }

    private Server server() {
        if (server == null) {
            server = tables.connectChecked();
        }
        return server;
    }

    private MySqlRecords read(MySqlSnapshotSplit split) {
        Batch batch = snapshot.read(
                CdcStateForms.chunk(split.getTableId(), split.splitId(), split.getSplitStart(), split.getSplitEnd()),
                CdcStateForms.outset(split));
        chunks.remove();
        failingSince = null;
        return new MySqlRecords(split.splitId(), BatchEmitter.wrap(batch), Set.of(split.splitId()));
    }

    private MySqlRecords follow(MySqlBinlogSplit split) {
        // Flink CDC takes the split back to add the chunks of new tables.
        if (next != null && context.isBinlogSplitReaderSuspended()) {
            close();
            binlog = null;
            next = null;
            return MySqlRecords.forFinishedSplit(split.splitId());
        }
        Start start = next == null ? start(split) : next;
        if (changeReader == null) {
            snapshot.close();
            changeReader = new BinlogChangeReader(server(), tables, start);
        }
        Batch batch = changeReader.poll();
        if (!batch.changes().isEmpty() || start.position().isBefore(batch.position())) {
            failingSince = null;
        }
        next = start.after(batch);
        return MySqlRecords.forUnfinishedRecords(split.splitId(), BatchEmitter.wrap(batch));
    }

    private Start start(MySqlBinlogSplit split) {
        List<Chunk.Finished> finished = CdcStateForms.finished(split.getFinishedSnapshotSplitInfos());
        Map<MysqlTableName, TableSchema> schemas = new HashMap<>();
        Map<MysqlTableName, TableSchema> approximate = new HashMap<>();
        split.getTableSchemas().forEach((id, stored) -> {
            CdcStateForms.schema(id, stored).ifPresent(schema -> schemas.put(schema.name(), schema));
            CdcStateForms.debeziumSchema(id, stored).ifPresent(schema -> approximate.put(schema.name(), schema));
        });
        BinlogPosition position = position(split.getStartingOffset());
        if (CdcStateForms.isOfChunk(split.getStartingOffset())) {
            // Flink CDC's choice of the earliest chunk does not hold across a reset of the binlog or of GTIDs.
            for (Chunk.Finished chunk : finished) {
                position = chunk.position().isBefore(position) ? chunk.position() : position;
            }
        }
        return new Start(position, schemas, approximate, finished);
    }

    private BinlogPosition position(BinlogOffset offset) {
        BinlogOffsetKind kind = offset.getOffsetKind();
        if (kind == BinlogOffsetKind.LATEST) {
            return History.latest(server());
        }
        if (kind == BinlogOffsetKind.TIMESTAMP) {
            return History.at(server(), offset.getTimestampSec());
        }
        BinlogPosition position = CdcStateForms.position(offset);
        return position.file().isEmpty() && position.gtids().isEmpty()
                ? History.earliest(server())
                : PartialGtids.complete(server(), position);
    }

    @Override
    public void close() {
        if (changeReader != null) {
            changeReader.close();
        }
        if (server != null) {
            server.close();
        }
        changeReader = null;
        server = null;
    }
}
