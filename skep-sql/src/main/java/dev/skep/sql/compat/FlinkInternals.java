package dev.skep.sql.compat;

import java.util.function.UnaryOperator;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.DataTypeUtils;

/** The small things outside the engine that Flink offers only internally. */
public final class FlinkInternals {
    /** The option that gives a job its id before it is submitted. */
    public static final ConfigOption<String> JOB_ID = PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID;

    private FlinkInternals() {}

    /** Applies a change to a type and to each type nested in it. */
    public static DataType transform(DataType type, UnaryOperator<DataType> change) {
        return DataTypeUtils.transform(type, change::apply);
    }
}
