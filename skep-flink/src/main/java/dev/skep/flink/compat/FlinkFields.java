package dev.skep.flink.compat;

import org.apache.flink.api.common.functions.Function;

/** The private fields of Flink's runtime that this module sets. */
public final class FlinkFields {
    private static final String GENERATED_CLASS = "org.apache.flink.table.runtime.generated.GeneratedClass";

    public static final PrivateField<String> GENERATED_CODE = new PrivateField<>(GENERATED_CLASS, "code", String.class);

    /** The same code, cut into methods that are small enough for the JVM. Flink compiles this one. */
    public static final PrivateField<String> SPLIT_CODE =
            new PrivateField<>(GENERATED_CLASS, "splitCode", String.class);

    public static final PrivateField<Function> USER_FUNCTION = new PrivateField<>(
            "org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator", "userFunction", Function.class);

    private FlinkFields() {}
}
