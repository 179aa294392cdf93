package dev.skep.server.web;

import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.sql.result.ResultReceiver;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.TooManyRequestsResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** The console's actions that are running, or whose results a page may still want. */
final class Tasks implements AutoCloseable {
    private static final int MOST_RUNNING = 4;
    private static final int MOST_KEPT = 20;

    /** A browser lets a hidden page ask only once a minute. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(3);

    private final Map<String, Task> tasks = new LinkedHashMap<>();
    private final ExecutorService threads = SharedThreads.group("skep-console", MOST_RUNNING);
    private final SharedThreads.Timer sweeping = SharedThreads.every(
            "skep-console-sweep",
            Duration.ofSeconds(10),
            () -> cancelUnwatchedSince(Instant.now().minus(ABANDONED_AFTER)));

    synchronized String start(BiConsumer<Caller, ResultReceiver> action) {
        if (tasks.values().stream().filter(Task::isRunning).count() >= MOST_RUNNING) {
            throw new TooManyRequestsResponse(MOST_RUNNING + " statements are running already. Cancel one, or wait.");
        }
        if (tasks.size() >= MOST_KEPT) {
            tasks.values().stream()
                    .filter(task -> !task.isRunning())
                    .findFirst()
                    .ifPresent(tasks.values()::remove);
        }
        Task task = new Task();
        String id = UUID.randomUUID().toString();
        tasks.put(id, task);
        threads.execute(() -> task.run(action));
        return id;
    }

    synchronized Task get(String id) {
        return Optional.ofNullable(tasks.get(id))
                .orElseThrow(() -> new NotFoundResponse("That result is no longer kept. Run the query again."));
    }

    private synchronized void cancelUnwatchedSince(Instant time) {
        tasks.values().stream().filter(task -> task.watched().isBefore(time)).forEach(Task::cancel);
    }

    /** Waits for the jobs to be stopped. */
    @Override
    public void close() {
        cancelUnwatchedSince(Instant.MAX);
        sweeping.cancel();
        threads.shutdown();
        try {
            threads.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
