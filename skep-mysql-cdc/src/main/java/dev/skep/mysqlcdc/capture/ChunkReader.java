package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.Commits;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a chunk as it stands at one position of the binlog, and locks no row.
 *
 * <p>It selects the rows, and then applies the binlog's changes from before the SELECT until after it. By key, applying
 * a change that the SELECT has already seen does no harm.
 */
public final class ChunkReader {
    private static final int ATTEMPTS = 20;
    private static final Duration MARGIN = Duration.ofMillis(250);
    private static final Duration OLDEST_START = Duration.ofSeconds(5);

    private final Server server;
    private final Subscription subscription;
    /** Where the binlog ended at recent times. */
    private final NavigableMap<Long, BinlogPosition> ends = new TreeMap<>();

    public ChunkReader(Server server, Subscription subscription) {
        this.server = server;
        this.subscription = subscription;
    }

    /** The chunk's rows as inserts, with the table's schema. */
    public Batch read(Chunk chunk) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Optional<Batch> batch = tryToRead(chunk, attempt == ATTEMPTS - 1);
            if (batch.isPresent()) {
                return batch.get();
            }
            ends.clear();
        }
        throw UNSUPPORTED_SOURCE.error(
                "cannot take a snapshot of MySQL's table " + chunk.table() + " while it changes",
                "A chunk is read again after DDL, and in a table without a key after any change to its rows.",
                "Give the table a primary key, or pause its writers, and run the job again.");
    }

    private Optional<Batch> tryToRead(Chunk chunk, boolean last) {
        BinlogPosition low = recentEnd();
        Commits.awaitVisible(server, low);
        server.beginWithoutDdl(chunk.table());
        TableSchema whole = server.exactSchema(chunk.table());
        Layout layout = Layout.of(whole, subscription, server);
        TableSchema schema = whole.map(column -> column.withComplete(layout.wants(whole.indexOf(column.name()))));
        Chunk.Bound bound = chunk.start() == null ? chunk.end() : chunk.start();
        ChunkColumn column = bound == null ? null : ChunkColumn.of(server, subscription, whole, bound);
        List<@Nullable Object[]> rows = select(chunk, layout, column);
        BinlogPosition high = BinlogPosition.end(server);
        ends.put(System.nanoTime(), high);
        server.execute("COMMIT");

        List<Change> changes = new ArrayList<>();
        Start start = new Start(low, Map.of(chunk.table(), schema), Map.of(), List.of());
        BinlogPosition reached;
        try (BinlogChangeReader reader =
                new BinlogChangeReader(server, new OneTable(subscription, chunk.table()), start, high)) {
            do {
                Batch batch = reader.poll();
                changes.addAll(within(chunk, column, batch.changes()));
                reached = batch.position();
            } while (!reader.isFinished() && !reader.sawDdl());
            if (reader.sawDdl() || (layout.key().isEmpty() && !changes.isEmpty())) {
                return Optional.empty();
            }
        } catch (SourceException e) {
            // What happened before a later SELECT does not matter to this chunk.
            if (last || e.mayPass()) {
                throw e;
            }
            return Optional.empty();
        }
        List<Change> inserts = apply(changes, rows, layout).stream()
                .map(row -> new Change(layout, null, row, 0))
                .toList();
        return Optional.of(new Batch(inserts, reached.withGtidsOf(high), List.of(schema)));
    }

    /** Where the binlog ended a moment ago. Some releases report an XA COMMIT as finished just before the tables show it. */
    private BinlogPosition recentEnd() {
        long settled = System.nanoTime() - MARGIN.toNanos();
        ends.headMap(settled - OLDEST_START.toNanos()).clear();
        Map.Entry<Long, BinlogPosition> end = ends.floorEntry(settled);
        if (end != null) {
            return end.getValue();
        }
        BinlogPosition now = BinlogPosition.end(server);
        ends.put(System.nanoTime(), now);
        Uninterruptibles.sleepUninterruptibly(MARGIN);
        return now;
    }

    private List<@Nullable Object[]> select(Chunk chunk, Layout layout, @Nullable ChunkColumn column) {
        List<MysqlColumn> columns = layout.schema().columns();
        int[] places = layout.decoded().stream().toArray();
        StringJoiner query =
                new StringJoiner(", ", "SELECT ", " FROM " + chunk.table().sql());
        layout.decoded().stream().forEach(place -> query.add(ColumnSelection.of(columns.get(place))));
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        if (column != null && chunk.start() != null) {
            where.add(column.expression() + " >= " + column.sql(chunk.start()));
        }
        if (column != null && chunk.end() != null) {
            boolean withNulls = chunk.start() == null && column.column().nullable();
            where.add(column.expression() + " < " + column.sql(chunk.end())
                    + (withNulls ? " OR " + column.expression() + " IS NULL" : ""));
        }
        return server.query(query + where.toString(), result -> {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < places.length; i++) {
                row[places[i]] = ColumnSelection.read(result, i + 1, columns.get(places[i]));
            }
            return row;
        });
    }

    /** The changes to this chunk, as deletes and inserts. */
    private static List<Change> within(Chunk chunk, @Nullable ChunkColumn column, List<Change> changes) {
        List<Change> halves = new ArrayList<>();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (Change change : changes) {
            if (change.before() != null) {
                halves.add(new Change(change.layout(), change.before(), null, 0));
                rows.add(change.before());
            }
            if (change.after() != null) {
                halves.add(new Change(change.layout(), null, change.after(), 0));
                rows.add(change.after());
            }
        }
        if (column == null) {
            return halves;
        }
        int[] places = column.locate(
                rows,
                Stream.of(chunk.start(), chunk.end()).filter(Objects::nonNull).toList());
        List<Change> inside = new ArrayList<>();
        for (int i = 0; i < places.length; i++) {
            if (places[i] == (chunk.start() == null ? 0 : 1)) {
                inside.add(halves.get(i));
            }
        }
        return inside;
    }

    private static List<@Nullable Object[]> apply(List<Change> changes, List<@Nullable Object[]> rows, Layout layout) {
        if (changes.isEmpty()) {
            return rows;
        }
        Map<List<Object>, @Nullable Object[]> byKey = new LinkedHashMap<>();
        rows.forEach(row -> byKey.put(keyOf(row, layout), row));
        for (Change change : changes) {
            if (change.before() != null) {
                byKey.remove(keyOf(change.before(), layout));
            }
            if (change.after() != null) {
                byKey.put(keyOf(change.after(), layout), change.after());
            }
        }
        return new ArrayList<>(byKey.values());
    }

    private static List<Object> keyOf(@Nullable Object[] row, Layout layout) {
        return layout.key().stream()
                .map(place -> Objects.requireNonNull(row[place]))
                .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value)
                .toList();
    }

    /** A subscription, narrowed to one table. */
    record OneTable(Subscription whole, MysqlTableName only) implements Subscription {
        @Override
        public boolean includes(MysqlTableName table) {
            return table.equals(only);
        }

        @Override
        public List<String> columns(TableSchema table) {
            return whole.columns(table);
        }

        @Override
        public List<String> key(TableSchema table) {
            return whole.key(table);
        }

        @Override
        public void check(Layout layout, Server server) {}

        @Override
        public Optional<String> chunkColumn() {
            return whole.chunkColumn();
        }

        @Override
        public boolean ignores(UnloggedChange change) {
            return whole.ignores(change);
        }
    }
}
