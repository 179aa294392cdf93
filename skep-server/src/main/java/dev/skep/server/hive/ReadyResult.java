package dev.skep.server.hive;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.jspecify.annotations.Nullable;

/** A result that the endpoint has made itself. */
final class ReadyResult implements HiveOperation {
    private final List<WireColumn> columns;
    private final Deque<List<@Nullable Object>> rows = new ArrayDeque<>();
    private long position;

    /** @param columns the names, with spaces between. Each but a string has its type after a colon. */
    ReadyResult(String columns) {
        this.columns = Stream.of(columns.split("\\s+", -1))
                .map(column -> column.split(":", -1))
                .map(parts -> new WireColumn(parts[0], WireType.named(parts.length > 1 ? parts[1] : "string")))
                .toList();
    }

    /** Adds a row. Its last columns are null if they are left out. */
    synchronized void add(@Nullable Object... values) {
        rows.add(Arrays.asList(Arrays.copyOf(values, columns.size())));
    }

    @Override
    public boolean hasResult() {
        return true;
    }

    @Override
    public TGetOperationStatusResp status() {
        TGetOperationStatusResp status = new TGetOperationStatusResp(Statuses.success());
        status.setOperationState(TOperationState.FINISHED_STATE);
        status.setHasResultSet(true);
        status.setNumModifiedRows(-1);
        return status;
    }

    @Override
    public void await(Waiting waiting) {}

    @Override
    public List<WireColumn> columns(Waiting waiting) {
        return columns;
    }

    @Override
    public synchronized List<List<@Nullable Object>> fetch(int mostRows, Waiting waiting) {
        List<List<@Nullable Object>> page = Stream.generate(rows::removeFirst)
                .limit(Math.min(mostRows, rows.size()))
                .toList();
        position += page.size();
        return page;
    }

    @Override
    public synchronized long position() {
        return position;
    }

    @Override
    public List<String> log(int mostLines, boolean fromStart) {
        return List.of();
    }

    @Override
    public void cancel() {}

    @Override
    public void close() {}
}
