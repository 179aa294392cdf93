package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.Secrets;
import dev.skep.sql.result.ResultReceiver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds an operation's rows and progress until someone asks for them. */
final class BufferedOutput implements Caller, ResultReceiver {
    static final int MAX_ROWS = 100_000;
    private static final int MAX_LINES = 1000;

    private final Interruption interruption = new Interruption();
    private final Deque<String> lines = new ArrayDeque<>();
    private final List<Operation.Result> results = new ArrayList<>();
    private int rowCount;

    @Override
    public synchronized void progress(String line) {
        if (lines.size() == MAX_LINES) {
            lines.removeFirst();
        }
        lines.add(Secrets.hide(line));
    }

    @Override
    public Interruption interruption() {
        return interruption;
    }

    @Override
    public synchronized ResultReceiver.Rows begin(List<String> columns) {
        Operation.Result result = new Operation.Result(List.copyOf(columns), new ArrayList<>());
        results.add(result);
        return row -> add(result, row);
    }

    private synchronized void add(Operation.Result result, List<? extends @Nullable Object> row) {
        if (++rowCount > MAX_ROWS) {
            throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "an operation holds at most " + MAX_ROWS + " rows")
                    .withAdvice("Add a LIMIT, or give a receiver that takes the rows as they arrive.");
        }
        result.rows().add(Collections.unmodifiableList(new ArrayList<@Nullable Object>(row)));
    }

    synchronized List<Operation.Result> results() {
        return results.stream()
                .map(result -> new Operation.Result(result.columns(), List.copyOf(result.rows())))
                .toList();
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }
}
