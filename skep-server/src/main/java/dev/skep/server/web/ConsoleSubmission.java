package dev.skep.server.web;

import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A script from the console on its way to being detached. It goes on when its page stops waiting. */
final class ConsoleSubmission implements Caller {

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private final Caller page;
    private final Interruption interruption = new Interruption();
    private volatile CompletableFuture<?> done = new CompletableFuture<>();
    private volatile boolean awaited = true;

    ConsoleSubmission(Caller page) {
        this.page = page;
    }

    /** Returns once the work has ended, a job of it runs, or the page is interrupted. Throws what has failed until then. */
    void carryOut(String name, Consumer<Caller> work) {
        done = CompletableFuture.runAsync(
                () -> work.accept(this), task -> SharedThreads.start("skep-submit " + name, task));
        while (awaited && !done.isDone() && !page.interruption().isRequested()) {
            Pause.of(POLL_INTERVAL);
        }
        awaited = false;
        try {
            done.getNow(null);
        } catch (CompletionException e) {
            throw ExceptionUtils.<RuntimeException>rethrow(e.getCause());
        }
    }

    CompletableFuture<?> done() {
        return done;
    }

    @Override
    public void progress(String line) {
        if (awaited) {
            page.progress(line);
        }
    }

    @Override
    public void underWay() {
        awaited = false;
    }

    @Override
    public Interruption interruption() {
        return interruption;
    }
}
