package dev.skep.core.concurrent;

import dev.skep.core.SkepException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shares a commit's work among a few threads. */
public final class Parallel {
    /** Few, since each may hold two copies of an ORC stripe. */
    public static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

    /** The work on one item. */
    @FunctionalInterface
    public interface Task<T> {
        void run(T item) throws IOException;
    }

    private Parallel() {}

    /** Returns or throws only when no task runs any more, so the caller may close what they use. */
    public static <T> void forEach(Collection<T> items, Task<T> task) throws IOException {
        List<Callable<@Nullable Void>> tasks = new ArrayList<>();
        items.forEach(item -> tasks.add(() -> {
            task.run(item);
            return null;
        }));
        ExecutorService threads = SharedThreads.group("skep-commit", THREADS);
        try {
            for (Future<@Nullable Void> result : threads.invokeAll(tasks)) {
                result.get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SkepException expected) {
                throw expected;
            }
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        } finally {
            threads.shutdownNow();
            awaitEnd(threads);
        }
    }

    /** For a long task to call now and then. */
    public static void stopIfInterrupted() throws InterruptedIOException {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
    }

    private static InterruptedIOException interrupted() {
        return new InterruptedIOException("The commit was interrupted");
    }

    private static void awaitEnd(ExecutorService threads) {
        boolean interrupted = false;
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
