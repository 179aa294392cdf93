package dev.skep.jobs.run;

import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.storage.Storage;
import dev.skep.jobs.store.HomeRunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a command or a server can see: those of its home, and those in its environment's shared store. A run that
 * the home holds hides a shared one of the same name.
 */
public final class RunStore {
    private enum Scope {
        /** A new run goes into the home. */
        BOTH,
        /** A new run goes into the shared store. */
        BOTH_FOR_CLUSTER,
        HOME,
        SHARED
    }

    private static final int LOOKS_AT_ONCE = 16;
    private static final Duration REST = Duration.ofMinutes(1);

    private final Map<String, Long> finishedSince = new ConcurrentHashMap<>();
    private final Path home;
    private final @Nullable SharedRuns shared;
    private final Consumer<String> progress;
    private final Scope scope;

    private RunStore(Path home, @Nullable SharedRuns shared, Consumer<String> progress, Scope scope) {
        this.home = home;
        this.shared = shared;
        this.progress = progress;
        this.scope = scope;
    }

    public static RunStore inHome(Path runs) {
        return new RunStore(runs, null, line -> {}, Scope.BOTH);
    }

    /** The same home, with an environment's store. What is to be said of the runs that move there is said once. */
    public RunStore sharing(SharedRuns store, Consumer<String> listener) {
        Set<String> said = ConcurrentHashMap.newKeySet();
        Consumer<String> once = line -> {
            if (said.add(line)) {
                listener.accept(line);
            }
        };
        return new RunStore(home, store, once, Scope.BOTH);
    }

    /** The home's directory of runs. */
    public Path home() {
        return home;
    }

    /** Empty if the environment keeps all its runs in the home. */
    public Optional<SharedRuns> shared() {
        return Optional.ofNullable(shared).filter(any -> scope != Scope.HOME);
    }

    /** Leaves out the runs that machines share. */
    public RunStore homeOnly() {
        return new RunStore(home, shared, progress, Scope.HOME);
    }

    /**
     * For a server. Leaves out the home's own runs, and lists none that has finished. There can be thousands of those, so it
     * looks only once a minute whether one has begun again.
     */
    public RunStore sharedOnly() {
        return new RunStore(home, shared().orElseThrow(), progress, Scope.SHARED);
    }

    /** For work that needs none of this home's embedded services, and whose new runs are therefore shared. */
    public RunStore forCluster() {
        return scope == Scope.BOTH ? new RunStore(home, shared, progress, Scope.BOTH_FOR_CLUSTER) : this;
    }

    /** Whether all its runs are in shared storage. */
    public boolean isShared() {
        return scope == Scope.SHARED;
    }

    /** In order of name. Leaves out a shared run while it has a job on another home's embedded Flink. */
    public List<RunDirectory> list() {
        migrate();
        Map<String, RunDirectory> runs = new TreeMap<>();
        try {
            if (scope != Scope.SHARED) {
                for (String name : namesInHome()) {
                    if (SharedPointer.in(inHome(name)).isEmpty()) {
                        runs.put(name, new RunDirectory(name, inHome(name)));
                    }
                }
            }
            for (SharedRuns store : shared().stream().toList()) {
                List<SharedRun> candidates = new ArrayList<>();
                for (String name : store.store().runNames()) {
                    if (RunDirectory.isName(name) && !(runs.containsKey(name) && RunMigration.hasRun(inHome(name)))) {
                        candidates.add(new SharedRun(name, store, inHome(name)));
                    }
                }
                lookAt(candidates).forEach(run -> runs.put(run.name(), run));
            }
        } catch (IOException e) {
            throw Storage.failed("list the runs", e);
        }
        return List.copyOf(runs.values());
    }

    private List<RunDirectory> lookAt(List<SharedRun> runs) {
        ExecutorService threads = SharedThreads.group("skep-runs", LOOKS_AT_ONCE);
        try {
            return runs.stream()
                    .filter(run -> !isResting(run))
                    .map(run -> CompletableFuture.supplyAsync(() -> lookAt(run), threads))
                    .toList()
                    .stream()
                    .flatMap(look -> look.join().stream())
                    .toList();
        } finally {
            threads.shutdown();
        }
    }

    private boolean isResting(SharedRun run) {
        Long since = finishedSince.get(run.name());
        return since != null && System.nanoTime() - since < REST.toNanos();
    }

    private Optional<RunDirectory> lookAt(SharedRun run) {
        RunDirectory directory = new RunDirectory(run);
        try {
            if (!run.files().exists() || run.otherHome().isPresent()) {
                return Optional.empty();
            }
            if (scope == Scope.SHARED
                    && directory.read().filter(RunRecord::finished).isPresent()
                    && !new RunNotes(directory).supervision().isActive()
                    && directory.readFile(RunDirectory.REGISTRATION).isEmpty()) {
                finishedSince.put(run.name(), System.nanoTime());
                return Optional.empty();
            }
            return Optional.of(directory);
        } catch (IOException | SkepException unreadable) {
            // Whoever reads it is told why, and the other runs go on.
            return Optional.of(directory);
        }
    }

    /** Those that can have a job on this home's embedded Flink. The shared store is asked only if one of its runs has. */
    public List<RunDirectory> listForEmbeddedFlink() {
        List<RunDirectory> runs = new ArrayList<>(homeOnly().list());
        pointers()
                .forEach((name, pointer) -> shared().filter(store -> pointer.embedded()
                                && pointer.store().equals(store.store().location()))
                        .ifPresent(store -> runs.add(new RunDirectory(new SharedRun(name, store, inHome(name))))));
        return runs;
    }

    /** The environments whose shared runs have been used from this home. */
    public Set<EnvironmentOrigin> sharingEnvironments() {
        Set<EnvironmentOrigin> origins = new LinkedHashSet<>();
        pointers().values().forEach(pointer -> origins.add(pointer.environment()));
        return origins;
    }

    private Map<String, SharedPointer> pointers() {
        Map<String, SharedPointer> pointers = new TreeMap<>();
        try {
            for (String name : namesInHome()) {
                SharedPointer.in(inHome(name)).ifPresent(pointer -> pointers.put(name, pointer));
            }
        } catch (IOException e) {
            throw Storage.failed("list " + home, e);
        }
        return pointers;
    }

    private List<String> namesInHome() throws IOException {
        try (Stream<Path> children = Files.list(home)) {
            return children.map(child -> child.getFileName().toString())
                    .filter(RunDirectory::isName)
                    .toList();
        }
    }

    private HomeRunFiles inHome(String name) {
        return new HomeRunFiles(home.resolve(name));
    }

    /** The run of that name, wherever it is kept. It need not exist. */
    public RunDirectory run(String name) {
        if (!RunDirectory.isName(name)) {
            throw new IllegalArgumentException("Not the name of a run: " + name);
        }
        try {
            Optional<SharedRun> run = shared().map(store -> new SharedRun(name, store, inHome(name)));
            return run.isPresent() && (scope == Scope.SHARED || isShared(run.get()))
                    ? new RunDirectory(run.get())
                    : new RunDirectory(name, inHome(name));
        } catch (IOException e) {
            throw Storage.failed("find the run " + name, e);
        }
    }

    /** A pointer to a run that the store lacks gives the home's directory, whose lock then says what is wrong. */
    private boolean isShared(SharedRun run) throws IOException {
        migrate(run.name(), run.shared(), scope == Scope.BOTH_FOR_CLUSTER);
        if (RunMigration.hasRun(run.home())) {
            return false;
        }
        if (SharedPointer.in(run.home()).isPresent()) {
            return run.files().exists();
        }
        return scope == Scope.BOTH_FOR_CLUSTER || new RunDirectory(run).hasBegun();
    }

    /** Moves the home's runs that belong in the shared store. One that cannot move now stays, and goes on working. */
    public void migrate() {
        if (scope == Scope.HOME || scope == Scope.SHARED || shared == null) {
            return;
        }
        try {
            for (String name : namesInHome()) {
                try {
                    migrate(name, shared, false);
                } catch (IOException | SkepException e) {
                    progress.accept("warning: the run " + name + " could not be moved to "
                            + shared.store().location() + ": "
                            + (e instanceof SkepException expected ? expected.summary() : e.toString()));
                }
            }
        } catch (IOException e) {
            throw Storage.failed("list " + home, e);
        }
    }

    private void migrate(String name, SharedRuns store, boolean wanted) throws IOException {
        RunMigration migration = new RunMigration(name, store, inHome(name));
        if (!migration.isDue(wanted)) {
            return;
        }
        String place = store.store().location();
        RunMigration.Result result = migration.move(wanted);
        if (result == RunMigration.Result.MOVED) {
            progress.accept("Moved the run " + name + " from the home to " + place);
        } else if (result == RunMigration.Result.NAME_TAKEN) {
            progress.accept("warning: " + place + " has another run called " + name
                    + ", so this home keeps its own, and no other machine can take that over."
                    + " To use the shared one instead, stop this one and delete " + home.resolve(name) + ".");
        }
    }
}
