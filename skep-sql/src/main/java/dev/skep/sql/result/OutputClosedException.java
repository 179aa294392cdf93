package dev.skep.sql.result;

import java.io.IOException;

/** The reader of the results has gone, as {@code head} does once it has enough. */
public final class OutputClosedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public OutputClosedException(IOException cause) {
        super(cause);
    }
}
