package dev.skep.core.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class SharedThreadsTest {
    private static final List<Integer> TWENTY = IntStream.range(0, 20).boxed().toList();

    private static <T> T inSharedThread(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        SharedThreads.start("test", task);
        return task.get();
    }

    private static String userOfATask() throws Exception {
        return inSharedThread(() -> UserGroupInformation.getCurrentUser().getUserName());
    }

    @Test
    void eachTaskRunsAsTheUserWhoStartedIt() throws Exception {
        for (int round = 0; round < 20; round++) {
            assertThat(UserGroupInformation.createRemoteUser("user" + round)
                            .doAs((PrivilegedExceptionAction<String>) SharedThreadsTest::userOfATask))
                    .isEqualTo("user" + round);
            assertThat(userOfATask())
                    .isEqualTo(UserGroupInformation.getCurrentUser().getUserName());
        }
    }

    @Test
    void aTaskSeesItsJobsClassLoaderAndDoesNotKeepIt() throws Exception {
        WeakReference<ClassLoader> loader = runATaskInALoaderOfItsOwn();

        // Other tasks keep the threads alive meanwhile.
        await().atMost(Duration.ofSeconds(60)).until(() -> {
            System.gc();
            return inSharedThread(() -> loader.get() == null);
        });
    }

    private static WeakReference<ClassLoader> runATaskInALoaderOfItsOwn() throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader own = new URLClassLoader(new URL[0], before)) {
            thread.setContextClassLoader(own);
            ClassLoader seen = inSharedThread(() -> Thread.currentThread().getContextClassLoader());
            thread.setContextClassLoader(before);
            assertThat(seen).isSameAs(own);
            return new WeakReference<>(own);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Test
    void parallelWorkWithinParallelWorkEnds() throws IOException {
        AtomicInteger done = new AtomicInteger();

        Parallel.forEach(TWENTY, outer -> Parallel.forEach(TWENTY, inner -> done.incrementAndGet()));

        assertThat(done).hasValue(400);
    }

    @Test
    void aGroupOfOneRunsItsTasksInOrderAndAlone() throws InterruptedException {
        List<String> events = new CopyOnWriteArrayList<>();
        ExecutorService group = SharedThreads.group("test", 1);

        for (String name : List.of("a", "b", "c")) {
            group.execute(() -> {
                events.add(name);
                Pause.of(Duration.ofMillis(20));
                events.add("/" + name);
            });
        }
        group.shutdown();

        assertThat(group.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(events).containsExactly("a", "/a", "b", "/b", "c", "/c");
        assertThatThrownBy(() -> group.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void stoppingAGroupInterruptsItsOwnTasksOnly() throws Exception {
        CountDownLatch running = new CountDownLatch(2);
        CountDownLatch released = new CountDownLatch(1);
        Callable<Boolean> waiting = () -> {
            running.countDown();
            return released.await(1, TimeUnit.MINUTES);
        };
        ExecutorService stopped = SharedThreads.group("stopped", 1);
        Future<Boolean> interrupted = stopped.submit(waiting);
        Future<Boolean> queued = stopped.submit(waiting);
        Future<Boolean> other = SharedThreads.group("other", 1).submit(waiting);
        running.await();

        assertThat(stopped.shutdownNow()).hasSize(1);

        assertThat(stopped.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(queued).isNotDone();
        released.countDown();
        assertThat(other.get()).isTrue();
    }

    @Test
    void aTimerRepeatsUntilItIsCancelled() {
        AtomicInteger runs = new AtomicInteger();
        SharedThreads.Timer timer = SharedThreads.every("test", Duration.ofMillis(1), runs::incrementAndGet);
        await().until(() -> runs.get() > 2);

        timer.cancel();
        int atCancel = runs.get();

        await().during(Duration.ofMillis(200)).until(() -> runs.get() <= atCancel + 1);
    }
}
