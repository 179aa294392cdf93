package dev.skep.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Who runs one service and who uses it, as locks on the bytes of one file. The system drops a dead
 * process's locks, so nothing here can go stale, and no decision rests on a process id.
 *
 * <ul>
 *   <li>{@code ALIVE} and {@code READY} are held by the service's process.
 *   <li>{@code LEASE} is shared by the commands. A service that stops takes it alone and keeps it
 *       until it is dead, so nobody gets a lease on a dying service.
 *   <li>{@code TURN} is held around every step, since the only way to test a lock is to take it.
 * </ul>
 */
final class ServiceLock implements AutoCloseable {
    private static final long TURN = 0;
    private static final long ALIVE = 1;
    private static final long READY = 2;
    private static final long LEASE = 3;

    // Closing any channel to a file drops all of the process's locks on it, so there is only ever one.
    private static final Map<Path, ServiceLock> OPEN = new HashMap<>();

    private final Path file;
    private final FileChannel channel;
    private final Map<Long, FileLock> held = new HashMap<>();
    private int users;
    private int leases;

    private ServiceLock(Path file) throws IOException {
        this.file = file;
        Files.createDirectories(file.resolveSibling(""));
        channel = FileChannel.open(file, CREATE, READ, WRITE);
    }

    static ServiceLock open(Path file) throws IOException {
        synchronized (OPEN) {
            ServiceLock lock = OPEN.get(file);
            if (lock == null) {
                lock = new ServiceLock(file);
                OPEN.put(file, lock);
            }
            lock.users++;
            return lock;
        }
    }

    /** False while the service is stopping. */
    synchronized boolean tryLease() throws IOException {
        boolean leased = leases > 0 || inTurn(() -> hold(LEASE, true));
        if (leased) {
            leases++;
        }
        return leased;
    }

    synchronized void endLease() throws IOException {
        if (--leases == 0) {
            release(LEASE);
        }
    }

    synchronized boolean isLeased() throws IOException {
        return leases > 0 || inTurn(() -> !isFree(LEASE, false) && isFree(LEASE, true));
    }

    /** For a holder of a lease: whether it has the only one. */
    synchronized boolean isOnlyLease() throws IOException {
        // The service looks at the leases only in its own turn, so it cannot see this one go and come back.
        return leases == 1
                && inTurn(() -> {
                    release(LEASE);
                    boolean alone = isFree(LEASE, false);
                    hold(LEASE, true);
                    return alone;
                });
    }

    synchronized boolean isAlive() throws IOException {
        return held.containsKey(ALIVE) || inTurn(() -> !isFree(ALIVE, false));
    }

    synchronized boolean isReady() throws IOException {
        return held.containsKey(READY) || inTurn(() -> !isFree(READY, false));
    }

    /** False if another process already is the service. */
    synchronized boolean tryBecomeService() throws IOException {
        return !held.containsKey(ALIVE) && inTurn(() -> hold(ALIVE, false));
    }

    /** Stops being the service, in a process that goes on. */
    synchronized void resign() throws IOException {
        release(READY);
        release(ALIVE);
    }

    synchronized void announceReady() throws IOException {
        inTurn(() -> hold(READY, false));
    }

    /** Shuts out new leases for good, if there is none now and no other reason to stay. */
    synchronized boolean tryBeginStopping(BooleanSupplier mustStay) throws IOException {
        return inTurn(() -> {
            // In this order: 'up' gives its reason to stay before it ends its lease.
            if (!hold(LEASE, false)) {
                return false;
            }
            boolean stays = mustStay.getAsBoolean();
            release(stays ? LEASE : READY);
            return !stays;
        });
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (--users == 0) {
                OPEN.remove(file);
                channel.close();
            }
        }
    }

    private boolean inTurn(Step step) throws IOException {
        // Polls, because interrupting a blocking lock() would close the channel.
        while (!hold(TURN, false)) {
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        }
        try {
            return step.run();
        } finally {
            release(TURN);
        }
    }

    private boolean isFree(long position, boolean shared) throws IOException {
        boolean free = hold(position, shared);
        release(position);
        return free;
    }

    private boolean hold(long position, boolean shared) throws IOException {
        FileLock lock = channel.tryLock(position, 1, shared);
        if (lock != null) {
            held.put(position, lock);
        }
        return lock != null;
    }

    private void release(long position) throws IOException {
        FileLock lock = held.remove(position);
        if (lock != null) {
            lock.release();
        }
    }

    private interface Step {
        boolean run() throws IOException;
    }
}
