package dev.skep.core.concurrent;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * The one pool of threads for background work. It holds to these:
 *
 * <ul>
 *   <li>A task never waits for a thread. So a task may wait for another, and a heartbeat is never held up.
 *   <li>A task runs with the context class loader and the Hadoop user of the thread that started it.
 *   <li>An idle thread refers to no job, and soon ends. So the pool needs no shutdown, and Flink can unload a job's
 *       classes.
 * </ul>
 */
@SuppressWarnings("removal") // On Java 17, Hadoop finds its current user through the AccessController.
public final class SharedThreads {
    private static final String IDLE_NAME = "skep-idle";
    private static final Duration IDLE_LIFETIME = Duration.ofSeconds(5);
    private static final Executor POOL = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_LIFETIME.toMillis(),
            TimeUnit.MILLISECONDS,
            new SynchronousQueue<>(),
            SharedThreads::newThread);

    /** Work that is due later. */
    public static final class Timer {
        private final CountDownLatch cancelled = new CountDownLatch(1);

        private Timer() {}

        /** A run that has begun is not interrupted, and not waited for. */
        public void cancel() {
            cancelled.countDown();
        }

        public boolean isCancelled() {
            return cancelled.getCount() == 0;
        }

        private boolean outlasts(Duration time) {
            try {
                return !cancelled.await(time.toNanos(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }

    private SharedThreads() {}

    /** Starts the task now, in a thread that has the given name meanwhile and cannot keep the process alive. */
    public static void start(String name, Runnable task) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        Subject user = currentUser();
        POOL.execute(() -> {
            Thread thread = Thread.currentThread();
            thread.setName(name);
            thread.setContextClassLoader(loader);
            try {
                Subject.doAs(user, (PrivilegedAction<Boolean>) () -> {
                    task.run();
                    return true;
                });
            } finally {
                thread.setContextClassLoader(null);
                thread.setName(IDLE_NAME);
            }
        });
    }

    /** Runs the task once after the delay, unless it is cancelled before. */
    public static Timer after(String name, Duration delay, Runnable task) {
        Timer timer = new Timer();
        start(name, () -> {
            if (timer.outlasts(delay)) {
                task.run();
            }
        });
        return timer;
    }

    /** Runs the task after each pause, until it is cancelled or throws. */
    public static Timer every(String name, Duration pause, Runnable task) {
        Timer timer = new Timer();
        start(name, () -> {
            while (timer.outlasts(pause)) {
                task.run();
            }
        });
        return timer;
    }

    /**
     * An executor that starts its tasks in order, on at most so many of the shared threads. Shutting it down affects only
     * its own tasks.
     */
    public static ExecutorService group(String name, int threads) {
        return new TaskGroup(threads, worker -> start(name, worker));
    }

    /** Java 23 and later cannot tell. Hadoop does not run there, and the doctor must still get far enough to say so. */
    private static @Nullable Subject currentUser() {
        return Runtime.version().feature() >= 23 ? null : Subject.getSubject(AccessController.getContext());
    }

    private static Thread newThread(Runnable worker) {
        // Otherwise the thread would hold on to the class loaders of the job that happens to need it first.
        Thread thread = AccessController.doPrivileged(
                (PrivilegedAction<Thread>) () -> new Thread(null, worker, IDLE_NAME, 0, false));
        thread.setContextClassLoader(null);
        thread.setDaemon(true);
        return thread;
    }
}
