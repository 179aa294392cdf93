package dev.skep.sql;

import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.result.ResultReceiver;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Passes a session's progress and results to the operation at hand. The session's parts outlive each operation. */
final class CurrentOutput implements Caller, ResultReceiver {

    private final Caller owner;
    private volatile Caller caller;
    private volatile ResultReceiver results = ResultReceiver.NONE;

    /** @param owner gets the progress outside operations */
    CurrentOutput(Caller owner) {
        this.owner = owner;
        this.caller = owner;
    }

    void redirectDuring(Runnable work, Caller waiting, ResultReceiver receiver) {
        caller = waiting;
        results = receiver;
        try {
            work.run();
        } finally {
            caller = owner;
            results = ResultReceiver.NONE;
        }
    }

    @Override
    public void progress(String line) {
        caller.progress(line);
    }

    @Override
    public void figures(String line) {
        caller.figures(line);
    }

    @Override
    public void warn(String line) {
        caller.warn(line);
    }

    @Override
    public void jobStarted(String id) {
        caller.jobStarted(id);
    }

    @Override
    public void underWay() {
        caller.underWay();
    }

    @Override
    public Interruption interruption() {
        return caller.interruption();
    }

    @Override
    public ResultReceiver.Rows begin(List<String> columns) {
        return results.begin(columns);
    }

    @Override
    public void accept(List<String> columns, List<? extends List<? extends @Nullable Object>> rows) {
        results.accept(columns, rows);
    }

    @Override
    public Optional<Consumer<RowData>> beginTyped(ResultHeader header) {
        return results.beginTyped(header);
    }

    @Override
    public void flush() {
        results.flush();
    }
}
