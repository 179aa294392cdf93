package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.Transaction;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the changes that the snapshot already holds. Each chunk was read at a position of its own, so between a
 * table's first and last position it depends on the row's chunk. Changes are collected, and looked up together.
 */
final class ChunkFilter {
    private record Table(
            List<Chunk.Finished> chunks, List<Chunk.Bound> bounds, Chunk.Finished first, BinlogPosition last) {}

    /** A change, with the table's chunks if it must be looked up in them. */
    private record Waiting(Change change, @Nullable Table table, Transaction transaction, int event, int row) {}

    private final Server server;
    private final Subscription subscription;
    private final Map<MysqlTableName, Table> tables = new LinkedHashMap<>();
    private final List<Waiting> waiting = new ArrayList<>();

    ChunkFilter(Server server, Subscription subscription, List<Chunk.Finished> finished) {
        this.server = server;
        this.subscription = subscription;
        Map<MysqlTableName, List<Chunk.Finished>> byTable = new LinkedHashMap<>();
        finished.forEach(one -> byTable.computeIfAbsent(one.chunk().table(), table -> new ArrayList<>())
                .add(one));
        byTable.forEach((table, chunks) -> tables.put(table, summarize(chunks)));
    }

    private static Table summarize(List<Chunk.Finished> chunks) {
        chunks.sort(Comparator.comparingInt(one -> one.chunk().number()));
        Chunk.Finished first = chunks.get(0);
        BinlogPosition last = first.position();
        for (Chunk.Finished one : chunks) {
            boolean tied = !first.position().isBefore(one.position());
            if (one.position().isBefore(first.position()) || (tied && first.schema() == null)) {
                first = one;
            }
            last = last.isBefore(one.position()) ? one.position() : last;
        }
        List<Chunk.Bound> bounds = chunks.stream()
                .skip(1)
                .map(one -> Objects.requireNonNull(one.chunk().start()))
                .toList();
        return new Table(chunks, bounds, first, last);
    }

    Set<MysqlTableName> tables() {
        return tables.keySet();
    }

    @Nullable
    TableSchema earliestSchema(MysqlTableName name) {
        Table table = tables.get(name);
        return table == null ? null : table.first().schema();
    }

    /** Whether a whole event comes before all chunks of a table. */
    boolean precedes(MysqlTableName name, Transaction transaction, int event) {
        Table table = tables.get(name);
        return table != null && table.first().position().covers(transaction, event, Integer.MAX_VALUE);
    }

    /** Stops at DDL in the middle of a snapshot that changes the order of its chunks. */
    void checkOrder(Layout old, @Nullable Layout next, Transaction transaction, int event) {
        Table table = tables.get(old.schema().name());
        if (table == null
                || next == null
                || old.schema().isAbsent()
                || table.bounds().isEmpty()
                || !table.last().covers(transaction, event, 0)) {
            return;
        }
        MysqlColumn before = column(table, old).column();
        if (next.schema()
                .column(before.name())
                .filter(after -> after.id().equals(before.id()) && before.type().sortsLike(after.type()))
                .isEmpty()) {
            throw ChunkColumn.changed(old.schema().name(), before.name());
        }
    }

    private ChunkColumn column(Table table, Layout layout) {
        return ChunkColumn.of(
                server, subscription, layout.schema(), table.bounds().get(0));
    }

    int waiting() {
        return waiting.size();
    }

    void add(Change change, Transaction transaction, int event, int row) {
        Table table = tables.get(change.layout().schema().name());
        boolean unsure = table != null && table.last().covers(transaction, event, row);
        waiting.add(new Waiting(change, unsure ? table : null, transaction, event, row));
    }

    /** The changes that were added since the last call and are not in the snapshot. */
    List<Change> drain() {
        Map<Layout, List<Waiting>> unsure = new HashMap<>();
        waiting.stream()
                .filter(one -> one.table() != null)
                .forEach(one -> unsure.computeIfAbsent(one.change().layout(), layout -> new ArrayList<>())
                        .add(one));
        IdentityHashMap<@Nullable Object[], BinlogPosition> positions = new IdentityHashMap<>();
        unsure.forEach((layout, changes) -> locate(layout, changes, positions));

        List<Change> changes = new ArrayList<>(waiting.size());
        for (Waiting one : waiting) {
            Change change = one.change();
            @Nullable Object[] before = isInSnapshot(one, change.before(), positions) ? null : change.before();
            @Nullable Object[] after = isInSnapshot(one, change.after(), positions) ? null : change.after();
            if (before != null && after != null && !hasNewKey(change.layout(), before, after)) {
                changes.add(change);
                continue;
            }
            if (before != null) {
                changes.add(new Change(change.layout(), before, null, change.second()));
            }
            if (after != null) {
                changes.add(change.asInsert());
            }
        }
        waiting.clear();
        return changes;
    }

    /** An update of a key is a delete and an insert to a consumer that goes by that key. */
    private static boolean hasNewKey(Layout layout, @Nullable Object[] before, @Nullable Object[] after) {
        for (int place : layout.allKeys()) {
            if (!Objects.deepEquals(before[place], after[place])) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInSnapshot(
            Waiting one,
            @Nullable Object @Nullable [] row,
            IdentityHashMap<@Nullable Object[], BinlogPosition> positions) {
        BinlogPosition position = one.table() == null || row == null ? null : positions.get(row);
        return position != null && position.covers(one.transaction(), one.event(), one.row());
    }

    private void locate(
            Layout layout, List<Waiting> changes, IdentityHashMap<@Nullable Object[], BinlogPosition> positions) {
        Table table = Objects.requireNonNull(changes.get(0).table());
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (Waiting one : changes) {
            if (one.change().before() != null) {
                rows.add(one.change().before());
            }
            if (one.change().after() != null) {
                rows.add(one.change().after());
            }
        }
        int[] chunks = table.bounds().isEmpty()
                ? new int[rows.size()]
                : column(table, layout).locate(rows, table.bounds());
        for (int i = 0; i < chunks.length; i++) {
            positions.put(rows.get(i), table.chunks().get(chunks[i]).position());
        }
    }
}
