package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Lets a call wait for as long as its client does. */
record Waiting(BooleanSupplier clientHasGone) {
    /** Also the longest wait for a status. JDBC's cancel and its questions for the log queue behind that call. */
    static final Duration STEP = Duration.ofMillis(500);

    /** @param attempt waits for at most a {@link #STEP}, and says whether the wait is over */
    void until(BooleanSupplier attempt) {
        while (!attempt.getAsBoolean()) {
            if (Thread.currentThread().isInterrupted() || clientHasGone.getAsBoolean()) {
                throw new SkepException(ErrorCode.INTERRUPTED, "the client has gone");
            }
        }
    }
}
