package dev.skep.server.supervisor;

import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.materialized.Keeper;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the materialized tables, in the background. */
public final class Supervisor implements AutoCloseable {
    private final Workspace workspace;
    private final Keeper keeper;
    private SharedThreads.@Nullable Timer rounds;

    public Supervisor(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.keeper = new Keeper(workspace, caller);
    }

    public synchronized void start() {
        rounds = SharedThreads.every("skep-supervisor", Duration.ofMillis(200), this::round);
    }

    private synchronized void round() {
        if (rounds != null && workspace.services().isHeld()) {
            keeper.round();
        }
    }

    /** Ends the supervision, and stops the streams with savepoints. */
    public synchronized void stopStreams() {
        close();
        keeper.close();
    }

    /** Ends the supervision, and leaves the jobs running. */
    @Override
    public synchronized void close() {
        Optional.ofNullable(rounds).ifPresent(SharedThreads.Timer::cancel);
        rounds = null;
    }
}
