package dev.skep.core.concurrent;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A queue of tasks that borrows a limited number of threads while it has work, and interrupts none that it has given back. */
final class TaskGroup extends AbstractExecutorService {
    private final int limit;
    private final Executor threads;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private final Set<Thread> busy = new HashSet<>();
    private int borrowed;
    private boolean shutdown;

    TaskGroup(int limit, Executor threads) {
        this.limit = limit;
        this.threads = threads;
    }

    @Override
    public synchronized void execute(Runnable task) {
        if (shutdown) {
            throw new RejectedExecutionException("The executor has been shut down");
        }
        if (borrowed < limit) {
            threads.execute(this::work);
            borrowed++;
        }
        waiting.add(task);
    }

    private void work() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (Throwable failure) {
                Thread thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
            }
        }
    }

    private synchronized @Nullable Runnable next() {
        // An interruption was meant for the task that has ended.
        Thread.interrupted();
        Runnable task = waiting.poll();
        if (task != null) {
            busy.add(Thread.currentThread());
        } else {
            busy.remove(Thread.currentThread());
            borrowed--;
            notifyAll();
        }
        return task;
    }

    @Override
    public synchronized void shutdown() {
        shutdown = true;
        notifyAll();
    }

    @Override
    public synchronized List<Runnable> shutdownNow() {
        shutdown();
        List<Runnable> dropped = List.copyOf(waiting);
        waiting.clear();
        busy.forEach(Thread::interrupt);
        return dropped;
    }

    @Override
    public synchronized boolean isShutdown() {
        return shutdown;
    }

    @Override
    public synchronized boolean isTerminated() {
        return shutdown && borrowed == 0;
    }

    @Override
    public synchronized boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        long deadline = System.nanoTime() + unit.toNanos(timeout);
        while (!isTerminated()) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return true;
    }
}
