package dev.skep.core.batch;

import java.io.IOException;
import java.util.List;

/** Puts one sink's batches into a table, each once, however often it is asked to. */
public interface Publisher {
    /** Makes what must exist before a job without checkpoints stages a file. */
    void prepare() throws IOException;

    /** Ends what a forerunner left open, and then tells how far the sink has come. */
    CommitHistory history() throws IOException;

    /**
     * Returns once the batch is in the table, whether this call or an earlier one put it there. The result has the
     * partition of each directory that was added, as far as that is known.
     */
    List<String> publish(StagedBatch batch) throws IOException;

    /** Says that the sink is running, while it has no rows to commit. */
    void noteAlive() throws IOException;

    /** Where the history is kept, for a message. */
    String ledgerName();
}
