package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.server.session.ClientOperation;
import dev.skep.sql.result.ResultHeader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.RowData;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TJobExecutionStatus;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.apache.hive.service.rpc.thrift.TProgressUpdateResp;
import org.jspecify.annotations.Nullable;

/**
 * A statement that the engine runs. Clients fetch only from one that has finished, so a streaming query is reported as
 * finished once its result has begun, and a later failure is that of a fetch.
 */
final class SubmittedStatement implements HiveOperation {
    private static final int MOST_LOG_LINES = 1000;

    private final ClientOperation operation;
    private final boolean expectsResult;
    private final Duration timeout;
    private final Runnable keepAlive;
    private final Optional<SharedThreads.Timer> timer;
    private final AtomicLong position = new AtomicLong();
    private final List<String> log = new ArrayList<>();
    private int linesSent;
    private boolean jobIsLogged;
    private volatile boolean timedOut;

    /**
     * @param timeout zero for none
     * @param keepAlive tells the session that its client is still waiting
     */
    SubmittedStatement(ClientOperation operation, boolean expectsResult, Duration timeout, Runnable keepAlive) {
        this.operation = operation;
        this.expectsResult = expectsResult;
        this.timeout = timeout;
        this.keepAlive = keepAlive;
        this.timer = timeout.isZero()
                ? Optional.empty()
                : Optional.of(SharedThreads.after("skep-query-timeout", timeout, this::timeOut));
    }

    private void timeOut() {
        timedOut = true;
        operation.cancel();
    }

    @Override
    public boolean hasResult() {
        return operation.state() == ClientOperation.State.FINISHED
                ? operation.header().isPresent()
                : operation.header().isPresent() || expectsResult;
    }

    @Override
    public TGetOperationStatusResp status() {
        boolean ready = operation.awaitEndOrResult(Waiting.STEP, ResultHeader::streaming);
        ClientOperation.State state = operation.state();
        TGetOperationStatusResp status = new TGetOperationStatusResp(Statuses.success());
        status.setOperationState(
                switch (state) {
                    case RUNNING ->
                        ready && isStreaming() ? TOperationState.FINISHED_STATE : TOperationState.RUNNING_STATE;
                    case FINISHED -> TOperationState.FINISHED_STATE;
                    case CANCELLED -> timedOut ? TOperationState.TIMEDOUT_STATE : TOperationState.CANCELED_STATE;
                    case FAILED -> TOperationState.ERROR_STATE;
                });
        if (state != ClientOperation.State.RUNNING) {
            timer.ifPresent(SharedThreads.Timer::cancel);
            failure().map(Statuses::of).ifPresent(error -> {
                status.setErrorMessage(error.getErrorMessage());
                status.setSqlState(error.getSqlState());
                status.setErrorCode(error.getErrorCode());
            });
        }
        status.setHasResultSet(hasResult());
        // JDBC's value for a count that is not known.
        status.setNumModifiedRows(-1);
        status.setOperationStarted(operation.started().toEpochMilli());
        operation.ended().ifPresent(end -> status.setOperationCompleted(end.toEpochMilli()));
        status.setProgressUpdateResponse(progress());
        return status;
    }

    /** Flink knows no share of the work that is done. With this state, Beeline prints the log in place of a bar. */
    private synchronized TProgressUpdateResp progress() {
        collectLog();
        return new TProgressUpdateResp(
                List.of(),
                List.of(),
                operation.state() == ClientOperation.State.FINISHED ? 1 : 0,
                TJobExecutionStatus.NOT_AVAILABLE,
                log.isEmpty() ? "" : log.get(log.size() - 1),
                operation.started().toEpochMilli());
    }

    private boolean isStreaming() {
        return operation.header().filter(ResultHeader::streaming).isPresent();
    }

    private Optional<Throwable> failure() {
        return timedOut && operation.state() == ClientOperation.State.CANCELLED
                ? Optional.of(new SkepException(
                        ErrorCode.INTERRUPTED,
                        "the statement has reached its timeout of " + timeout.toSeconds() + " s"))
                : operation.failure();
    }

    private void throwIfFailed() {
        failure().ifPresent(failure -> {
            // An Error, such as that of a user's function, must not end the connection's thread.
            throw new CompletionException(failure);
        });
    }

    @Override
    public void await(Waiting waiting) {
        waiting.until(() -> operation.awaitEndOrResult(Waiting.STEP, ResultHeader::streaming));
        throwIfFailed();
    }

    @Override
    public List<WireColumn> columns(Waiting waiting) {
        waiting.until(() -> operation.awaitEndOrResult(Waiting.STEP, header -> true));
        if (operation.header().isEmpty()) {
            throwIfFailed();
        }
        return operation.header().map(header -> new WireRows(header).columns()).orElse(List.of());
    }

    @Override
    public List<List<@Nullable Object>> fetch(int mostRows, Waiting waiting) {
        List<RowData> rows = new ArrayList<>();
        try {
            waiting.until(() -> {
                keepAlive.run();
                ClientOperation.Page page = operation.fetch(mostRows, Waiting.STEP);
                return rows.addAll(page.rows()) || page.last();
            });
        } catch (RuntimeException e) {
            throwIfFailed();
            throw e;
        }
        position.addAndGet(rows.size());
        return operation
                .header()
                .map(WireRows::new)
                .map(wire -> rows.stream().map(wire::valuesOf).toList())
                .orElse(List.of());
    }

    @Override
    public long position() {
        return position.get();
    }

    private void collectLog() {
        operation
                .header()
                .flatMap(ResultHeader::job)
                .filter(job -> !jobIsLogged)
                .ifPresent(job -> {
                    jobIsLogged = true;
                    log.add("The query has started as job " + job);
                });
        log.addAll(operation.takeLog(MOST_LOG_LINES));
        int dropped = Math.max(0, log.size() - MOST_LOG_LINES);
        log.subList(0, dropped).clear();
        linesSent = Math.max(0, linesSent - dropped);
    }

    @Override
    public synchronized List<String> log(int mostLines, boolean fromStart) {
        collectLog();
        int first = fromStart ? 0 : linesSent;
        linesSent = first + Math.min(mostLines, log.size() - first);
        return List.copyOf(log.subList(first, linesSent));
    }

    @Override
    public void cancel() {
        operation.cancel();
    }

    @Override
    public void close() {
        timer.ifPresent(SharedThreads.Timer::cancel);
        operation.close();
    }
}
