package dev.skep.flink.compat;

import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** The private fields of Flink's runtime that Skep reads or sets. */
public final class FlinkFields {
    private static final String GENERATED_CLASS = "org.apache.flink.table.runtime.generated.GeneratedClass";
    private static final String COLLECT_SINK = "org.apache.flink.streaming.api.operators.collect.CollectSinkFunction";

    public static final PrivateField<String> GENERATED_CODE = new PrivateField<>(GENERATED_CLASS, "code", String.class);

    /** The same code, cut into methods that are small enough for the JVM. Flink compiles this one. */
    public static final PrivateField<String> SPLIT_CODE =
            new PrivateField<>(GENERATED_CLASS, "splitCode", String.class);

    public static final PrivateField<Function> USER_FUNCTION = new PrivateField<>(
            "org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator", "userFunction", Function.class);

    @SuppressWarnings("rawtypes") // A class literal has no type arguments.
    public static final PrivateField<TypeSerializer> COLLECT_SERIALIZER =
            new PrivateField<>(COLLECT_SINK, "serializer", TypeSerializer.class);

    /** The accumulator from which the client takes a query's last rows. */
    public static final PrivateField<String> COLLECT_ACCUMULATOR =
            new PrivateField<>(COLLECT_SINK, "accumulatorName", String.class);

    private FlinkFields() {}
}
