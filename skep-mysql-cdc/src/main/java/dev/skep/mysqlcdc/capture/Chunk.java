package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/** The rows of a table from one bound up to the next, in MySQL's order. A table's chunks are numbered in that order. */
public record Chunk(
        MysqlTableName table,
        int number,
        @Nullable Bound start,
        @Nullable Bound end) {
    /**
     * A value of a column, as a literal of SQL.
     *
     * @param column "" for the subscription's chunk column, or else the first of the table's key
     */
    public record Bound(String column, String literal) {}

    /**
     * A chunk whose rows were delivered as they stood at a position.
     *
     * @param schema the table's schema there. It is needed only for the table's earliest position
     */
    public record Finished(
            Chunk chunk, BinlogPosition position, @Nullable TableSchema schema) {}
}
