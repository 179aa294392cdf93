package dev.skep.flink.source;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.Failures;
import dev.skep.flink.runtime.StoredFormSerializer;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Reads a table as it is when the job starts, and then either ends or follows it. */
public final class HiveSource implements Source<RowData, SnapshotSplit, SnapshotSplit.Unassigned> {
    private static final long serialVersionUID = 1L;

    private final SourcePlan plan;
    private final @Nullable WatermarkStrategy<RowData> watermarks;

    HiveSource(SourcePlan plan, @Nullable WatermarkStrategy<RowData> watermarks) {
        this.plan = plan;
        this.watermarks = watermarks;
    }

    public TableName table() {
        return plan.table().name();
    }

    @Override
    public Boundedness getBoundedness() {
        return plan.follows() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
    }

    @Override
    public SplitEnumerator<SnapshotSplit, SnapshotSplit.Unassigned> createEnumerator(
            SplitEnumeratorContext<SnapshotSplit> context) {
        return restoreEnumerator(context, new SnapshotSplit.Unassigned(false, List.of(), null));
    }

    @Override
    public SplitEnumerator<SnapshotSplit, SnapshotSplit.Unassigned> restoreEnumerator(
            SplitEnumeratorContext<SnapshotSplit> context, SnapshotSplit.Unassigned state) {
        if (plan.follows() && plan.options().get(SourceOptions.INCLUDE) == SourceOptions.Include.LATEST) {
            throw Failures.forFlink(new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "the latest partition of %s can only be read in a temporal join".formatted(table()))
                    .withAdvice("Join it FOR SYSTEM_TIME AS OF a processing time, or set %s to all."
                            .formatted(SourceOptions.INCLUDE.key())));
        }
        if (state.planned() && plan.follows() != (state.position() != null)) {
            throw Failures.forFlink(new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            "%s was changed for %s since the job's state was saved"
                                    .formatted(SourceOptions.STREAMING.key(), table()))
                    .withAdvice("Change it back, or start the job without its state."));
        }
        return plan.follows()
                ? new FollowingEnumerator(plan, context, state)
                : new SnapshotEnumerator(plan, context, state);
    }

    @Override
    public SimpleVersionedSerializer<SnapshotSplit> getSplitSerializer() {
        return new StoredFormSerializer<>(SnapshotSplit.FORM);
    }

    @Override
    public SimpleVersionedSerializer<SnapshotSplit.Unassigned> getEnumeratorCheckpointSerializer() {
        return new StoredFormSerializer<>(SnapshotSplit.Unassigned.FORM);
    }

    @Override
    public SourceReader<RowData, SnapshotSplit> createReader(SourceReaderContext context) {
        return new SplitReader(plan, context, new HeldWatermark(plan.follows() ? watermarks : null, context));
    }
}
