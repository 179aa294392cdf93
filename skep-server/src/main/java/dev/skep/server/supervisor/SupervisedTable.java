package dev.skep.server.supervisor;

import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJobs;
import dev.skep.jobs.run.RunNotes;
import dev.skep.server.tuning.Tuner;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.materialized.TableUpkeep;
import org.jspecify.annotations.Nullable;

/** Keeps a materialized table current, and tunes its stream. */
final class SupervisedTable implements Supervised {

    private final Workspace workspace;
    private final RunDirectory directory;
    private final Registration registration;
    private final Caller caller;
    private final TableUpkeep upkeep;
    private final Tuner tuner;
    private @Nullable Clusters clusters;

    SupervisedTable(Workspace workspace, RunDirectory directory, Registration registration, Caller server) {
        this.workspace = workspace;
        this.directory = directory;
        this.registration = registration;
        this.caller = new NamedCaller(directory.name(), server);
        this.upkeep = new TableUpkeep(workspace, directory, registration, caller);
        this.tuner = new Tuner(directory, caller);
    }

    @Override
    public void round() {
        if (!workspace.services().isHeld() && needsEmbeddedServices()) {
            return;
        }
        upkeep.round();
        if (!new RunNotes(directory).scalings().isEmpty()) {
            clusters = clusters == null ? upkeep.clusters() : clusters;
            RunJobs jobs = new RunJobs(directory, clusters);
            if (jobs.allRun()) {
                tuner.round(jobs);
            }
        }
    }

    private boolean needsEmbeddedServices() {
        try {
            return TableUpkeep.needsEmbeddedServices(registration);
        } catch (SkepException unreadableEnvironment) {
            // The round meets the same failure, and records it.
            return false;
        }
    }

    /** Cancels a refresh, which would otherwise run beside the next server's. */
    @Override
    public void interrupt() {
        caller.interruption().cancel();
    }

    @Override
    public void close() {
        try (Clusters open = clusters) {
            clusters = null;
            upkeep.close();
        }
    }
}
