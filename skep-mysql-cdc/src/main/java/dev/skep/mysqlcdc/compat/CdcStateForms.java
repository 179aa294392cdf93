package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.binlog.BinlogPosition;
import dev.skep.mysqlcdc.binlog.Gtids;
import dev.skep.mysqlcdc.capture.Chunk;
import dev.skep.mysqlcdc.capture.MovedRows;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.debezium.relational.TableEditor;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.debezium.relational.history.TableChanges.TableChangeType;
import java.math.BigDecimal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.FinishedSnapshotSplitInfo;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Skep's positions, bounds and schemas within Flink CDC's state, and reads those that Flink CDC wrote itself.
 * The names here are part of every checkpoint.
 */
final class CdcStateForms {
    // More keys of an offset.
    private static final String SERVER = "skep.server";
    private static final String CREATED = "skep.created";
    private static final String CHUNK = "skep.chunk";
    private static final String SCHEMA = "skep.schema";

    /** The one column of a stored table, whose comment is the schema's DDL, or empty until that is known. */
    private static final String DEFINITION = "skep.definition";

    private static final String OUTSET = "skep.outset.";

    private static final DateTimeFormatter MICROS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    private CdcStateForms() {}

    static TableId id(MysqlTableName table) {
        return new TableId(table.database(), null, table.table());
    }

    static MysqlTableName name(TableId id) {
        return new MysqlTableName(id.catalog(), id.table());
    }

    static BinlogOffset offset(BinlogPosition position) {
        Map<String, String> keys =
                new HashMap<>(Map.of(SERVER, position.server(), CREATED, Long.toString(position.created())));
        if (!position.gtids().isEmpty()) {
            keys.put(BinlogOffset.GTID_SET_KEY, position.gtids().toString());
        }
        return BinlogOffset.builder()
                .setBinlogFilePosition(position.file(), position.offset())
                .setSkipEvents(position.event())
                .setSkipRows(position.row())
                .setOffsetMap(keys)
                .build();
    }

    static BinlogOffset chunkOffset(BinlogPosition position, @Nullable TableSchema schema) {
        BinlogOffset offset = offset(position);
        offset.getOffset().put(CHUNK, "true");
        if (schema != null) {
            offset.getOffset().put(SCHEMA, schema.sql());
        }
        return offset;
    }

    static boolean isOfChunk(BinlogOffset offset) {
        return offset.getOffset().containsKey(CHUNK);
    }

    static BinlogPosition position(BinlogOffset offset) {
        Map<String, String> keys = offset.getOffset();
        return new BinlogPosition(
                keys.getOrDefault(SERVER, ""),
                Objects.requireNonNullElse(offset.getFilename(), ""),
                Long.parseLong(keys.getOrDefault(CREATED, "0")),
                Math.max(offset.getPosition(), BinlogPosition.FIRST_EVENT),
                Gtids.parse(Objects.requireNonNullElse(offset.getGtidSet(), "")),
                (int) offset.getRestartSkipEvents(),
                (int) offset.getRestartSkipRows());
    }

    static Chunk chunk(TableId table, String splitId, Object @Nullable [] start, Object @Nullable [] end) {
        return new Chunk(name(table), MySqlSnapshotSplit.extractChunkId(splitId), bound(start), bound(end));
    }

    static List<Chunk.Finished> finished(List<FinishedSnapshotSplitInfo> splits) {
        return splits.stream()
                .map(info -> finished(
                        chunk(info.getTableId(), info.getSplitId(), info.getSplitStart(), info.getSplitEnd()),
                        info.getHighWatermark()))
                .toList();
    }

    private static Chunk.Finished finished(Chunk chunk, BinlogOffset offset) {
        String schema = offset.getOffset().get(SCHEMA);
        return new Chunk.Finished(
                chunk, position(offset), schema == null ? null : TableSchema.parse(chunk.table(), schema));
    }

    static Object @Nullable [] stored(Chunk.@Nullable Bound bound) {
        return bound == null ? null : new Object[] {new String[] {bound.column(), bound.literal()}};
    }

    static Chunk.@Nullable Bound bound(Object @Nullable [] stored) {
        if (stored == null || stored[0] == null) {
            return null;
        }
        return stored[0] instanceof String[] own
                ? new Chunk.Bound(own[0], own[1])
                : new Chunk.Bound("", literal(stored[0]));
    }

    /** Flink CDC's bounds are the driver's objects. */
    private static String literal(Object value) {
        if (value instanceof Number number) {
            return value instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString();
        }
        if (value instanceof Boolean bit) {
            return bit ? "1" : "0";
        }
        if (value instanceof byte[] bytes) {
            return "_binary X'" + HexFormat.of().formatHex(bytes) + "'";
        }
        if (value instanceof Timestamp time) {
            return "'" + MICROS.format(time.toInstant().atOffset(ZoneOffset.UTC)) + "'";
        }
        if (value instanceof LocalDateTime time) {
            return "'" + MICROS.format(time) + "'";
        }
        if (value instanceof Time) {
            return "CAST('" + value + "' AS TIME(6))";
        }
        return value instanceof String text ? Server.literal(text) : "'" + value + "'";
    }

    static TableChange stored(TableSchema schema) {
        return stored(schema.name(), schema.sql());
    }

    /** Flink CDC would otherwise parse the table's present definition. */
    static TableChange unknown(MysqlTableName table) {
        return stored(table, "");
    }

    private static TableChange stored(MysqlTableName table, String sql) {
        Column only = Column.editor().name(DEFINITION).type("TEXT").comment(sql).create();
        return new TableChange(
                TableChangeType.CREATE,
                Table.editor().tableId(id(table)).addColumn(only).create());
    }

    static Optional<TableSchema> schema(TableId id, TableChange stored) {
        return Optional.ofNullable(stored.getTable().columnWithName(DEFINITION))
                .map(Column::comment)
                .filter(sql -> !sql.isEmpty())
                .map(sql -> TableSchema.parse(name(id), sql));
    }

    /** The schema as ever, and a further column for each key of the offset. */
    static TableChange stored(MovedRows.Outset outset) {
        TableEditor table = stored(outset.schema()).getTable().edit();
        offset(outset.position())
                .getOffset()
                .forEach((key, value) -> table.addColumn(Column.editor()
                        .name(OUTSET + key)
                        .type("TEXT")
                        .comment(value)
                        .create()));
        return new TableChange(TableChangeType.CREATE, table.create());
    }

    static Optional<MovedRows.Outset> outset(MySqlSnapshotSplit split) {
        TableChange stored = split.getTableSchemas().get(split.getTableId());
        if (stored == null || stored.getTable().columnWithName(OUTSET + SERVER) == null) {
            return Optional.empty();
        }
        Map<String, String> keys = stored.getTable().columns().stream()
                .filter(column -> column.name().startsWith(OUTSET) && column.comment() != null)
                .collect(Collectors.toMap(column -> column.name().substring(OUTSET.length()), Column::comment));
        return schema(split.getTableId(), stored)
                .map(schema -> new MovedRows.Outset(position(new BinlogOffset(keys)), schema));
    }

    /** A schema that Debezium has kept. */
    static Optional<TableSchema> debeziumSchema(TableId id, TableChange stored) {
        Table table = stored.getTable();
        if (table.columns().isEmpty() || table.columnWithName(DEFINITION) != null) {
            return Optional.empty();
        }
        List<String> parts = new ArrayList<>(
                table.columns().stream().map(CdcStateForms::definition).toList());
        if (!table.primaryKeyColumnNames().isEmpty()) {
            parts.add(table.primaryKeyColumnNames().stream()
                    .map(MysqlTableName::quote)
                    .collect(Collectors.joining(", ", "PRIMARY KEY (", ")")));
        }
        // Debezium does not note indexes on expressions, so there may be one.
        parts.add("KEY (())");
        String charset = table.defaultCharsetName() == null ? "" : " CHARSET " + table.defaultCharsetName();
        return Optional.of(TableSchema.parse(name(id), "CREATE TABLE t (" + String.join(", ", parts) + ")" + charset));
    }

    private static String definition(Column column) {
        String name = column.typeName().toUpperCase(Locale.ROOT);
        String type = name.replaceAll(" (SIGNED|UNSIGNED|ZEROFILL|BINARY)", "");
        String size = "";
        if (type.equals("ENUM") || type.equals("SET")) {
            size = "(" + String.join(",", column.enumValues()) + ")";
        } else if (column.length() > 0 && !type.contains("TEXT") && !type.contains("BLOB")) {
            size = "(" + column.length()
                    + column.scale().map(scale -> ", " + scale).orElse("") + ")";
        }
        return MysqlTableName.quote(column.name()) + " " + type + size
                + (name.contains("UNSIGNED") || name.contains("ZEROFILL") ? " UNSIGNED" : "")
                + (column.charsetName() == null ? "" : " CHARSET " + column.charsetName())
                + (column.isOptional() ? " NULL" : " NOT NULL")
                + (column.isAutoIncremented() ? " AUTO_INCREMENT" : "");
    }
}
