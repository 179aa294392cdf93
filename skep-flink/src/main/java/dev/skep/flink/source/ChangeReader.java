package dev.skep.flink.source;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.changes.ChangeRound;
import dev.skep.core.changes.ChangeStream;
import dev.skep.core.changes.StreamPosition;
import dev.skep.core.compact.HistoryClaims;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.read.AscendingIds;
import dev.skep.core.read.Scan;
import dev.skep.core.table.TableShape;
import dev.skep.flink.data.VectorReader;
import dev.skep.flink.runtime.Failures;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads a change stream's rounds on the task's thread, and plans them on another, since that can wait for a lock. */
final class ChangeReader implements SourceReader<RowData, ChangeSource.Progress> {
    private final SourcePlan plan;
    private final SourceMetrics metrics;
    private final HeldWatermark watermark;
    private final Scan scan;
    private final VectorReader[] readers;
    private final ChangeStream stream;
    private final ExecutorService planning = SharedThreads.group("skep-change-planning", 1);
    private final NavigableMap<Long, StreamPosition> checkpoints = new TreeMap<>();
    private final boolean checkpointed;
    private final Duration checkpointTimeout;
    private final List<FedTable> fed;
    private CompletableFuture<ChangeRound> next = new CompletableFuture<>();
    private ChangeSource.@Nullable Progress progress;
    private @Nullable HistoryKeeper history;
    private @Nullable ChangeRound round;
    private @Nullable Projection projection;

    /** When this round first took a row back. */
    private @Nullable Instant retractingSince;

    ChangeReader(
            SourcePlan plan,
            SourceReaderContext context,
            HeldWatermark watermark,
            boolean checkpointed,
            Duration checkpointTimeout,
            List<FedTable> fed) {
        this.fed = fed;
        this.plan = plan;
        this.metrics = new SourceMetrics(context.metricGroup());
        this.watermark = watermark;
        this.checkpointed = checkpointed;
        this.checkpointTimeout = checkpointTimeout;
        this.scan = plan.scan();
        this.readers = Projection.vectorReaders(scan);
        this.stream = new ChangeStream(
                plan.hive(),
                plan.table(),
                plan.filter(),
                new PartitionOrder(plan, context.getUserCodeClassLoader().asClassLoader())
                        .following()
                        .choice());
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<ChangeSource.Progress> splits) {
        ChangeSource.Progress start = splits.get(0);
        Failures.run(() -> start.table().requireSameTable(plan.table()));
        progress = start;
        history = new HistoryKeeper(
                new HistoryClaims(scan.storage(), plan.table()),
                UUID.fromString(start.splitId()),
                plan.options().get(SourceOptions.HISTORY_RETENTION));
        planAfter(Duration.ZERO, start.place());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the next round's own future.
    private void planAfter(Duration pause, StreamPosition place) {
        next.completeAsync(
                () -> {
                    Pause.of(pause);
                    return stream.begin(place);
                },
                planning);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException {
        try {
            if (round == null && !next.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            ChangeRound current = round == null ? begin() : round;
            do {
                Parallel.stopIfInterrupted();
                switch (current.advance(scan)) {
                    case CHANGE -> emit(current, output);
                    case END -> finish(current, output);
                    case SEARCHING -> {}
                }
            } while (holdsCheckpointsBack());
            return InputStatus.MORE_AVAILABLE;
        } catch (SkepException e) {
            throw Failures.forFlink(e);
        }
    }

    /**
     * A checkpoint between a row and its successor would commit an update as a delete, which ends the row's other columns.
     * Flink starts none during a call of the reader. A round that would let one expire has to admit it.
     */
    private boolean holdsCheckpointsBack() {
        return checkpointed
                && retractingSince != null
                && Instant.now().isBefore(retractingSince.plus(checkpointTimeout.dividedBy(2)));
    }

    private ChangeRound begin() {
        try {
            round = next.join();
        } catch (CompletionException e) {
            Failures.rethrow(e.getCause());
        }
        ChangeRound begun = Objects.requireNonNull(round);
        if (checkpointed) {
            Objects.requireNonNull(history).keepUnlessKept(begun.place());
        }
        return begun;
    }

    private void emit(ChangeRound current, ReaderOutput<RowData> output) {
        StreamPosition.Step step = current.step();
        if (projection == null || !projection.partition().equals(step.partition())) {
            projection = new Projection(plan.table(), plan.projection(), step.partition());
        }
        AscendingIds at = current.row();
        RowData row = projection.row(column -> readers[column].read(at.batch().column(column), at.position()), at::id);
        if (step.inserts()) {
            watermark.note(row);
        } else if (!plan.retracts()) {
            throw new SkepException(
                    ErrorCode.SOURCE_CHANGED,
                    "rows of " + plan.table().name() + " were changed or deleted, and the job can only add rows",
                    "A materialized table follows such changes if it has a PRIMARY KEY. Create it again with one.");
        } else {
            row.setRowKind(RowKind.DELETE);
            if (retractingSince == null) {
                retractingSince = Instant.now();
            }
        }
        output.collect(row);
        metrics.rowRead();
    }

    private void finish(ChangeRound current, ReaderOutput<RowData> output) {
        StreamPosition end = stream.finish(current);
        current.opened().forEach(metrics::splitRead);
        progress = at(end);
        round = null;
        retractingSince = null;
        watermark.releaseOwn();
        watermark.emitTo(output);
        next = new CompletableFuture<>();
        planAfter(plan.monitorInterval(), end);
    }

    private ChangeSource.Progress at(StreamPosition place) {
        return new ChangeSource.Progress(
                Objects.requireNonNull(progress).splitId(), TableShape.of(plan.table()), place);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return next.handle((planned, failure) -> null);
    }

    @Override
    public List<ChangeSource.Progress> snapshotState(long checkpoint) {
        if (progress == null) {
            return List.of();
        }
        if (retractingSince != null) {
            Failures.run(() -> fed.forEach(FedTable::requireNoAddedColumns));
        }
        ChangeSource.Progress now = round == null ? progress : at(round.place());
        checkpoints.put(checkpoint, now.place());
        notePosition(checkpoint, now);
        return List.of(now);
    }

    private void notePosition(long checkpoint, ChangeSource.Progress now) {
        JobRole.Streaming role = plan.role().stream();
        if (role == null || now.place().last() != null || now.place().equals(StreamPosition.START)) {
            return;
        }
        try {
            new ProgressFiles(scan.storage(), new Path(role.progressDirectory()))
                    .notePosition(
                            checkpoint,
                            now.splitId(),
                            plan.table().name(),
                            now.place().from().writeIds());
        } catch (IOException e) {
            LoggerFactory.getLogger(ChangeReader.class)
                    .warn("Could not note the position in {}: {}", plan.table().name(), e.toString());
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        StreamPosition durable = checkpoints.get(checkpoint);
        checkpoints.headMap(checkpoint, true).clear();
        if (durable != null && !durable.equals(StreamPosition.START)) {
            Objects.requireNonNull(history).keep(durable);
        }
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() throws IOException {
        planning.shutdownNow();
        try (stream) {
            if (round != null) {
                round.close();
            }
        }
    }
}
