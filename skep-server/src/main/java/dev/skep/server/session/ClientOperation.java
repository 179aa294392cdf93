package dev.skep.server.session;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.Secrets;
import dev.skep.sql.Operation;
import dev.skep.sql.SqlSession;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.script.SourceText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a client, which runs in the background. It never waits for its client: rows that have not been
 * fetched are kept, up to the limit. Safe for use by several threads.
 */
public final class ClientOperation implements AutoCloseable {
    private static final int MOST_LOG_LINES = 1000;
    private static final int PAGE_BYTES = 4 << 20;

    /** How far the statement is. It may be waiting for the session's earlier ones while it is RUNNING. */
    public enum State {
        RUNNING,
        FINISHED,
        CANCELLED,
        FAILED
    }

    /**
     * Rows of the result, each with its kind.
     *
     * @param last whether the statement has finished, and no row is left
     */
    public record Page(List<RowData> rows, boolean last) {}

    private final UUID id = UUID.randomUUID();
    private final Instant started = Instant.now();
    private final Interruption interruption = new Interruption();
    private final Deque<String> log = new ArrayDeque<>();
    private final Function<ResolvedSchema, ResultSpool> spools;
    private final Consumer<ClientOperation> onClose;

    private volatile @Nullable Operation work;
    private State state = State.RUNNING;
    private boolean closed;
    private @Nullable Instant ended;
    private @Nullable Throwable failure;
    private @Nullable ResultHeader header;
    private @Nullable ResultSpool spool;
    private @Nullable String job;

    ClientOperation(Function<ResolvedSchema, ResultSpool> spools, Consumer<ClientOperation> onClose) {
        this.spools = spools;
        this.onClose = onClose;
    }

    void start(SqlSession session, String sql, Map<String, String> overlay) {
        Output output = new Output();
        Operation begun = session.executeForClient(new SourceText("the statement", sql), overlay, output, output);
        work = begun;
        begun.whenDone(this::end);
    }

    private synchronized void end(Optional<Throwable> outcome) {
        failure = outcome.orElse(null);
        ended = Instant.now();
        state = outcome.map(cause ->
                        interruption.isRequested() && Diagnosis.of(cause).code() == ErrorCode.INTERRUPTED
                                ? State.CANCELLED
                                : State.FAILED)
                .orElse(State.FINISHED);
        if (failure != null) {
            dropRows();
        }
        notifyAll();
    }

    public UUID id() {
        return id;
    }

    public synchronized State state() {
        return state;
    }

    public Instant started() {
        return started;
    }

    public synchronized Optional<Instant> ended() {
        return Optional.ofNullable(ended);
    }

    /** Why it has failed or was cancelled. {@link ErrorReport} writes that for a person, without secrets. */
    public synchronized Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Empty until the result has begun, and for good if the statement has none. */
    public synchronized Optional<ResultHeader> header() {
        return Optional.ofNullable(header);
    }

    /** The id of the last job that it has started in order to write. */
    public synchronized Optional<String> job() {
        return Optional.ofNullable(job);
    }

    /** Waits for the end, but no longer than that. */
    public synchronized State awaitEnd(Duration longest) {
        await(longest, () -> false);
        return state;
    }

    /** The same, or until the condition holds of the result that has begun. Returns whether either has come. */
    public synchronized boolean awaitEndOrResult(Duration longest, Predicate<ResultHeader> condition) {
        return await(longest, () -> header != null && condition.test(header));
    }

    /**
     * Takes the next rows, and waits so long for the first. A page may be empty and yet not the last. Once the statement
     * has failed or been cancelled this throws, so a part of a result is never taken for the whole.
     */
    public synchronized Page fetch(int mostRows, Duration longest) {
        await(longest, () -> spool != null && !spool.isEmpty());
        if (failure != null) {
            throw Diagnosis.of(failure).toException();
        }
        if (closed) {
            throw new SkepException(ErrorCode.INTERRUPTED, "the statement has been closed");
        }
        List<RowData> rows = spool == null ? List.of() : spool.take(mostRows, PAGE_BYTES);
        boolean last = state == State.FINISHED && (spool == null || spool.isEmpty());
        if (last) {
            dropRows();
        }
        return new Page(rows, last);
    }

    private boolean await(Duration longest, BooleanSupplier condition) {
        long deadline = System.nanoTime() + longest.toNanos();
        try {
            while (state == State.RUNNING && !closed && !condition.getAsBoolean()) {
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Takes the lines of progress that have not been taken yet. They hold no secret. */
    public synchronized List<String> takeLog(int mostLines) {
        return Stream.generate(log::removeFirst)
                .limit(Math.min(mostLines, log.size()))
                .toList();
    }

    /** Asks it to stop, and does not wait. A write that has committed by then counts as finished. */
    public void cancel() {
        interruption.cancel();
        Optional.ofNullable(work).ifPresent(Operation::cancel);
    }

    /** Cancels it if it still runs, and drops its rows. */
    @Override
    public void close() {
        cancel();
        synchronized (this) {
            closed = true;
            dropRows();
            notifyAll();
        }
        onClose.accept(this);
    }

    private void dropRows() {
        if (spool != null) {
            spool.close();
            spool = null;
        }
    }

    private synchronized void begin(ResultHeader given) {
        header = given;
        spool = closed ? null : spools.apply(given.schema());
        notifyAll();
    }

    private synchronized void add(RowData row) {
        if (spool != null) {
            spool.add(row);
            notifyAll();
        }
    }

    /** What the session tells of the statement. */
    private final class Output implements Caller, ResultReceiver {
        @Override
        public void progress(String line) {
            synchronized (ClientOperation.this) {
                if (log.size() == MOST_LOG_LINES) {
                    log.removeFirst();
                }
                log.add(Secrets.hide(line));
            }
        }

        @Override
        public void jobStarted(String started) {
            synchronized (ClientOperation.this) {
                job = started;
            }
        }

        @Override
        public Interruption interruption() {
            return interruption;
        }

        @Override
        public Optional<Consumer<RowData>> beginTyped(ResultHeader given) {
            ClientOperation.this.begin(given);
            return Optional.of(ClientOperation.this::add);
        }

        @Override
        public ResultReceiver.Rows begin(List<String> columns) {
            List<List<? extends @Nullable Object>> rows = new ArrayList<>();
            return new ResultReceiver.Rows() {
                @Override
                public void add(List<? extends @Nullable Object> row) {
                    rows.add(row);
                }

                @Override
                public void end() {
                    ListedRows listing = ListedRows.of(columns, rows);
                    ClientOperation.this.begin(listing.header());
                    listing.rows().forEach(ClientOperation.this::add);
                }
            };
        }
    }
}
