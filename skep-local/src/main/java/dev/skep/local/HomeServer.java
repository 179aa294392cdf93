package dev.skep.local;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which process is a home's server. There is one at a time. That of {@code skep up} runs in the background, and rests
 * while one in the foreground wants the home. All of this is file locks, so a dead process leaves nothing stale.
 */
public final class HomeServer {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Being the server, or the process in the background, until it is closed. */
    public interface Claim extends AutoCloseable {
        @Override
        void close();
    }

    private interface LockAction<T> {
        T apply(ServiceLock lock) throws IOException;
    }

    private final HomeLayout home;

    public HomeServer(Home home) {
        this(home.layout());
    }

    HomeServer(HomeLayout home) {
        this.home = home;
    }

    /** For a look at a directory that need not be a home. */
    public static HomeServer at(Path directory) {
        return new HomeServer(new HomeLayout(directory));
    }

    /** Empty unless a server answers now. Another user's is not seen. */
    public Optional<RunningServer> running() {
        if (!Files.isReadable(addresses())) {
            return Optional.empty();
        }
        return with(
                "lock",
                lock -> lock.isReady()
                        ? Optional.of(RunningServer.of(DurableFiles.readProperties(addresses())))
                        : Optional.empty());
    }

    /** Whether some process is the server, or is ready to be. */
    public boolean exists() {
        return with("lock", ServiceLock::isAlive) || with("background", ServiceLock::isAlive);
    }

    /** Launches the process in the background. If two start at once, one of them ends. */
    public Process launch(Path directory, Map<String, String> environment, List<String> javaArguments) {
        return with(
                "background", lock -> ServiceLauncher.launchServer(home, log(), directory, environment, javaArguments));
    }

    public Path log() {
        return home.logs().resolve("server.log");
    }

    /** Empty if another process is the one in the background. */
    public Optional<Claim> tryBackground() {
        return tryClaim("background");
    }

    /** Empty if another process is the server, or one in the foreground wants to be. */
    public Optional<Claim> tryServe() {
        return isWantedInForeground() ? Optional.empty() : tryClaim("lock");
    }

    public boolean isWantedInForeground() {
        return with("foreground", ServiceLock::isAlive);
    }

    /** Waits for the server in the background to give way, and fails if another is in the foreground. */
    public Claim serveInForeground() {
        Claim wish = tryClaim("foreground")
                .orElseThrow(() -> new SkepException(ErrorCode.RUN_ACTIVE, "another skep serve has this home")
                        .withAdvice("Use that one, or give another --home."));
        Instant deadline = Instant.now().plus(PATIENCE);
        while (Instant.now().isBefore(deadline)) {
            Optional<Claim> claim = tryClaim("lock");
            if (claim.isPresent()) {
                return () -> {
                    claim.get().close();
                    wish.close();
                };
            }
            Pause.of(POLL_INTERVAL);
        }
        wish.close();
        throw new SkepException(
                ErrorCode.SERVICE_FAILED, "the server of 'skep up' did not give way", "Its log is " + log());
    }

    /** For the server, once it answers. */
    public void announce(RunningServer server) {
        with("lock", lock -> {
            DurableFiles.write(addresses(), server.asProperties());
            lock.announceReady();
            return true;
        });
    }

    /** The port that an endpoint had last time, or another if that one is taken. */
    public int port(String endpoint) {
        return with("lock", lock -> Ports.assign(home.server().resolve(endpoint + ".port"), true));
    }

    /** At {@code skep down}, it first stops the streams, and finishes a refresh that it has begun. */
    public void awaitEndOfBackground() {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (with("background", ServiceLock::isAlive) && Instant.now().isBefore(deadline)) {
            Pause.of(POLL_INTERVAL);
        }
    }

    private Path addresses() {
        return home.server().resolve("addresses");
    }

    private Optional<Claim> tryClaim(String name) {
        return with(name, lock -> {
            if (!lock.tryBecomeService()) {
                return Optional.empty();
            }
            ServiceLock kept = ServiceLock.open(home.server().resolve(name));
            return Optional.<Claim>of(() -> {
                try (kept) {
                    kept.resign();
                } catch (IOException e) {
                    throw failure(e);
                }
            });
        });
    }

    private <T> T with(String name, LockAction<T> action) {
        try {
            if (!Files.isDirectory(home.server())) {
                // Without its parents, so that a home that has been deleted stays so.
                Files.createDirectory(home.server(), PosixFilePermissions.asFileAttribute(DurableFiles.OWNER_ONLY));
            }
        } catch (FileAlreadyExistsException madeByAnother) {
            // As good.
        } catch (IOException e) {
            throw failure(e);
        }
        try (ServiceLock lock = ServiceLock.open(home.server().resolve(name))) {
            return action.apply(lock);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.SERVICE_FAILED, cause, "cannot manage the server of " + home.root(), cause.toString());
    }
}
