package dev.skep.flink.sink;

import dev.skep.core.SkepException;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.runtime.Failures;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Gives a copy of each row's key. */
final class RowKeySelector implements KeySelector<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final HiveTable table;
    private final RowType rowType;
    private final TableKey key;
    private transient @Nullable RowKeys keys;

    RowKeySelector(HiveTable table, RowType rowType, TableKey key) {
        this.table = table;
        this.rowType = rowType;
        this.key = key;
    }

    RowKeys keys() {
        if (keys == null) {
            keys = new RowKeys(table, rowType, key);
        }
        return keys;
    }

    @Override
    public RowData getKey(RowData row) {
        try {
            return keys().copyOfKey(row);
        } catch (SkepException e) {
            throw Failures.forFlink(e);
        }
    }
}
