package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.JsonText;
import dev.skep.mysqlcdc.binlog.QueryEvent;
import dev.skep.mysqlcdc.binlog.RawEvent;
import dev.skep.mysqlcdc.binlog.RowImages;
import dev.skep.mysqlcdc.binlog.TableMap;
import dev.skep.mysqlcdc.binlog.Transaction;
import dev.skep.mysqlcdc.binlog.TransactionReader;
import dev.skep.mysqlcdc.schema.LoggedStatement;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.server.Server;
import java.nio.BufferUnderflowException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows the binlog for a subscription. Applied to the snapshot, its changes give the tables' rows; where the binlog
 * does not allow that, it throws. After any failure, start a new reader after the last batch.
 */
public final class BinlogChangeReader implements AutoCloseable {
    private static final int BATCH_ROWS = 2048;
    private static final Duration BATCH_TIME = Duration.ofMillis(100);

    private final Server server;
    private final Subscription subscription;
    private final BinlogPosition from;
    private final ChunkFilter snapshot;
    private final SchemaTracker tracker;
    private final TransactionReader reader;
    private final Map<Long, TableMap> tables = new HashMap<>();
    private IndirectWrites indirect;
    private BinlogPosition position;
    private @Nullable Transaction transaction;
    private boolean skipping;
    private boolean sawDdl;

    public BinlogChangeReader(Server server, Subscription subscription, Start start) {
        this(server, subscription, start, null);
    }

    BinlogChangeReader(Server server, Subscription subscription, Start start, @Nullable BinlogPosition until) {
        this.server = server;
        this.subscription = subscription;
        from = start.position();
        position = from;
        skipping = from.isWithinTransaction();
        snapshot = new ChunkFilter(server, subscription, start.chunks());
        tracker = new SchemaTracker(
                server,
                subscription,
                start,
                start.resolve(server, subscription, snapshot).values());
        indirect = new IndirectWrites(server, subscription, tracker.layouts());
        reader = TransactionReader.rows(server, from, until, this::isWatched);
    }

    private boolean isWatched(MysqlTableName table) {
        return tracker.follows(table) || indirect.isParent(table);
    }

    boolean isFinished() {
        return transaction == null && reader.isFinished();
    }

    /** Whether a statement about a followed table has been passed. */
    boolean sawDdl() {
        return sawDdl;
    }

    /** Returns soon, with or without changes. A batch ends within a transaction only if that is large. */
    public Batch poll() {
        try {
            return nextBatch();
        } catch (BufferUnderflowException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw UNSUPPORTED_SOURCE.error(
                    e,
                    "cannot decode the binlog of MySQL at " + server.endpoint() + " after " + position,
                    "It is damaged, or holds something that MySQL 5.7 to 8.4 does not write: " + e,
                    START_OVER);
        }
    }

    private Batch nextBatch() {
        long start = System.nanoTime();
        boolean first = true;
        while (snapshot.waiting() < BATCH_ROWS && System.nanoTime() - start < BATCH_TIME.toNanos()) {
            if (transaction == null) {
                transaction = first ? reader.next() : reader.next(Duration.ZERO);
                first = false;
            }
            if (transaction == null) {
                position = skipping ? from : reader.position();
                break;
            }
            read(transaction);
        }
        return new Batch(snapshot.drain(), position, tracker.takeChanged());
    }

    private void read(Transaction current) {
        int limit = snapshot.waiting() + BATCH_ROWS;
        long bytes = 0;
        for (Transaction.Event event = current.next(); event != null; event = current.next()) {
            handle(current, event);
            bytes += event.raw().length();
            if ((snapshot.waiting() >= limit || bytes > 16 << 20) && !wasRead(current, event.number() + 1, 0)) {
                position = current.start().within(event.number() + 1, 0);
                return;
            }
        }
        position = current.end();
        current.close();
        transaction = null;
        skipping = false;
        tables.clear();
    }

    private boolean wasRead(Transaction current, int event, int row) {
        return skipping && from.covers(current, event, row);
    }

    private void handle(Transaction current, Transaction.Event event) {
        RawEvent raw = event.raw();
        if (raw.isTableMap()) {
            tables.put(raw.tableId(), new TableMap(raw, server.ignoresCase()));
        } else if (!raw.isStatement()) {
            rows(current, event, Objects.requireNonNull(tables.get(raw.tableId())));
        } else if (!wasRead(current, event.number(), 0)) {
            statement(current, event.number(), SchemaTracker.parse(QueryEvent.of(raw, server), current));
        }
    }

    private void statement(Transaction current, int number, LoggedStatement statement) {
        if (statement instanceof LoggedStatement.Write) {
            List<MysqlTableName> names = statement.tables();
            boolean reaches = names.isEmpty()
                    || names.stream()
                            .anyMatch(table -> tracker.follows(table)
                                    ? !snapshot.precedes(table, current, number)
                                    : indirect.forwardsWrites(table));
            if (reaches) {
                throw session("logged a write as a statement, without its rows,", "binlog_format = 'ROW'", current);
            }
            return;
        }
        indirect.forgetTriggers();
        List<Layout> before = List.copyOf(tracker.layouts());
        tracker.apply(statement, current, table -> !snapshot.precedes(table, current, number));
        if (statement.tables().stream().anyMatch(table -> tracker.follows(table) || indirect.dependsOn(table))) {
            sawDdl |= statement.tables().stream().anyMatch(tracker::follows);
            before.forEach(
                    old -> snapshot.checkOrder(old, tracker.layout(old.schema().name()), current, number));
            indirect = new IndirectWrites(server, subscription, tracker.layouts());
        }
    }

    private void rows(Transaction current, Transaction.Event event, TableMap map) {
        MysqlTableName table = map.name();
        int number = event.number();
        // Flink CDC's position is after the last row that it emitted, and its schema can be that of later DDL.
        if (wasRead(current, number, 0) && wasRead(current, number, new RowImages(event.raw(), map).skipAll() - 1)) {
            return;
        }
        if (indirect.isParent(table)) {
            indirect.check(table, new RowImages(event.raw(), map), current.start());
        }
        if (!tracker.follows(table) || snapshot.precedes(table, current, number)) {
            return;
        }
        RowImages rows = new RowImages(event.raw(), map);
        Layout layout = layoutOf(map, rows, current);
        List<MysqlColumn> columns = layout.schema().columns();
        JsonText json = new JsonText(server);
        for (int row = 0; rows.hasNext(); row++) {
            @Nullable Object[] before = rows.hasBefore() ? rows.next(false, columns, layout.decoded(), json) : null;
            @Nullable Object[] after = rows.hasAfter() ? rows.next(true, columns, layout.decoded(), json) : null;
            if (!wasRead(current, number, row)) {
                tracker.saw(layout, Objects.requireNonNull(after == null ? before : after));
                snapshot.add(new Change(layout, before, after, event.raw().second()), current, number, row);
            }
        }
    }

    private Layout layoutOf(TableMap map, RowImages rows, Transaction current) {
        Layout layout = tracker.layout(map.name());
        if (layout == null) {
            throw SOURCE_CHANGED.error(
                    "the binlog has rows of MySQL's table " + map.name() + " after " + current.start()
                            + ", but not the columns that it had then",
                    "The job started without this table, or from a point before its columns were changed.",
                    START_OVER);
        }
        if (!map.matches(layout.schema())) {
            throw SOURCE_CHANGED.error(
                    "the columns of MySQL's table " + map.name() + " have changed before " + current.start()
                            + ", without DDL in the binlog",
                    "A session with sql_log_bin = 0 can do that.",
                    START_OVER);
        }
        if (rows.hasPartialJson()) {
            throw session(
                    "logged only a part of a JSON value of " + map.name(), "binlog_row_value_options = ''", current);
        }
        if (!layout.decoded().stream().allMatch(rows::includes)) {
            throw session("logged only some columns of " + map.name(), "binlog_row_image = 'FULL'", current);
        }
        return layout;
    }

    private SourceException session(String what, String setting, Transaction current) {
        return UNSUPPORTED_SOURCE.error(
                "MySQL at " + server.endpoint() + " " + what + " after " + current.start(),
                "Every session that writes to the job's tables needs " + setting + ". See to that first.",
                START_OVER);
    }

    @Override
    public void close() {
        reader.close();
        if (transaction != null) {
            transaction.close();
        }
    }
}
