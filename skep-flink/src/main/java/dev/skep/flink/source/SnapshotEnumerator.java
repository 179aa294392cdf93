package dev.skep.flink.source;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.SplitPlanner;
import dev.skep.core.read.TableRead;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.flink.data.PartitionData;
import dev.skep.flink.runtime.Failures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.table.connector.source.DynamicFilteringEvent;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Takes the snapshot, keeps it from Hive's cleaner, and hands out its splits one at a time. */
final class SnapshotEnumerator
        implements SplitEnumerator<SnapshotSplit, SnapshotSplit.Unassigned>, SupportsHandleExecutionAttemptSourceEvent {
    /** Each split opens its files, and reads its bucket's deletes, anew. */
    private static final long LEAST_SPLIT_BYTES = 8L << 20;

    private final SourcePlan plan;
    private final SplitEnumeratorContext<SnapshotSplit> context;
    private final Deque<SnapshotSplit> unassigned;
    private final Set<Integer> waiting = new LinkedHashSet<>();
    private final Set<Integer> finished = new HashSet<>();
    private boolean planned;
    private @Nullable JobSession session;
    private @Nullable TableRead read;
    private Predicate<String> partitionIsWanted = partition -> true;

    SnapshotEnumerator(SourcePlan plan, SplitEnumeratorContext<SnapshotSplit> context, SnapshotSplit.Unassigned state) {
        this.plan = plan;
        this.context = context;
        this.unassigned = new ArrayDeque<>(state.splits());
        this.planned = state.planned();
    }

    @Override
    public void start() {
        if (planned && unassigned.isEmpty()) {
            // A restored job may have finished with this source long ago, and would never let go.
            return;
        }
        String job = Objects.requireNonNullElseGet(
                context.metricGroup().getAllVariables().get("<job_id>"),
                () -> UUID.randomUUID().toString());
        JobSession joined = JobSession.join(job, plan.hive());
        session = joined;
        boolean restored = planned;
        context.callAsync(
                () -> {
                    TableRead locked = joined.session().read(plan.table(), plan.filter());
                    return new Snapshot(locked, restored ? List.of() : splitsOf(locked));
                },
                this::planned);
    }

    private List<ReadSplit> splitsOf(TableRead locked) {
        IdSnapshot earlier = plan.role().asOf().get(plan.table().name().qualified());
        if (earlier != null) {
            return locked.planAsOf(plan.sizes(), earlier);
        }
        return plan.projection().contains(Projection.ROW_ID)
                ? locked.planWithIds(plan.sizes())
                : locked.plan(plan.sizes());
    }

    private record Snapshot(TableRead read, List<ReadSplit> splits) {}

    private void planned(Snapshot snapshot, @Nullable Throwable failure) {
        Failures.rethrow(failure);
        read = snapshot.read();
        List<ReadSplit> splits =
                SplitPlanner.spread(snapshot.splits(), context.currentParallelism(), LEAST_SPLIT_BYTES);
        for (int i = 0; i < splits.size(); i++) {
            unassigned.add(SnapshotSplit.unread(String.valueOf(i), splits.get(i)));
        }
        planned = true;
        serveWaiting();
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        waiting.add(reader);
        if (planned) {
            serveWaiting();
        }
    }

    private void serveWaiting() {
        for (int reader : waiting) {
            if (!context.registeredReaders().containsKey(reader)) {
                continue;
            }
            SnapshotSplit split = unassigned.poll();
            while (split != null && !partitionIsWanted.test(split.files().partition())) {
                split = unassigned.poll();
            }
            if (split == null) {
                context.signalNoMoreSplits(reader);
                finished.add(reader);
            } else {
                context.assignSplit(split, reader);
            }
        }
        waiting.clear();
        if (finished.size() == context.currentParallelism()) {
            // The job's own commit might otherwise queue behind someone who waits for this lock.
            unlock();
            // A streaming job may outlive this source by months. A batch job may yet start another.
            if (plan.streaming()) {
                close();
            }
        }
    }

    /** The other side of a join has been read, and has told which partitions it can match. */
    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        // A source that the planner has rebuilt from two others no longer knows its keys.
        if (event instanceof DynamicFilteringEvent filtering
                && !plan.dynamicKeys().isEmpty()) {
            partitionIsWanted = partition -> filtering.getData().contains(dynamicKeysOf(partition));
        }
    }

    /** Under speculative execution, Flink sends events only this way. */
    @Override
    public void handleSourceEvent(int reader, int attempt, SourceEvent event) {
        handleSourceEvent(reader, event);
    }

    private RowData dynamicKeysOf(String partition) {
        HiveTable table = plan.table();
        List<String> values = PartitionNames.valuesOf(partition);
        return GenericRowData.of(plan.dynamicKeys().stream()
                .map(key -> table.indexOf(key) - table.columns().size())
                .map(i -> PartitionData.fromText(table.partitionKeys().get(i), values.get(i)))
                .toArray());
    }

    private void unlock() {
        if (read != null) {
            read.close();
            read = null;
        }
    }

    @Override
    public void addSplitsBack(List<SnapshotSplit> splits, int reader) {
        unassigned.addAll(splits);
        waiting.remove(reader);
        finished.remove(reader);
    }

    /** Readers ask when they are ready. */
    @Override
    public void addReader(int reader) {}

    @Override
    public SnapshotSplit.Unassigned snapshotState(long checkpoint) {
        return new SnapshotSplit.Unassigned(planned, List.copyOf(unassigned), null);
    }

    @Override
    public void close() {
        unlock();
        JobSession joined = session;
        session = null;
        if (joined != null) {
            joined.leave();
        }
    }
}
