package dev.skep.local;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** The process that keeps a home's materialized tables from {@code skep up} to {@code skep down}. It has no port. */
public final class KeeperProcess {
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(2);

    private final HomeLayout home;

    public KeeperProcess(Home home) {
        this(home.layout());
    }

    KeeperProcess(HomeLayout home) {
        this.home = home;
    }

    private Path lockFile() {
        return home.services().resolve("keeper").resolve("lock");
    }

    /** Launches the keeper. If two start at once, one of them ends. */
    public void launch(Class<?> main, String... arguments) {
        try {
            if (!isAlive()) {
                ServiceLauncher.launchCommand(home.logs().resolve("keeper.log"), home.root(), main, arguments);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Does the work in this process, unless another is the keeper. */
    public void become(Runnable work) {
        try (ServiceLock lock = ServiceLock.open(lockFile())) {
            if (lock.tryBecomeService()) {
                work.run();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Waits for the keeper to end. It first stops the streams, and finishes a refresh that it has begun. */
    void awaitEnd() throws IOException {
        Instant deadline = Instant.now().plus(STOP_TIMEOUT);
        while (isAlive() && Instant.now().isBefore(deadline)) {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
    }

    private boolean isAlive() throws IOException {
        try (ServiceLock lock = ServiceLock.open(lockFile())) {
            return lock.isAlive();
        }
    }

    private SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.SERVICE_FAILED, cause, "cannot start the keeper of " + home.root(), cause.toString());
    }
}
