package dev.skep.server.supervisor;

import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunNotes;
import dev.skep.sql.config.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds the tables and the supervised runs of one home or shared store, and gives each a worker. */
final class SupervisedStore implements Supervised {

    private final Workspace workspace;
    private final Caller caller;
    private final Crew crew;
    private volatile CompletableFuture<?> workersEnded = CompletableFuture.completedFuture(true);

    SupervisedStore(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.caller = caller;
        this.crew = new Crew(caller);
    }

    @Override
    public void round() {
        Map<Object, Crew.Duty> duties = new HashMap<>();
        for (RunDirectory directory : workspace.runs().list()) {
            Crew.Duty run = new Crew.Duty(directory.name(), () -> new SupervisedRun(workspace, directory, caller));
            try {
                Optional<Registration> table = MaterializedTableRun.registrationOf(directory);
                if (table.isPresent()) {
                    duties.put(
                            List.of(directory.name(), table.get()),
                            new Crew.Duty(
                                    directory.name(),
                                    () -> new SupervisedTable(workspace, directory, table.get(), caller)));
                } else if (new RunNotes(directory).supervision().isActive()) {
                    duties.put(directory.name(), run);
                }
            } catch (SkepException unreadable) {
                // Its own worker reports that, and the other runs go on.
                duties.put(directory.name(), run);
            }
        }
        crew.assign(duties);
    }

    @Override
    public void interrupt() {
        workersEnded = crew.dismiss();
    }

    /** The workers outlast a round that fails, as when the store cannot be listed for a moment. */
    @Override
    public void close() {
        workersEnded.join();
    }
}
