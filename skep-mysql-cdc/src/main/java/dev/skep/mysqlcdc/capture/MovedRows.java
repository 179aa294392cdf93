package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Checks a snapshot that no binlog follows. Each chunk is of its own moment, so a row that moves from one to another in
 * between would be in both or in neither. A reader has one of these, and asks it before it gives a chunk's rows.
 */
public final class MovedRows {
    private final Subscription subscription;
    private final Map<MysqlTableName, Start> checked = new HashMap<>();

    public MovedRows(Subscription subscription) {
        this.subscription = subscription;
    }

    /** A table's schema at a position that comes before all of its chunks. */
    public record Outset(BinlogPosition position, TableSchema schema) {
        public static Outset now(Server server, MysqlTableName table) {
            server.beginWithoutDdl(table);
            Outset outset = new Outset(BinlogPosition.end(server), server.exactSchema(table));
            server.execute("COMMIT");
            return outset;
        }
    }

    public void requireNone(Server server, Outset outset, BinlogPosition until) {
        MysqlTableName table = outset.schema().name();
        Start start = checked.getOrDefault(
                table, new Start(outset.position(), Map.of(table, outset.schema()), Map.of(), List.of()));
        if (!start.position().isBefore(until)) {
            return;
        }
        try (BinlogChangeReader reader =
                new BinlogChangeReader(server, new ChunkReader.OneTable(subscription, table), start, until)) {
            do {
                Batch batch = reader.poll();
                batch.changes().forEach(this::requireInPlace);
                start = start.after(batch);
            } while (!reader.isFinished());
        }
        checked.put(table, start);
    }

    private void requireInPlace(Change change) {
        if (change.origin() == null || change.after() == null) {
            return;
        }
        TableSchema schema = change.layout().schema();
        String column = ChunkCutter.choose(change.layout(), subscription);
        int place = schema.indexOf(column);
        if (!Objects.deepEquals(change.origin()[place], change.after()[place])) {
            throw SOURCE_CHANGED.error(
                    "a row of MySQL's table " + schema.name() + " got another " + column + " during the snapshot",
                    "With 'scan.startup.mode' = 'snapshot', the job could read that row twice or not at all.",
                    "Leave out that option, so that the binlog follows the snapshot, or run the job while no " + column
                            + " changes.",
                    START_OVER);
        }
    }
}
