package dev.skep.bench.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.batch.CommitStep;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The other end of {@link TaskManagerMain}: lets committers pass, except at the step that a fault is aimed at. */
final class Gate {
    /** The committer goes on when {@code release} completes. */
    record Hold(CommitStep step, CompletableFuture<Process> reached, CompletableFuture<Void> release) {}

    private final AtomicReference<@Nullable Hold> wanted = new AtomicReference<>();
    private final AtomicLong commits = new AtomicLong();

    Hold holdAt(CommitStep step) {
        Hold hold = new Hold(step, new CompletableFuture<>(), new CompletableFuture<>());
        wanted.set(hold);
        return hold;
    }

    long commits() {
        return commits.get();
    }

    void attend(Process taskManager) {
        Thread thread = new Thread(() -> listen(taskManager), "gate-" + taskManager.pid());
        thread.setDaemon(true);
        thread.start();
    }

    private void listen(Process taskManager) {
        try (BufferedReader lines = taskManager.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(TaskManagerMain.STEP_PREFIX)) {
                    arrive(taskManager, CommitStep.valueOf(line.substring(TaskManagerMain.STEP_PREFIX.length())));
                    taskManager.getOutputStream().write('\n');
                    taskManager.getOutputStream().flush();
                }
            }
        } catch (IOException e) {
            // The process has been killed.
        }
    }

    private void arrive(Process taskManager, CommitStep step) {
        if (step == CommitStep.CLEANED) {
            commits.incrementAndGet();
        }
        Hold hold = wanted.get();
        if (hold != null && hold.step() == step && wanted.compareAndSet(hold, null)) {
            hold.reached().complete(taskManager);
            hold.release().join();
        }
    }
}
