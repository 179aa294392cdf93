package dev.skep.doris;

import java.util.Map;
import java.util.Set;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Answers {@code 'connector' = 'doris'}. */
public final class DorisFactory implements DynamicTableSinkFactory {
    /** The minor release of Flink that the sink is built for. */
    static final String SUPPORTED_FLINK = "2.2";

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        String flink = FlinkVersion.current().toString();
        if (!flink.equals(SUPPORTED_FLINK)) {
            throw new ValidationException("This installation is Flink %s, and Skep's Doris sink is built for Flink %s."
                    .formatted(flink, SUPPORTED_FLINK));
        }
        Map<String, String> given = context.getCatalogTable().getOptions();
        DorisOptions.RENAMED.forEach((old, current) -> {
            if (given.containsKey(old)) {
                throw new ValidationException("Doris has no option %s here. Use %s.".formatted(old, current));
            }
        });
        FactoryUtil.createTableFactoryHelper(this, context).validateExcept(DorisOptions.HEADERS);
        return new DorisTableSink(
                DorisDestination.of(Configuration.fromMap(given)),
                context.getCatalogTable().getResolvedSchema(),
                context.getConfiguration());
    }

    @Override
    public String factoryIdentifier() {
        return "doris";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return DorisOptions.REQUIRED;
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return DorisOptions.OPTIONAL;
    }
}
