package dev.skep.flink.data;

import dev.skep.flink.compat.Signatures;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.jspecify.annotations.Nullable;

/**
 * Gives the fields of a ROW as columns, and no row for NULL. A filter and a projection would do the same, but the
 * optimizer would copy the ROW's expression into each, and evaluate it many times.
 */
public final class RowFields extends TableFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private final DataType type;

    public RowFields(DataType type) {
        this.type = type.toInternal();
    }

    public void eval(@Nullable RowData row) {
        if (row != null) {
            collect(row);
        }
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return Signatures.returningFirstOf(type);
    }
}
