package dev.skep.core.concurrent;

import java.time.Duration;
import java.util.concurrent.CancellationException;

/** Waits between tries, and gives way when the job is cancelled. */
public final class Pause {
    private Pause() {}

    public static void of(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted while waiting");
        }
    }
}
