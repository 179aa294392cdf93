package dev.skep.local;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One command's use of one service: its lease, and the process if this command launched it. */
final class ServiceHandle implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(1);
    private static final int MAX_RELAUNCHES = 2;

    private final HomeLayout home;
    private final Service service;
    private final Consumer<String> progress;
    private final ServiceLock lock;
    private boolean leased;
    private boolean closed;
    private @Nullable Process launched;
    private @Nullable OutOfMemoryWatch memory;

    ServiceHandle(HomeLayout home, Service service, Consumer<String> progress) throws IOException {
        this.home = home;
        this.service = service;
        this.progress = progress;
        lock = ServiceLock.open(home.lock(service));
    }

    /** Takes the lease, which waits out a process that is stopping, and launches one if there is none. */
    synchronized void start() throws IOException {
        if (closed) {
            throw new InterruptedIOException("The command is ending.");
        }
        if (!leased) {
            await(STOP_TIMEOUT, "stop", lock::tryLease);
            leased = true;
        }
        if (!isAlive()) {
            progress.accept("Starting " + service.title());
            launched = ServiceLauncher.launch(home, service);
            memory = null;
        }
        if (memory == null) {
            memory = new OutOfMemoryWatch(home, service);
        }
    }

    /** The error to report, once, if the service has run out of memory while this command used it. */
    synchronized Optional<SkepException> outOfMemory(Throwable effect) throws IOException {
        if (memory == null || !memory.hasHappened()) {
            return Optional.empty();
        }
        String detail = memory.detail().map(what -> " (" + what + ")").orElse("");
        memory = null;
        return Optional.of(new SkepException(
                ErrorCode.OUT_OF_MEMORY,
                effect,
                "%s ran out of memory%s, and has ended".formatted(service.title(), detail),
                service == Service.FLINK
                        ? "Its jobs have ended too, and keep their checkpoints. Run fewer at once, or lower their"
                                + " parallelism. To give it more heap: skep down; JAVA_TOOL_OPTIONS=-Xmx8g skep up"
                        : "The next command starts it again.",
                "Its log is " + home.log(service)));
    }

    String awaitAddress() throws IOException {
        start();
        for (int relaunches = 0; ; relaunches++) {
            await(START_TIMEOUT, "start", () -> lock.isReady() || !isAlive());
            if (lock.isReady()) {
                return service.address(Ports.assigned(home, service));
            }
            // Tries again if the process was killed, or was launched by another command.
            if (ownProcessFailed() || relaunches == MAX_RELAUNCHES) {
                throw failure("did not start", recordedFailure());
            }
            start();
        }
    }

    Optional<RunningService> running() throws IOException {
        if (!lock.isReady()) {
            return Optional.empty();
        }
        long pid = Long.parseLong(Files.readString(home.pid(service)).strip());
        return Optional.of(new RunningService(service, service.address(Ports.assigned(home, service)), pid));
    }

    /** Whether a process of this service exists, even one that is starting or stopping. */
    synchronized boolean isAlive() throws IOException {
        return (launched != null && launched.isAlive()) || lock.isAlive();
    }

    /** Takes the lease if the service answers, and launches nothing. */
    synchronized void keepIfRunning() throws IOException {
        leased = leased || (lock.isReady() && lock.tryLease());
    }

    /** Whether the service answers, and this command alone has a lease on it. */
    synchronized boolean isLastUser() throws IOException {
        return leased && lock.isReady() && lock.isOnlyLease();
    }

    /** Returns whether there was a lease to end. */
    synchronized boolean endLease() throws IOException {
        boolean had = leased;
        leased = false;
        if (had) {
            lock.endLease();
        }
        return had;
    }

    /** Waits for the process to end, unless something else still needs it. */
    void awaitStopIfUnused() throws IOException {
        await(STOP_TIMEOUT, "stop", () -> !isAlive() || lock.isLeased() || Files.exists(home.hold()));
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            endLease();
            lock.close();
        }
    }

    private synchronized boolean ownProcessFailed() {
        return launched != null && !launched.isAlive() && launched.exitValue() == ServiceMain.FAILED;
    }

    private String recordedFailure() throws IOException {
        String recorded = Files.exists(home.failure(service)) ? Files.readString(home.failure(service)) : "";
        return recorded.lines().findFirst().orElse("Its process ended.");
    }

    private SkepException failure(String what, String why) {
        return new SkepException(
                ErrorCode.SERVICE_FAILED, service.title() + " " + what, why, "Its log is " + home.log(service));
    }

    private void await(Duration timeout, String verb, Condition condition) throws IOException {
        long start = System.nanoTime();
        while (!condition.holds()) {
            if (System.nanoTime() - start > timeout.toNanos()) {
                throw failure(
                        "did not " + verb + " within " + timeout.toSeconds() + " s",
                        "If it hangs, end the process named in " + home.pid(service));
            }
            try {
                Thread.sleep(POLL_INTERVAL.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("Interrupted while waiting for it to " + verb + ".");
            }
        }
    }

    private interface Condition {
        boolean holds() throws IOException;
    }
}
