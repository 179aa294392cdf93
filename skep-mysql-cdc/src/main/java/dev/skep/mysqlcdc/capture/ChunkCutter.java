package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.INVALID_OPTION;

import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts one table into chunks of about equal size, by asking the server for each next bound. */
public final class ChunkCutter {
    private final Server server;
    private final MysqlTableName table;
    private final int rows;
    private final ChunkColumn column;
    private Chunk.@Nullable Bound start;
    private int number;

    /** Goes on with the chunk that has this number and starts at this bound. */
    public ChunkCutter(
            Server server,
            Subscription subscription,
            MysqlTableName table,
            int rows,
            int number,
            Chunk.@Nullable Bound start) {
        this.server = server;
        this.table = table;
        this.rows = rows;
        this.number = number;
        this.start = start;
        TableSchema schema = server.schema(table);
        column = start == null
                ? new ChunkColumn(server, schema, choose(Layout.of(schema, subscription, server), subscription))
                : ChunkColumn.of(server, subscription, schema, start);
    }

    /** A row must stay in one chunk for as long as it has its key, or its changes could come out of order. */
    public static String choose(Layout layout, Subscription subscription) {
        TableSchema schema = layout.schema();
        List<String> key = layout.key().stream()
                .map(index -> schema.columns().get(index).name())
                .toList();
        Optional<String> asked =
                subscription.chunkColumn().or(() -> key.stream().findFirst());
        MysqlColumn column = asked.flatMap(schema::column).orElse(null);
        if (column == null
                || List.of(Kind.JSON, Kind.GEOMETRY).contains(column.type().kind())
                || (!key.isEmpty() && !key.contains(column.name()))) {
            throw INVALID_OPTION.error(
                    "cannot cut MySQL's table " + schema.name() + " into chunks"
                            + asked.map(name -> " by " + name).orElse(""),
                    "Set 'scan.incremental.snapshot.chunk.key-column' to "
                            + (key.isEmpty()
                                    ? "a column with an index."
                                    : "a column of its key (" + String.join(", ", key)
                                            + "), or leave the option out."));
        }
        return column.name();
    }

    /** The table's last chunk has no end. */
    public Chunk next() {
        String order = column.expression();
        String where = start != null
                ? " WHERE " + order + " > " + column.sql(start)
                : column.column().nullable() ? " WHERE " + order + " IS NOT NULL" : "";
        Chunk.Bound end = server
                .query(
                        "SELECT " + ColumnSelection.of(column.column()) + " FROM " + table.sql() + where + " ORDER BY "
                                + order + " LIMIT " + (start == null ? rows : rows - 1) + ", 1",
                        row -> Objects.requireNonNull(ColumnSelection.read(row, 1, column.column())))
                .stream()
                .findFirst()
                .map(column::bound)
                .orElse(null);
        Chunk chunk = new Chunk(table, number++, start, end);
        start = end;
        return chunk;
    }
}
