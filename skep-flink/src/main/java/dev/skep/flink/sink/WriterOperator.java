package dev.skep.flink.sink;

import dev.skep.core.SkepException;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.flink.runtime.Failures;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Stages rows, and reports the files ahead of each checkpoint's barrier. It keeps no state but that of its
 * {@link Retractions}, and knows nothing of Hive's transactions, so it can be rescaled freely.
 */
final class WriterOperator extends AbstractStreamOperator<Tuple5<String, Integer, String, Long, String>>
        implements OneInputStreamOperator<RowData, Tuple5<String, Integer, String, Long, String>>, BoundedOneInput {
    /** The components of a {@link StagedFile}. */
    static final TypeInformation<Tuple5<String, Integer, String, Long, String>> REPORT =
            Types.TUPLE(Types.STRING, Types.INT, Types.STRING, Types.LONG, Types.STRING);

    private static final long serialVersionUID = 1L;

    private final SinkPlan plan;
    private final @Nullable TableKey key;
    private final @Nullable RowEdits edits;
    private final @Nullable Retractions retractions;
    private transient @Nullable StagingWriter writer;
    private transient @Nullable ChangeBuffer changes;
    private transient @Nullable Consumer<RowData> intake;

    /** With neither a key nor edits, it appends. */
    WriterOperator(SinkPlan plan, @Nullable TableKey key, @Nullable RowEdits edits, @Nullable Retractions retractions) {
        this.retractions = retractions;
        this.key = key;
        this.edits = edits;
        this.plan = plan;
    }

    static StagedFile fileOf(Tuple5<String, Integer, String, Long, String> report) {
        return new StagedFile(report.f0, report.f1, report.f2, report.f3, StagedFile.Content.valueOf(report.f4));
    }

    @Override
    public void open() {
        StagingWriter created = new StagingWriter(plan);
        getMetricGroup().gauge("bufferedBytes", () -> created.memory() + (changes == null ? 0 : changes.memory()));
        getMetricGroup().gauge("stagedFiles", created::stagedFiles);
        getMetricGroup().gauge("stagedBytes", created::stagedBytes);
        writer = created;
        RowKeys keys = key == null ? null : new RowKeys(plan.table(), plan.rowType(), key);
        if (key == null || keys == null || key.rules().kind() == KeyRules.Kind.UNIQUE) {
            intake = edits == null ? created::write : edits.into(created, keys);
            return;
        }
        if (retractions != null) {
            retractions.setRuntimeContext(getRuntimeContext());
            retractions.open(DefaultOpenContext.INSTANCE);
        }
        ChangeBuffer buffer = new ChangeBuffer(keys, plan.rowType(), key.rules());
        changes = buffer;
        intake = change -> {
            buffer.add(change);
            buffer.keepTo(created.budget(), created);
        };
    }

    @Override
    public void processElement(StreamRecord<RowData> record) throws Exception {
        try {
            if (retractions == null) {
                Objects.requireNonNull(intake).accept(record.getValue());
            } else {
                retractions.accept(record.getValue(), Objects.requireNonNull(intake));
            }
        } catch (SkepException e) {
            throw Failures.forFlink(e);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        writer().expect(checkpoint);
        report();
        writer().expect(checkpoint + 1);
    }

    @Override
    public void endInput() {
        report();
    }

    private void report() {
        Failures.run(() -> {
            if (changes != null) {
                changes.drainInto(writer());
            }
            for (StagedFile file : writer().flush()) {
                output.collect(new StreamRecord<>(Tuple5.of(
                        file.partition(),
                        file.bucket(),
                        file.path(),
                        file.rows(),
                        file.content().name())));
            }
        });
    }

    private StagingWriter writer() {
        return Objects.requireNonNull(writer);
    }

    @Override
    public void close() throws Exception {
        if (writer != null) {
            writer.discard();
        }
        super.close();
    }
}
