package dev.skep.server.supervisor;

import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Caller;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.sql.config.ServerLeases;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.materialized.TableUpkeep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps detached runs, materialized tables and the embedded services running.
 *
 * <ul>
 *   <li>Each of them has a thread of its own, and so has each place where runs are kept. None waits for another.
 *   <li>All that it owes a run is stored with the run, so another server can go on at any moment.
 *   <li>It works on a shared store only while it holds that store's lease, and on a run only under that run's lock.
 * </ul>
 */
public final class Supervisor implements AutoCloseable {

    private static final Duration FOR_LAST_ROUNDS = Duration.ofSeconds(10);
    private static final Duration FOR_SAVEPOINTS = Duration.ofMinutes(10);

    private final Workspace workspace;
    private final Caller caller;
    private final Crew crew;
    private @Nullable ServerLeases leases;
    private SharedThreads.@Nullable Timer rounds;

    public Supervisor(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.caller = caller;
        this.crew = new Crew(caller);
    }

    public synchronized void start() {
        ServerLeases own = new ServerLeases(workspace, caller);
        leases = own;
        rounds = SharedThreads.every("skep-supervisor", Duration.ofMillis(200), () -> assign(own.held()));
    }

    private void assign(List<Workspace> places) {
        Map<Object, Crew.Duty> duties = new HashMap<>();
        for (EmbeddedServices.Kind kind : EmbeddedServices.Kind.values()) {
            duties.put(
                    kind,
                    new Crew.Duty("the service " + kind, () -> new SupervisedService(workspace.services(), kind)));
        }
        for (Workspace place : places) {
            String name = place.runs().isShared()
                    ? "the shared runs of " + place.environment().name()
                    : "the home's runs";
            duties.put(
                    List.of(name, place.environment().origin()),
                    new Crew.Duty(name, () -> new SupervisedStore(place, caller)));
        }
        crew.assign(duties);
    }

    /**
     * Ends the supervision, and stops with savepoints the streams of the home's own materialized tables. The jobs of runs
     * are left to whoever stops the embedded Flink.
     */
    public void stopStreams() {
        close();
        List<CompletableFuture<?>> stops = new ArrayList<>();
        for (RunDirectory directory : workspace.runs().homeOnly().list()) {
            stops.add(CompletableFuture.runAsync(
                    () -> stopStream(directory), stop -> SharedThreads.start("skep-stop " + directory.name(), stop)));
        }
        await(stops, FOR_SAVEPOINTS);
    }

    private void stopStream(RunDirectory directory) {
        try {
            MaterializedTableRun.registrationOf(directory)
                    .ifPresent(table -> new TableUpkeep(workspace, directory, table, caller).stopStream());
        } catch (SkepException e) {
            caller.warn("could not stop " + directory.name() + ": " + e.summary());
        }
    }

    /** Ends the supervision, and leaves the jobs running. */
    @Override
    public synchronized void close() {
        Optional.ofNullable(rounds).ifPresent(SharedThreads.Timer::cancel);
        rounds = null;
        await(List.of(crew.dismiss()), FOR_LAST_ROUNDS);
        Optional.ofNullable(leases).ifPresent(ServerLeases::close);
        leases = null;
    }

    private static void await(List<CompletableFuture<?>> work, Duration patience) {
        CompletableFuture.allOf(work.toArray(CompletableFuture[]::new))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
