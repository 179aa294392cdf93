package dev.skep.sql.config;

import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.jobs.store.Lease;
import dev.skep.jobs.store.SharedStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server's part in one shared store. In the background, it takes the lease whenever that is free, and says when its role changes. */
final class StoreLease implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int ROUNDS_BETWEEN_MIGRATIONS = 20;

    private final Workspace workspace;
    private final Workspace ofStore;
    private final SharedStore store;
    private final Caller caller;
    private final SharedThreads.Timer rounds;
    private volatile @Nullable Lease lease;
    private boolean closed;
    private long round;
    private String role = "";

    StoreLease(Workspace workspace, SharedStore store, Caller caller) {
        this.workspace = workspace;
        this.ofStore = workspace.with(workspace.runs().sharedOnly());
        this.store = store;
        this.caller = caller;
        this.rounds = SharedThreads.every("skep-server-lease", PAUSE, this::round);
    }

    private void round() {
        try {
            Lease own = lease;
            if (own == null || own.isLost()) {
                contend();
            }
            if (round++ % ROUNDS_BETWEEN_MIGRATIONS == 0) {
                workspace.runs().migrate();
            }
        } catch (IOException | RuntimeException e) {
            report("warning: cannot reach the runs in " + store.location() + ": "
                    + (e instanceof SkepException expected ? expected.summary() : e.toString()));
        }
    }

    private void contend() throws IOException {
        Optional<Lease> taken = store.tryServerLease();
        if (taken.isEmpty()) {
            store.activeServer()
                    .ifPresent(other -> report("This server is a standby for the runs in " + store.location()
                            + ". The active one is " + other + "."));
        } else if (keep(taken.get())) {
            report("This server is active: it supervises the runs in " + store.location() + ".");
        }
    }

    private synchronized boolean keep(Lease taken) {
        if (closed) {
            taken.close();
        } else {
            lease = taken;
        }
        return !closed;
    }

    private void report(String now) {
        if (!now.equals(role)) {
            role = now;
            caller.progress(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + now);
        }
    }

    /** The workspace with the store's runs alone. */
    Optional<Workspace> ifHeld() {
        return Optional.ofNullable(lease).filter(Lease::isHeld).map(held -> ofStore);
    }

    @Override
    public synchronized void close() {
        closed = true;
        rounds.cancel();
        Optional.ofNullable(lease).ifPresent(Lease::close);
    }
}
