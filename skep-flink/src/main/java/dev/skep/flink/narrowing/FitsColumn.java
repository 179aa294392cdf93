package dev.skep.flink.narrowing;

import dev.skep.flink.compat.Signatures;
import java.util.List;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/**
 * {@link NarrowingCheck} in a form that SQL text can call and that a compiled plan can hold, since it has no settings but its
 * arguments. These are the value and three constants: the column's name, its type, and whether text is checked. Any
 * further arguments are ignored.
 *
 * <p>Compiled plans hold the name of this class, so it must not be renamed or moved.
 */
public final class FitsColumn extends ScalarFunction implements SpecializedFunction {
    private static final long serialVersionUID = 1L;

    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
        CallContext call = context.getCallContext();
        DataType given = call.getArgumentDataTypes().get(0).toInternal();
        return new Bound(
                call.getArgumentDataTypes().stream().map(DataType::toInternal).toList(),
                NarrowingCheck.ifNarrowing(
                                call.getArgumentValue(1, String.class).orElseThrow(),
                                given.getLogicalType(),
                                LogicalTypeParser.parse(
                                        call.getArgumentValue(2, String.class).orElseThrow(),
                                        context.getBuiltInClassLoader()),
                                call.getArgumentValue(3, Boolean.class).orElseThrow())
                        .orElse(null));
    }

    /** Flink insists on this method, and calls that of {@link Bound}. */
    @SuppressWarnings("DoNotCallSuggester")
    public Object eval(Object... arguments) {
        throw new IllegalStateException("The function has not been specialized");
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return Signatures.returningFirstOfAny();
    }

    /** The function for one call. */
    public static final class Bound extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        private final DataType[] arguments;

        /** Null if the optimizer has put a constant that fits in the place of the value. */
        private final @Nullable NarrowingCheck check;

        public Bound(List<DataType> arguments, @Nullable NarrowingCheck check) {
            this.arguments = arguments.toArray(DataType[]::new);
            this.check = check;
        }

        public @Nullable Object eval(@Nullable Object value, @Nullable Object... others) {
            return check == null ? value : check.pass(value);
        }

        @Override
        public TypeInference getTypeInference(DataTypeFactory types) {
            return Signatures.returningFirstOf(arguments);
        }
    }
}
