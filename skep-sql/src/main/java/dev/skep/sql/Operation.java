package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Interruption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A script that a {@link SqlSession} runs, or has run. Safe for use by several threads. */
public final class Operation {
    /** The result of one statement. Its values are those that a {@link ResultReceiver} takes. */
    public record Result(List<String> columns, List<List<@Nullable Object>> rows) {}

    private final CompletableFuture<?> done;
    private final AtomicBoolean waiting;
    private final Interruption interruption;
    private final BufferedOutput output;

    /** @param waiting whether it has yet to begin. Whoever clears that decides whether it ever does. */
    Operation(CompletableFuture<?> done, AtomicBoolean waiting, Interruption interruption, BufferedOutput output) {
        this.done = done;
        this.waiting = waiting;
        this.interruption = interruption;
        this.output = output;
    }

    /** Waits for the end, and throws what the script has failed with. {@link Diagnosis#of} tells what that means. */
    public Operation await() {
        try {
            done.join();
            return this;
        } catch (CompletionException e) {
            throw ExceptionUtils.<RuntimeException>rethrow(e.getCause());
        }
    }

    /** Calls the listener at the end, or now if that has come. It gets what the script has failed with. */
    public void whenDone(Consumer<Optional<Throwable>> listener) {
        var unused = done.whenComplete((result, failure) ->
                listener.accept(Optional.ofNullable(failure).map(Throwable::getCause)));
    }

    public boolean isDone() {
        return done.isDone();
    }

    /**
     * Asks the script to stop, and its jobs with savepoints where they can take one. Does not wait. One that still waits
     * for the session's earlier operations ends at once.
     */
    public void cancel() {
        interruption.cancel();
        if (waiting.getAndSet(false)) {
            done.completeExceptionally(new CompletionException(withdrawn()));
        }
    }

    static SkepException withdrawn() {
        return new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
    }

    /** The rows so far, for each statement that has a result. None if a receiver was given for them. */
    public List<Result> results() {
        return output.results();
    }

    /** The latest lines of progress. None if a caller was given for them. */
    public List<String> progress() {
        return output.lines();
    }
}
