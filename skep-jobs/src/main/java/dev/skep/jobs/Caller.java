package dev.skep.jobs;

/** Whoever waits for some work: a command, a page of the console, or a program. */
public interface Caller {
    /** Takes a line about how the work goes. The line may hold a secret, which the caller hides before showing it. */
    void progress(String line);

    /** Takes a line with a running job's figures, which the next such line makes stale. */
    default void figures(String line) {
        progress(line);
    }

    default void warn(String line) {
        progress("warning: " + line);
    }

    /** Is told when a statement that writes has become a job. */
    default void jobStarted(String id) {}

    /** Is told, after the line that says so, when a job runs or materialized tables are being kept. */
    default void underWay() {}

    /** How the caller asks the work to stop. */
    Interruption interruption();
}
