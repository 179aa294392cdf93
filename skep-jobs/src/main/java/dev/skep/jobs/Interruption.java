package dev.skep.jobs;

import java.util.concurrent.atomic.AtomicBoolean;

/** Carries Ctrl-C to the code that can stop in good order. */
public final class Interruption {
    /** The time during which requests are heard. */
    public interface Listening extends AutoCloseable {
        @Override
        void close();
    }

    private final AtomicBoolean requested = new AtomicBoolean();
    private volatile boolean listening;
    private volatile boolean cancelled;
    private volatile boolean abandoned;

    public Listening listen() {
        requested.set(false);
        listening = true;
        return () -> listening = false;
    }

    /** Returns false if there is nothing to stop in good order, or the user has asked already. */
    public boolean request() {
        return listening && !requested.getAndSet(true);
    }

    /** A request that also reaches whoever listens later. */
    public void cancel() {
        cancelled = true;
    }

    /** Ends the work as a crash of its command would: its jobs go on, and its record stays as it is. */
    public void abandon() {
        abandoned = true;
        cancelled = true;
    }

    public boolean isAbandoned() {
        return abandoned;
    }

    public boolean isRequested() {
        return requested.get() || cancelled;
    }
}
