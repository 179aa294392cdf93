package dev.skep.ingest.compat;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;

/** Runs a format's decoder outside the place that Flink has for it. */
public final class Decoders {
    private Decoders() {}

    /** A copy that has not been opened. */
    public static <T extends Serializable> T copy(T decoder, ClassLoader classes)
            throws IOException, ClassNotFoundException {
        return InstantiationUtil.clone(decoder, classes);
    }

    /** An opened copy, whose metrics go nowhere. */
    public static DeserializationSchema<RowData> openCopy(DeserializationSchema<RowData> schema) throws IOException {

        try {
            DeserializationSchema<RowData> own = InstantiationUtil.clone(schema);
            own.open(new DeserializationSchema.InitializationContext() {
                @Override
                public MetricGroup getMetricGroup() {
                    return new UnregisteredMetricsGroup();
                }

                @Override
                public UserCodeClassLoader getUserCodeClassLoader() {
                    return SimpleUserCodeClassLoader.create(Decoders.class.getClassLoader());
                }
            });
            return own;
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    public static Collector<RowData> addingTo(List<RowData> rows) {
        return new ListCollector<>(rows);
    }
}
