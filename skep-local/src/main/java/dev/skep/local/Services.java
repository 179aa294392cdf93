package dev.skep.local;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.FlinkToken;
import dev.skep.jobs.compat.FlinkRestClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/**
 * One command's use of the embedded services, which all commands in a home share. A service runs while
 * a command has a lease on it or {@link #up} holds it. Leases end with {@link #close}, or with the
 * command's process, however that dies. Safe for use by several threads.
 */
public final class Services implements EmbeddedServices, AutoCloseable {
    private static final Set<ErrorCode> UNREACHABLE =
            Set.of(ErrorCode.FLINK_UNREACHABLE, ErrorCode.METASTORE_UNREACHABLE, ErrorCode.KAFKA_UNREACHABLE);

    private final HomeLayout home;
    private final Consumer<String> progress;
    private final Map<Service, ServiceHandle> handles = new EnumMap<>(Service.class);
    private boolean closed;

    public Services(Home home, Consumer<String> progress) {
        this.home = home.layout();
        this.progress = progress;
    }

    /** Takes leases and launches what is not running, without waiting for it to answer. */
    public void start(Service... services) {
        try {
            // A hold ends with the last of its services, so that it does not outlive a reboot.
            if (Files.exists(home.hold()) && !anyAlive()) {
                Files.deleteIfExists(home.hold());
            }
            for (Service service : services) {
                handle(service).start();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Starts the service if need be, and waits until it answers. */
    public String address(Service service) {
        start(service);
        try {
            return handle(service).awaitAddress();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void start(Kind service) {
        start(Service.valueOf(service.name()));
    }

    @Override
    public String address(Kind service) {
        return address(Service.valueOf(service.name()));
    }

    @Override
    public Optional<String> addressIfRunning(Kind service) {
        try {
            return handle(Service.valueOf(service.name())).running().map(RunningService::address);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Optional<EmbeddedFlink> flinkIfRunning() {
        return addressIfRunning(Kind.FLINK)
                .map(address -> new EmbeddedFlink(URI.create(address), new FlinkToken(home.temporary(Service.FLINK))));
    }

    /** The services that answer now. Starts nothing, and keeps nothing running. */
    public List<RunningService> running() {
        List<RunningService> running = new ArrayList<>();
        try {
            for (Service service : Service.values()) {
                handle(service).running().ifPresent(running::add);
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return running;
    }

    /** Starts the usual services and any others, and keeps them running until {@link #down}. Holds none if one fails. */
    public void up(Service... others) {
        Service[] usual = {Service.METASTORE, Service.KAFKA, Service.FLINK};
        start(usual);
        // One after the other, since HiveServer2 needs the metastore's port.
        Stream.concat(Stream.of(usual), Stream.of(others)).forEach(this::address);
        try {
            DurableFiles.write(home.hold(), "");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Ends the hold and this command's leases, and waits for the services that no other command uses. */
    public void down() {
        down(() -> {});
    }

    /** The same, with a last use of the services. They all still answer then, although the hold has ended. */
    public void down(Runnable lastUse) {
        try {
            for (Service service : Service.values()) {
                handle(service).keepIfRunning();
            }
            Files.deleteIfExists(home.hold());
            new HomeServer(home).awaitEndOfBackground();
            lastUse.run();
            for (Service service : Service.values()) {
                handle(service).endLease();
            }
            List<String> staying = new ArrayList<>();
            for (Service service : Service.values()) {
                handle(service).awaitStopIfUnused();
                if (handle(service).isAlive()) {
                    staying.add(service.title());
                }
            }
            if (!staying.isEmpty()) {
                progress.accept("Other commands still use " + String.join(", ", staying)
                        + ". Each stops when those commands end.");
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Whether the service runs now, and will stop when this command ends. */
    public synchronized boolean endsWithThisCommand(Service service) {
        try {
            ServiceHandle handle = handles.get(service);
            return !closed && handle != null && Files.notExists(home.hold()) && handle.isLastUser();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public boolean isHeld() {
        try {
            return Files.exists(home.hold()) && anyAlive();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Optional<JobStatus> recordedOutcome(JobID job) {
        try {
            return JobOutcomes.read(home.jobOutcomes(), job);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public synchronized RuntimeException explain(RuntimeException failure) {
        // The server starts Flink again at once, and that one answers that it does not know the job.
        boolean lostConnection = FlinkRestClient.isErrorReply(failure)
                || ExceptionUtils.getThrowableList(failure).stream()
                        .anyMatch(cause -> cause instanceof IOException
                                || (cause instanceof SkepException own && UNREACHABLE.contains(own.code())));
        try {
            for (ServiceHandle handle : handles.values()) {
                Optional<SkepException> reason = lostConnection ? handle.outOfMemory(failure) : Optional.empty();
                if (reason.isPresent()) {
                    return reason.get();
                }
            }
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    /** Ends this command's leases, and waits until the services that it was the last to use have stopped. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            try {
                List<ServiceHandle> used = new ArrayList<>();
                for (ServiceHandle handle : handles.values()) {
                    if (handle.endLease()) {
                        used.add(handle);
                    }
                }
                for (ServiceHandle handle : used) {
                    handle.awaitStopIfUnused();
                }
            } finally {
                for (ServiceHandle handle : handles.values()) {
                    handle.close();
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private boolean anyAlive() throws IOException {
        for (Service service : Service.values()) {
            if (handle(service).isAlive()) {
                return true;
            }
        }
        return false;
    }

    private synchronized ServiceHandle handle(Service service) throws IOException {
        if (closed) {
            throw new IllegalStateException("The command has ended its use of the services");
        }
        ServiceHandle handle = handles.get(service);
        if (handle == null) {
            handle = new ServiceHandle(home, service, progress);
            handles.put(service, handle);
        }
        return handle;
    }

    private SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.SERVICE_FAILED,
                cause,
                "cannot manage the embedded services of " + home.root(),
                cause.toString(),
                "Their logs are in " + home.logs());
    }
}
