package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** How far a statement got, with the savepoint if it was stopped with one. */
public record Outcome(State state, @Nullable String savepoint) {
    public enum State {
        /** Begun, and not known to have ended: it still runs, or it crashed. */
        @JsonProperty("STARTED")
        STARTED,
        @JsonProperty("FINISHED")
        FINISHED,
        @JsonProperty("STOPPED")
        STOPPED,
        @JsonProperty("CANCELLED")
        CANCELLED,
        @JsonProperty("FAILED")
        FAILED
    }

    public static Outcome of(State state) {
        return new Outcome(state, null);
    }
}
