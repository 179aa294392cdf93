package dev.skep.sql.materialized;

import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.Supervision;
import dev.skep.sql.config.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Keeps materialized tables for as long as one command lasts, where no server does: all those of the home, and the shared
 * ones that the command's own script has created or resumed.
 */
final class Keeper implements AutoCloseable {

    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final Workspace workspace;
    private final Caller caller;
    private final Map<Registration, TableUpkeep> tables = new LinkedHashMap<>();
    private final Set<TableName> included = new LinkedHashSet<>();
    private Instant nextRound = Instant.MIN;

    Keeper(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.caller = caller;
    }

    void include(TableName table) {
        included.add(table);
    }

    /** Skips the round if the previous one has only just run. One table's fault is reported, and stops no other table. */
    void round() {
        if (Instant.now().isBefore(nextRound)) {
            return;
        }
        forEachTable((directory, registration) -> {
            if (!tables.containsKey(registration)) {
                tryAgain(directory);
                tables.put(registration, new TableUpkeep(workspace, directory, registration, caller));
            }
            if (!caller.interruption().isRequested()) {
                tables.get(registration).round();
            }
        });
        nextRound = Instant.now().plus(INTERVAL);
    }

    /** To give the command again is how a person resumes a stream here. */
    private static void tryAgain(RunDirectory directory) {
        RunNotes notes = new RunNotes(directory);
        if (notes.supervision().currentError().isPresent()) {
            directory.tryLock().ifPresent(lock -> {
                try (lock) {
                    notes.update(before -> before.withoutFailures().started(Supervision.Phase.DUE, Instant.now()));
                }
            });
        }
    }

    private void forEachTable(BiConsumer<RunDirectory, Registration> action) {
        List<RunDirectory> runs = new ArrayList<>(workspace.runs().homeOnly().list());
        included.stream()
                .map(table -> MaterializedTableRun.directoryOf(workspace.runs(), table))
                .filter(run -> run.isShared() && !new RunNotes(run).hasActiveServer())
                .forEach(runs::add);
        for (RunDirectory directory : runs) {
            MaterializedTableRun.registrationOf(directory)
                    .ifPresent(registration -> action.accept(directory, registration));
        }
    }

    /** Stops the streams with savepoints. */
    @Override
    public void close() {
        tables.values().forEach(TableUpkeep::close);
        forEachTable(
                (directory, registration) -> new TableUpkeep(workspace, directory, registration, caller).stopStream());
    }
}
