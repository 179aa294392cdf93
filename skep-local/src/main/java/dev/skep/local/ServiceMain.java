package dev.skep.local;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The entry point of a service's process. Arguments: the service and the home. The process outlives
 * the command that launched it, and ends when no command uses it and {@code skep up} does not hold it.
 */
final class ServiceMain {
    static final int FAILED = 1;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

    private final Service service;
    private final HomeLayout home;
    private final ServiceLock lock;
    private final EmbeddedServer server;

    private ServiceMain(Service service, HomeLayout home, ServiceLock lock) {
        this.service = service;
        this.home = home;
        this.lock = lock;
        server = switch (service) {
            case METASTORE -> new MetastoreServer(home);
            case KAFKA -> new KafkaServer();
            case FLINK -> new FlinkServer(home);
            case HIVESERVER2 -> new HiveServer(home);
        };
    }

    public static void main(String[] args) {
        Service service = Service.valueOf(args[0]);
        HomeLayout home = new HomeLayout(Path.of(args[1]));
        try {
            ServiceLock lock = ServiceLock.open(home.lock(service));
            if (lock.tryBecomeService()) {
                new ServiceMain(service, home, lock).serve();
            }
            Runtime.getRuntime().halt(0);
        } catch (Throwable e) {
            fail(service, home, e);
        }
    }

    private void serve() throws IOException, InterruptedException {
        log("starting as process " + ProcessHandle.current().pid());
        Files.deleteIfExists(home.failure(service));
        DurableFiles.deleteTree(home.temporary(service));
        // Flink keeps its jobs there, with their passwords.
        Files.createDirectories(home.temporary(service), PosixFilePermissions.asFileAttribute(DurableFiles.OWNER_ONLY));
        DurableFiles.write(home.pid(service), ProcessHandle.current().pid() + "\n");
        int port = Ports.assign(home, service);
        new Thread(() -> runServer(port), service.fileName()).start();

        boolean ready = false;
        while (!lock.tryBeginStopping(() -> Files.exists(home.hold()))) {
            if (Files.notExists(home.lock(service))) {
                // The home was deleted. An orderly stop would only write files back into it.
                return;
            }
            if (!ready && Ports.isListening(port) && server.isReady()) {
                lock.announceReady();
                ready = true;
                log("ready at " + service.address(port));
            }
            ProcessLog.rotateIfLarge(home.log(service));
            Thread.sleep(POLL_INTERVAL.toMillis());
        }
        log("stopping, since no command uses it");
        if (ready && Files.exists(home.lock(service))) {
            CompletableFuture.runAsync(server::stop)
                    .completeOnTimeout(null, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
    }

    private void runServer(int port) {
        try {
            server.run(port);
            Runtime.getRuntime().halt(0);
        } catch (Throwable e) {
            fail(service, home, e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e);
        }
    }

    private void log(String event) {
        System.out.println(Instant.now() + " Skep: " + service.title() + " is " + event);
    }

    private static void fail(Service service, HomeLayout home, Throwable cause) {
        try {
            cause.printStackTrace();
            String message =
                    cause.getClass() == IOException.class ? String.valueOf(cause.getMessage()) : cause.toString();
            DurableFiles.write(home.failure(service), message);
        } catch (IOException e) {
            System.err.println("Cannot record the failure: " + e);
        } finally {
            Runtime.getRuntime().halt(FAILED);
        }
    }
}
