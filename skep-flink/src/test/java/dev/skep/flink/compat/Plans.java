package dev.skep.flink.compat;

import dev.skep.flink.narrowing.CheckedSink;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Plans streaming statements with Flink's real planner, and needs neither a cluster nor Hive. */
public final class Plans {
    public final TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());

    private @Nullable DataStream<RowData> sinkInput;

    /**
     * A table without a connector is a source and a sink. The option 'changes' may be 'upsert', and
     * one with the option 'own-watermark' also takes its watermark over and serves lookups.
     */
    @SuppressWarnings("deprecation") // Its successor takes no catalog object.
    public Plans(String... definitions) {
        flink.registerCatalog("c", new GenericInMemoryCatalog("c") {
            @Override
            public Optional<Factory> getFactory() {
                return Optional.of(new Tables());
            }
        });
        flink.useCatalog("c");
        Stream.of(definitions).forEach(flink::executeSql);
    }

    /** What the sink of an INSERT is given. */
    public DataStream<RowData> sinkInputOf(String insert) {
        var unused = flink.explainSql(insert, ExplainDetail.JSON_EXECUTION_PLAN);
        return Objects.requireNonNull(sinkInput);
    }

    private final class Tables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
            Map<String, String> options = context.getCatalogTable().getOptions();
            ChangelogMode changes =
                    "upsert".equals(options.get("changes")) ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
            return options.containsKey("own-watermark") ? new WatermarkedScan() : new Scan(changes);
        }

        @Override
        public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
            return new Target();
        }

        @Override
        public String factoryIdentifier() {
            return "plans";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }
    }

    public static final class NoLookup extends LookupFunction {
        @Override
        public Collection<RowData> lookup(RowData key) {
            return List.of();
        }
    }

    private static class Scan implements ScanTableSource {
        private final ChangelogMode changes;

        Scan(ChangelogMode changes) {
            this.changes = changes;
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return changes;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return SourceProvider.of(
                    new DataGeneratorSource<>(index -> new GenericRowData(0), 1, TypeInformation.of(RowData.class)));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "scan";
        }
    }

    private static final class WatermarkedScan extends Scan implements SupportsWatermarkPushDown, LookupTableSource {
        WatermarkedScan() {
            super(ChangelogMode.insertOnly());
        }

        @Override
        public void applyWatermark(WatermarkStrategy<RowData> watermarks) {}

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new NoLookup());
        }
    }

    private final class Target implements CheckedSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return (DataStreamSinkProvider) (ids, input) -> {
                sinkInput = input;
                return input.sinkTo(new DiscardingSink<>());
            };
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "target";
        }
    }
}
