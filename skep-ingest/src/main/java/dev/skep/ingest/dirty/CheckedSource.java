package dev.skep.ingest.dirty;

import dev.skep.flink.runtime.Failures;
import dev.skep.flink.source.LogSource;
import java.io.Serializable;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.watermark.WatermarkDeclaration;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * A source whose format gives a {@link DirtyRecord} for each record that it rejects. The first one stops the job,
 * unless they are drained into a {@link DeadLetterTable}. The state is the connector's own either way.
 */
public final class CheckedSource<S extends SourceSplit, C>
        implements Source<RowData, S, C>, DynamicParallelismInference, LogSource {
    private static final long serialVersionUID = 1L;

    /**
     * One reading of a table.
     *
     * @param deadLetterTable as the table's option has it
     * @param extent the same for two scans of the table exactly if they read the same records in the same way
     * @param updates whether it gives changes other than inserts
     */
    public record Scan(ObjectIdentifier table, @Nullable String deadLetterTable, String extent, boolean updates)
            implements Serializable {}

    private final Scan scan;
    private final Source<RowData, S, C> source;
    private final SerializableFunction<RowData, RowData> unwrap;
    private final String compactedLog;
    private final transient @Nullable Consumer<DirtyRecord> outlet;

    /**
     * @param unwrap finds the format's row within the connector's
     * @param compactedLog see {@link #compactedLog()}
     */
    public CheckedSource(
            Source<RowData, S, C> source,
            Scan scan,
            SerializableFunction<RowData, RowData> unwrap,
            String compactedLog) {
        this(source, scan, unwrap, compactedLog, null);
    }

    private CheckedSource(
            Source<RowData, S, C> source,
            Scan scan,
            SerializableFunction<RowData, RowData> unwrap,
            String compactedLog,
            @Nullable Consumer<DirtyRecord> outlet) {
        this.compactedLog = compactedLog;
        this.source = source;
        this.scan = scan;
        this.unwrap = unwrap;
        this.outlet = outlet;
    }

    @Override
    public boolean updates() {
        return scan.updates();
    }

    @Override
    public String compactedLog() {
        return compactedLog;
    }

    public Scan scan() {
        return scan;
    }

    /** The same checks around another source, which is made of this one's. */
    Source<RowData, ?, ?> around(UnaryOperator<Source<RowData, ?, ?>> wrapper) {
        return new CheckedSource<>(wrapper.apply(source), scan, unwrap, compactedLog);
    }

    /** For use in one task. */
    public CheckedSource<S, C> drainingTo(Consumer<DirtyRecord> taskOutlet) {
        return new CheckedSource<>(source, scan, unwrap, compactedLog, taskOutlet);
    }

    @Override
    public SourceReader<RowData, S> createReader(SourceReaderContext context) throws Exception {
        return new FilteringReader<>(source.createReader(context), this::admit);
    }

    private boolean admit(RowData row) {
        if (!(unwrap.apply(row) instanceof DirtyRecord dirty)) {
            return true;
        }
        if (outlet == null) {
            throw Failures.forFlink(dirty.asFailure(scan.table().getObjectName()));
        }
        outlet.accept(dirty);
        return false;
    }

    @Override
    public int inferParallelism(Context context) {
        return source instanceof DynamicParallelismInference own
                ? own.inferParallelism(context)
                : context.getParallelismInferenceUpperBound();
    }

    @Override
    public Boundedness getBoundedness() {
        return source.getBoundedness();
    }

    @Override
    public SplitEnumerator<S, C> createEnumerator(SplitEnumeratorContext<S> context) throws Exception {
        return source.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<S, C> restoreEnumerator(SplitEnumeratorContext<S> context, C state) throws Exception {
        return source.restoreEnumerator(context, state);
    }

    @Override
    public SimpleVersionedSerializer<S> getSplitSerializer() {
        return source.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<C> getEnumeratorCheckpointSerializer() {
        return source.getEnumeratorCheckpointSerializer();
    }

    @Override
    public Set<? extends WatermarkDeclaration> declareWatermarks() {
        return source.declareWatermarks();
    }
}
