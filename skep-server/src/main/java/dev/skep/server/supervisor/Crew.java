package dev.skep.server.supervisor;

import dev.skep.jobs.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One worker for each of a changing set of things. Safe for use by several threads, and never waits for a worker. */
final class Crew {

    /** A thing to supervise, which is set up only if it has no worker yet. */
    record Duty(String name, Supplier<Supervised> work) {}

    private final Caller caller;
    private final Map<Object, RoundsThread> workers = new HashMap<>();
    private final List<CompletableFuture<?>> leaving = new ArrayList<>();
    private boolean dismissed;

    Crew(Caller caller) {
        this.caller = caller;
    }

    /** Starts a worker for each new key, and stops those whose keys are gone. */
    synchronized void assign(Map<Object, Duty> duties) {
        leaving.removeIf(CompletableFuture::isDone);
        for (Map.Entry<Object, RoundsThread> worker : Map.copyOf(workers).entrySet()) {
            if (!duties.containsKey(worker.getKey()) || worker.getValue().hasEnded()) {
                leaving.add(worker.getValue().stop());
                workers.remove(worker.getKey());
            }
        }
        if (!dismissed) {
            duties.forEach((key, duty) -> workers.computeIfAbsent(
                    key, absent -> new RoundsThread(duty.name(), duty.work().get(), caller).start()));
        }
    }

    /** Stops all workers for good. The future completes once they have ended. */
    synchronized CompletableFuture<?> dismiss() {
        dismissed = true;
        assign(Map.of());
        return CompletableFuture.allOf(leaving.toArray(CompletableFuture[]::new));
    }
}
