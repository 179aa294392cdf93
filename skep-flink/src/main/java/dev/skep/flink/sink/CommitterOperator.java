package dev.skep.flink.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.SinkState;
import dev.skep.core.compact.AutoCompaction;
import dev.skep.core.key.TableKey;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.RunningOperators;
import dev.skep.flink.runtime.Failures;
import java.io.IOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the {@link Committer} when to act. It runs as one task, which also joins all the writers
 * into one failover region, and its input must be aligned: a file belongs to the checkpoint whose
 * barrier follows its report.
 */
final class CommitterOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<Tuple5<String, Integer, String, Long, String>, Void>, BoundedOneInput {
    private static final long serialVersionUID = 1L;
    private static final Logger STEPS = LoggerFactory.getLogger(CommitStep.class);

    private final SinkPlan plan;
    private final CommitterPlan own;
    private transient @Nullable Running running;
    private transient @Nullable ProgressReport progress;
    private transient boolean gotRows;
    private transient boolean inputEnded;

    private record Running(
            Committer committer,
            AutoCompaction compaction,
            PartitionMarker marker,
            ListState<byte[]> state,
            Counter commits,
            Counter rows) {}

    CommitterOperator(SinkPlan plan, CommitterPlan own) {
        this.own = own;
        this.plan = plan;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        CommitSettings settings = new CommitSettings(
                plan.hive(),
                plan.table(),
                plan.staging(),
                plan.acceptDuplicates(),
                own.kind(),
                RunningOperators.localDirectoryOf(this),
                step -> STEPS.debug("Commit to {} has reached {}", plan.table().name(), step));
        ProgressReport.Plan reporting = own.progress();
        progress = reporting == null ? null : new ProgressReport(plan.hive(), reporting);
        ListState<byte[]> state = state(context, "skep-sink");
        try {
            Committer committer = new Committer(settings, firstSinkId());
            AutoCompaction compaction = new AutoCompaction(
                    plan.hive(), plan.table(), new Path(plan.staging().root()));
            getMetricGroup().gauge("keysRead", committer::keysRead);
            getMetricGroup().gauge("lastCommitMillis", committer::lastCommitMillis);
            getMetricGroup().gauge("millisSinceCommit", committer::millisSinceCommit);
            getMetricGroup().gauge("compactions", compaction::compactions);
            getMetricGroup().gauge("failedCompactions", compaction::failures);
            running = new Running(
                    committer,
                    compaction,
                    new PartitionMarker(
                            plan,
                            own.partitions(),
                            state(context, "skep-partitions"),
                            getMetricGroup(),
                            getUserCodeClassloader()),
                    state,
                    getMetricGroup().counter("commits"),
                    getMetricGroup().counter("committedRows"));
            Iterator<byte[]> stored = state.get().iterator();
            boolean restored = stored.hasNext();
            if (own.needsEmptyTable() && !restored) {
                BareDeletes.requireNoRows(plan.hive(), plan.table());
            }
            if (restored) {
                committer.restore(SinkState.FORM.read(stored.next()));
            } else if (plan.checkpointed()) {
                committer.start();
            } else {
                committer.startWithoutCheckpoints();
            }
            Mirror mirror = own.mirror();
            if (mirror != null && !restored) {
                mirror.requireNoEarlierRows(plan.hive(), plan.table(), committer.sinkId());
            } else if (mirror != null && committer.lastCommit().sequence() > 0) {
                mirror.note(plan.hive(), plan.table(), committer.sinkId(), true);
            }
            if (own.endless()) {
                committer.readKeys();
            }
        } catch (SkepException e) {
            throw Failures.forFlink(e);
        }
        count();
    }

    private static ListState<byte[]> state(StateInitializationContext context, String name) throws Exception {
        return context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>(name, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    }

    /** The operator's id keeps apart two sinks of one statement. */
    private String firstSinkId() {
        String origin = plan.statementToken() + "/" + RunningOperators.idOf(this) + "/"
                + plan.table().createTime();
        return UUID.nameUUIDFromBytes(origin.getBytes(UTF_8)).toString();
    }

    @Override
    public void processElement(StreamRecord<Tuple5<String, Integer, String, Long, String>> report) {
        add(WriterOperator.fileOf(report.getValue()));
    }

    private void add(StagedFile file) {
        Mirror mirror = own.mirror();
        if (mirror != null && !gotRows) {
            Failures.run(() ->
                    mirror.note(plan.hive(), plan.table(), running().committer().sinkId(), false));
        }
        running().committer().add(file);
        gotRows = true;
        // A stream never finishes a table without partitions.
        if (file.content() == StagedFile.Content.ROWS
                && namesPartitions()
                && (plan.table().isPartitioned() || !plan.checkpointed())) {
            running().marker().readiness().rowsArrived(file.partition(), file.rows());
        }
    }

    /** Otherwise each row stays in the partition that it is in, whichever it was staged for. */
    private boolean namesPartitions() {
        TableKey key = own.kind().key();
        return key == null
                || plan.table().partitionKeys().stream()
                        .allMatch(column -> key.rules().writes(column.name()));
    }

    @Override
    public void processWatermark(Watermark mark) {
        running().marker().readiness().watermarkArrived(mark.getTimestamp());
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        SinkState state = running().committer().checkpoint(context.getCheckpointId());
        running().state().update(List.of(SinkState.FORM.write(state)));
        running().marker().checkpoint(context.getCheckpointId());
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        Failures.run(() -> {
            for (List<String> directories : running().committer().commitThrough(checkpoint)) {
                if (plan.table().kind() == HiveTable.Kind.FULL_ACID) {
                    running().compaction().committed(directories);
                }
            }
            running().marker().committedThrough(checkpoint);
            if (inputEnded) {
                finishCompacting(List.of());
            }
            if (progress != null) {
                progress.committedThrough(checkpoint, running().committer());
            }
        });
        count();
    }

    /** With checkpoints, the last files wait for the one that Flink takes after the end of input. */
    @Override
    public void endInput() {
        inputEnded = true;
        running().marker().readiness().inputEnded();
        if (!plan.checkpointed()) {
            Failures.run(this::commitWholeInput);
            count();
        }
    }

    private void commitWholeInput() {
        String named = own.namedPartition();
        if (named != null && !gotRows) {
            try {
                add(plan.staging().newEmptyFile(new Storage(plan.hive()), plan.table(), named));
            } catch (IOException e) {
                throw Storage.failed("stage an empty file for " + plan.table().name(), e);
            }
        }
        List<String> partitions = running().committer().commitWholeInput();
        running().marker().committedWholeInput();
        finishCompacting(partitions);
    }

    private void finishCompacting(Collection<String> partitions) {
        if (plan.table().kind() == HiveTable.Kind.FULL_ACID) {
            running().compaction().finish(partitions, own.kind().overwrites());
        }
    }

    private void count() {
        Running now = running();
        now.rows().inc(now.committer().committedRows() - now.rows().getCount());
        now.commits().inc(now.committer().commits() - now.commits().getCount());
    }

    private Running running() {
        return Objects.requireNonNull(running);
    }

    @Override
    public void close() throws Exception {
        if (running != null) {
            running.compaction().close();
            running.committer().close();
        }
        super.close();
    }
}
