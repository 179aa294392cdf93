package dev.skep.server.web;

import dev.skep.jobs.Caller;
import dev.skep.sql.result.ResultReceiver;

/** What the console can do. Each returns when it is done, or soon after its console is interrupted. */
public interface Actions {
    /**
     * The editor's text.
     *
     * @param hive whether it is in Hive's dialect
     */
    record Script(String sql, boolean streaming, boolean hive) {}

    /** The same actions, whose scripts can only look and query. */
    Actions readOnly();

    void execute(Script script, Caller console, ResultReceiver results);

    /** Returns once its job is under way. */
    void submit(String name, Script script, Caller console);

    /** A run, or the job with that id. */
    void stop(String name, Caller console);
}
