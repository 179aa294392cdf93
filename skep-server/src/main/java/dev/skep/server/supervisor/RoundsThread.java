package dev.skep.server.supervisor;

import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.sql.error.ErrorReport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives one supervised thing its rounds on a thread of its own, so that one which hangs delays no other. */
final class RoundsThread {

    private static final Logger LOG = LoggerFactory.getLogger(RoundsThread.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    private final String name;
    private final Supervised work;
    private final Caller caller;
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private String lastFailure = "";

    RoundsThread(String name, Supervised work, Caller caller) {
        this.name = name;
        this.work = work;
        this.caller = caller;
    }

    RoundsThread start() {
        SharedThreads.start("skep-supervisor " + name, this::loop);
        return this;
    }

    private void loop() {
        try (work) {
            while (!stopped.isDone()) {
                Duration pause = round() ? Supervised.INTERVAL : AFTER_FAILURE;
                stopped.copy()
                        .completeOnTimeout(false, pause.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
        } finally {
            ended.complete(true);
        }
    }

    private boolean round() {
        try {
            work.round();
            lastFailure = "";
            return true;
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
            String failure = ErrorReport.brief(e);
            if (!stopped.isDone() && !failure.equals(lastFailure)) {
                caller.warn("cannot supervise " + name + " just now: " + failure);
                LOG.info("Cannot supervise {}", name, e);
            }
            lastFailure = failure;
            work.close();
            return false;
        }
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    /** Does not wait. The future completes once the last round has ended. */
    CompletableFuture<?> stop() {
        stopped.complete(true);
        work.interrupt();
        return ended;
    }
}
