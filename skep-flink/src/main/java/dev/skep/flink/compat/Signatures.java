package dev.skep.flink.compat;

import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.InputTypeStrategy;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.inference.TypeStrategy;

/** The signatures of Skep's own functions, in the form that Flink's planner asks for. */
public final class Signatures {
    private Signatures() {}

    /** Takes arguments of these types, and returns the first one's. */
    public static TypeInference returningFirstOf(DataType... arguments) {
        return of(InputTypeStrategies.explicitSequence(arguments), TypeStrategies.explicit(arguments[0]));
    }

    /** Takes any arguments, and returns the first one's type. */
    public static TypeInference returningFirstOfAny() {
        return of(InputTypeStrategies.WILDCARD, TypeStrategies.argument(0));
    }

    private static TypeInference of(InputTypeStrategy arguments, TypeStrategy result) {
        return TypeInference.newBuilder()
                .inputTypeStrategy(arguments)
                .outputTypeStrategy(result)
                .build();
    }
}
