package dev.skep.sql.config;

import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.EnvironmentOrigin;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Decides which runs a server supervises: those of its home, and those of each shared store whose lease it holds. It
 * contends for the store of its own environment, and for that of each environment whose runs have been used from its home.
 */
public final class ServerLeases implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final Workspace workspace;
    private final Caller caller;
    private final Map<String, StoreLease> stores = new ConcurrentSkipListMap<>();
    private final Set<EnvironmentOrigin> known = new HashSet<>();
    private final Set<String> warnings = new HashSet<>();
    private final SharedThreads.Timer search;
    private boolean closed;

    public ServerLeases(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.caller = caller;
        contendFor(workspace);
        this.search = SharedThreads.every("skep-stores", INTERVAL, this::findStores);
    }

    private synchronized void contendFor(Workspace place) {
        place.environment().origin().ifPresent(known::add);
        if (!closed) {
            place.runs()
                    .shared()
                    .ifPresent(shared -> stores.computeIfAbsent(
                            shared.store().location(), location -> new StoreLease(place, shared.store(), caller)));
        }
    }

    private synchronized void findStores() {
        // A home or a project that has been deleted has nothing more to supervise.
        if (Files.notExists(workspace.runs().home())) {
            return;
        }
        warningOnce(() -> {
            for (EnvironmentOrigin origin : workspace.runs().sharingEnvironments()) {
                if (!known.contains(origin) && Files.exists(Path.of(origin.file()))) {
                    warningOnce(() -> contendFor(
                            workspace.with(ProjectFile.environmentOf(origin)).withSharedRuns(caller::progress)));
                }
            }
        });
    }

    private void warningOnce(Runnable search) {
        try {
            search.run();
        } catch (SkepException e) {
            if (warnings.add(e.summary())) {
                caller.warn("the shared runs of another environment are not supervised here: " + e.summary());
            }
        }
    }

    /** A workspace for each place whose runs are this server's now. The home's comes first. Never waits. */
    public List<Workspace> held() {
        List<Workspace> held = new ArrayList<>();
        held.add(workspace.with(workspace.runs().homeOnly()));
        stores.values().forEach(store -> store.ifHeld().ifPresent(held::add));
        return held;
    }

    /** Lets a standby take over at once. */
    @Override
    public synchronized void close() {
        closed = true;
        search.cancel();
        stores.values().forEach(StoreLease::close);
    }
}
