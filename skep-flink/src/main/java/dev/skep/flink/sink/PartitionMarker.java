package dev.skep.flink.sink;

import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableShape;
import dev.skep.flink.partition.CommitPlan;
import dev.skep.flink.partition.PartitionTimes;
import dev.skep.flink.partition.Policies;
import dev.skep.flink.partition.Readiness;
import dev.skep.flink.partition.WaitingPartitions;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The committer's part in marking partitions as ready: it keeps the state, and counts. */
final class PartitionMarker {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionMarker.class);

    private final HiveTable table;
    private final ListState<byte[]> state;
    private final Readiness readiness;
    private final Policies policies;
    private final Counter lateRows;

    PartitionMarker(SinkPlan sink, CommitPlan plan, ListState<byte[]> state, MetricGroup metrics, ClassLoader classes)
            throws Exception {
        Iterator<byte[]> stored = state.get().iterator();
        this.table = sink.table();
        Optional<WaitingPartitions> restored =
                stored.hasNext() ? Optional.of(WaitingPartitions.FORM.read(stored.next())) : Optional.empty();
        this.state = state;
        this.readiness = new Readiness(
                plan,
                sink.checkpointed()
                        ? new PartitionTimes(sink.table(), plan.options(), classes)::of
                        : partition -> Optional.empty(),
                System::currentTimeMillis,
                restored.map(WaitingPartitions::readiness).orElse(Readiness.State.START));
        this.policies = new Policies(sink.hive(), sink.table(), plan, classes);
        restored.ifPresent(policies::requireUnchanged);
        this.lateRows = metrics.counter("lateRows");
        metrics.gauge("waitingPartitions", readiness::waitingPartitions);
    }

    Readiness readiness() {
        return readiness;
    }

    void checkpoint(long checkpoint) throws Exception {
        state.update(List.of(WaitingPartitions.FORM.write(
                new WaitingPartitions(TableShape.of(table), table.location(), readiness.checkpoint(checkpoint)))));
    }

    void committedThrough(long checkpoint) {
        Readiness.Verdict verdict = readiness.committedThrough(checkpoint);
        policies.apply(verdict.ready(), false);
        if (verdict.lateRows() > 0) {
            lateRows.inc(verdict.lateRows());
            LOG.warn(
                    "Committed {} late rows to partitions of {} that were ready: {}",
                    verdict.lateRows(),
                    table.name(),
                    verdict.ready());
        }
    }

    void committedWholeInput() {
        readiness.checkpoint(Long.MAX_VALUE);
        policies.apply(readiness.committedThrough(Long.MAX_VALUE).ready(), true);
    }
}
