package dev.skep.jobs.run;

import dev.skep.jobs.Target;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.store.HomeRunFiles;
import dev.skep.jobs.store.RunFiles;
import dev.skep.jobs.store.RunFiles.Content;
import dev.skep.jobs.store.SharedRunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Moves a run from the home into its environment's shared store, under the locks of both. After a crash at any point the
 * run can be worked on in at most one of them, and the next try goes on from there:
 *
 * <ol>
 *   <li>The home gets a pointer with a new id. From now on it refuses to work on its own copy.
 *   <li>The store gets all the files in one step, with a receipt for that id. A later try that finds the receipt copies
 *       nothing, since other machines may have gone on with the run.
 *   <li>The home's files are removed.
 * </ol>
 */
record RunMigration(String name, SharedRuns shared, HomeRunFiles home) {
    enum Result {
        MOVED,
        /** A command has the lock. */
        BUSY,
        /** The store has another run of that name, and both have something to resume. The home keeps its own. */
        NAME_TAKEN
    }

    private static final String PROJECT_FILE = "skep.yaml";
    private static final String RECEIPT = "migrated-";

    /** Takes the place of the record. An earlier release refuses it as too new, where it would start the run again. */
    private static final String NO_RECORD = "{\"format\": 1000, \"see\": \"" + SharedPointer.FILE + "\"}\n";

    /** Whether the home holds a run's own files, and not only a pointer or a log. */
    static boolean hasRun(HomeRunFiles home) throws IOException {
        return home.read(RunDirectory.REGISTRATION).isPresent()
                || home.read(RunDirectory.RECORD)
                        .filter(record -> !record.text().equals(NO_RECORD))
                        .isPresent();
    }

    /**
     * Whether the run belongs in the store.
     *
     * @param wanted whether a command is about to run it on a cluster
     */
    boolean isDue(boolean wanted) throws IOException {
        if (!hasRun(home)) {
            return false;
        }
        Optional<SharedPointer> begun = SharedPointer.in(home);
        if (begun.isPresent()) {
            return begun.get().store().equals(shared.store().location());
        }
        RunDirectory run = new RunDirectory(name, home);
        Optional<RunRecord> record = run.read();
        if (record.filter(this::needsThisHome).isPresent()) {
            return false;
        }
        Optional<Registration> registration = MaterializedTableRun.registrationOf(run);
        if (registration.isPresent()) {
            return isOnCluster(registration.get());
        }
        Optional<String> environment = run.readFile(RunDirectory.ENVIRONMENT).map(String::strip);
        List<Attempt> attempts = record.stream()
                .flatMap(known -> known.entries().stream())
                .flatMap(entry -> entry.lastAttempt().stream())
                .toList();
        // Several projects can have one home, and the same names for their environments.
        Optional<Path> project = record.map(RunRecord::script).map(script -> Path.of(script.directory(), PROJECT_FILE));
        boolean ownProject = project.map(file ->
                        ScriptIdentity.isSame(file.toString(), shared.origin().file()))
                .orElseGet(() -> attempts.stream().anyMatch(this::usesOwnCheckpoints));
        if (wanted) {
            return environment.map(shared.origin().name()::equals).orElse(true)
                    && (ownProject || project.filter(Files::exists).isEmpty());
        }
        return ownProject
                && environment.equals(Optional.of(shared.origin().name()))
                && !shared.hive().isEmpty()
                && !attempts.isEmpty()
                && attempts.stream().noneMatch(attempt -> attempt.target().isLocal());
    }

    /** All that a record of format 1 tells of its project. */
    private boolean usesOwnCheckpoints(Attempt attempt) {
        return shared.checkpoints()
                .filter(directory -> attempt.stateDirectories().contains(directory + "/" + attempt.jobId()))
                .isPresent();
    }

    private boolean isOnCluster(Registration registration) {
        return shared.origin().equals(registration.environment())
                && !registration.hive().isEmpty()
                && registration
                        .namedTarget()
                        .map(target -> !target.equals(Target.LOCAL))
                        .orElse(shared.streamsOnCluster());
    }

    /** Another machine would not find such a job or its checkpoints, and would start from the beginning. */
    private boolean needsThisHome(RunRecord record) {
        return record.hasEmbeddedJob()
                || record.entries().stream()
                        .filter(entry -> !entry.finished())
                        .flatMap(entry -> Stream.ofNullable(entry.execution()))
                        .flatMap(execution -> Stream.concat(
                                Stream.ofNullable(execution.savedState()),
                                execution.attempt().stateDirectories().stream()))
                        .anyMatch(path -> path.contains(home.state().toString()));
    }

    Result move(boolean wanted) throws IOException {
        try (RunFiles.Writer own = home.tryLock().orElse(null)) {
            if (own == null) {
                return Result.BUSY;
            }
            if (!isDue(wanted)) {
                return hasRun(home) ? Result.BUSY : Result.MOVED;
            }
            String id = SharedPointer.in(home).map(SharedPointer::migration).orElseGet(RunJournal::newId);
            Result result = hasReceipt(id) ? Result.MOVED : copy(id, own);
            if (result == Result.MOVED) {
                remove(own);
            }
            return result;
        }
    }

    private boolean hasReceipt(String id) throws IOException {
        return shared.store().run(name).read(RECEIPT + id).isPresent();
    }

    private Result copy(String id, RunFiles.Writer own) throws IOException {
        SharedRunFiles target = shared.store().run(name);
        RunDirectory ours = new RunDirectory(name, home);
        RunDirectory theirs = new RunDirectory(new SharedRun(name, shared, home));
        boolean begun = SharedPointer.in(home).isPresent();
        // A name that is taken costs the other run no lock.
        if (!begun && ours.hasWorkToKeep() && theirs.hasWorkToKeep()) {
            return Result.NAME_TAKEN;
        }
        try (SharedRunFiles.Holder holder = target.tryLockWhole().orElse(null)) {
            if (holder == null) {
                return Result.BUSY;
            }
            if (hasReceipt(id)) {
                return Result.MOVED;
            }
            if (ours.hasWorkToKeep() && theirs.hasWorkToKeep()) {
                own.delete(SharedPointer.FILE);
                return Result.NAME_TAKEN;
            }
            boolean replaces = ours.hasWorkToKeep() || !target.exists();
            Map<String, Content> files = new TreeMap<>(target.readAll());
            if (replaces) {
                files.keySet().removeIf(file -> !file.startsWith(RECEIPT));
                files.putAll(home.readAll());
                files.remove(SharedPointer.FILE);
            }
            files.put(RECEIPT + id, new Content("", Instant.now()));
            new SharedPointer(shared.store().location(), shared.origin(), id, false).writeTo(home);
            holder.replaceAll(files);
            String log = home.readLog();
            if (replaces && !log.isEmpty()) {
                target.appendLog(log);
            }
            return Result.MOVED;
        }
    }

    /** The record goes last, so that the next try still finds something to finish. */
    private void remove(RunFiles.Writer own) throws IOException {
        for (String file : home.readAll().keySet()) {
            if (!file.equals(SharedPointer.FILE) && !file.equals(RunDirectory.RECORD)) {
                own.delete(file);
            }
        }
        own.put(RunDirectory.RECORD, new Content(NO_RECORD, Instant.now()));
    }
}
