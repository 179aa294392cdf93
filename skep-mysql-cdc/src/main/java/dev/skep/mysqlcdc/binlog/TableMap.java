package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** How the row events that follow it store each column of a table. */
public final class TableMap {
    private final MysqlTableName name;
    private final List<Cell> cells = new ArrayList<>();

    public TableMap(RawEvent event, boolean anyCase) {
        ByteBuffer in = event.body();
        name = name(in, anyCase);
        byte[] types = BinlogNumbers.take(in, (int) BinlogNumbers.packed(in));
        BinlogNumbers.packed(in);
        for (byte type : types) {
            cells.add(Cell.of(type & 0xFF, in));
        }
    }

    static MysqlTableName nameIn(RawEvent event, boolean anyCase) {
        return name(event.body(), anyCase);
    }

    private static MysqlTableName name(ByteBuffer in, boolean anyCase) {
        BinlogNumbers.skip(in, 8);
        return MysqlTableName.of(text(in), text(in), anyCase);
    }

    private static String text(ByteBuffer in) {
        String text = new String(BinlogNumbers.take(in, (int) BinlogNumbers.packed(in)), StandardCharsets.UTF_8);
        BinlogNumbers.skip(in, 1);
        return text;
    }

    public MysqlTableName name() {
        return name;
    }

    List<Cell> cells() {
        return cells;
    }

    /** Whether the rows can be those of this definition, as far as the binlog describes them. */
    public boolean matches(TableSchema schema) {
        int count = schema.columns().size();
        if (schema.hiddenColumns() ? cells.size() < count : cells.size() != count) {
            return false;
        }
        for (int i = 0; i < count; i++) {
            ColumnType type = schema.columns().get(i).type();
            if (!cells.get(i).stores(type)) {
                return false;
            }
        }
        return true;
    }
}
