package dev.skep.jobs.run;

import org.jspecify.annotations.Nullable;

/** How far a statement got, with the savepoint if it was stopped with one. */
public record Outcome(State state, @Nullable String savepoint) {
    public enum State {
        /** Begun, and not known to have ended: it still runs, or it crashed. */
        STARTED,
        FINISHED,
        STOPPED,
        CANCELLED,
        FAILED
    }

    public static Outcome of(State state) {
        return new Outcome(state, null);
    }
}
