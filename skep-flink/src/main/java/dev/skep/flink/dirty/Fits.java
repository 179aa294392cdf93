package dev.skep.flink.dirty;

import dev.skep.flink.compat.LogicalTypes;
import dev.skep.flink.compat.Signatures;
import dev.skep.flink.narrowing.NarrowingCheck;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A {@link NarrowingCheck} as a function of the Table API.
 *
 * <p>A plan's text names the function by its class and by a digest of its serialized form, and operator ids hash that
 * text. If the package, the name or a field that is not transient changes, savepoints no longer resume.
 */
public final class Fits extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final LogicalType from;
    private final LogicalType to;
    private final boolean checkText;
    private transient @Nullable NarrowingCheck check;

    public Fits(NarrowingCheck check) {
        this.column = check.column();
        this.from = check.from();
        this.to = check.to();
        this.checkText = check.includesText();
    }

    public @Nullable Object eval(@Nullable Object value) {
        if (check == null) {
            check = new NarrowingCheck(column, from, to, checkText);
        }
        return check.pass(value);
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return Signatures.returningFirstOf(LogicalTypes.toDataType(from).toInternal());
    }
}
