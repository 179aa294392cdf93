package dev.skep.flink.source;

/** A source that reads records in the order in which they were written, as from a topic or from files. */
public interface LogSource {
    /** Whether it gives changes other than inserts. */
    boolean updates();

    /** The name of a log that is read from its start and has dropped its older deletes. Otherwise empty. */
    String compactedLog();
}
