package dev.skep.server.supervisor;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJobs;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.Supervision;
import dev.skep.jobs.run.Supervision.Phase;
import dev.skep.server.tuning.Tuner;
import dev.skep.sql.KeptCommand;
import dev.skep.sql.KeptRuns;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.error.RetryPolicy;
import dev.skep.sql.error.RunFailure;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Watches a detached run, and resumes it. It looks without the run's lock, so that it keeps no command out, and looks
 * again under the lock before it acts.
 */
final class SupervisedRun implements Supervised {

    private final Workspace workspace;
    private final RunDirectory directory;
    private final RunNotes notes;
    private final Caller caller;
    private final Tuner tuner;
    private @Nullable KeptCommand command;
    private long commandOfTry = -1;
    private @Nullable Clusters clusters;

    SupervisedRun(Workspace workspace, RunDirectory directory, Caller server) {
        this.workspace = workspace;
        this.directory = directory;
        this.notes = new RunNotes(directory);
        this.caller = new NamedCaller(directory.name(), server);
        this.tuner = new Tuner(directory, caller);
    }

    @Override
    public void round() {
        Supervision seen = notes.supervision();
        if (!seen.isActive() || seen.isPausedAt(Instant.now())) {
            return;
        }
        KeptCommand kept = commandOf(seen);
        if (kept.kept().embedded() && !workspace.services().isHeld()) {
            return;
        }
        if (seen.phase() == Phase.DUE) {
            whileUnchanged(seen, this::resume);
            return;
        }
        RunJobs jobs;
        try {
            jobs = new RunJobs(directory, clustersOf(kept));
        } catch (SkepException e) {
            if (RetryPolicy.of(e) == RetryPolicy.NEVER) {
                // This server lacks a secret or the environment. The run is still watched, since another may have them.
                noteOnce(seen, e);
            }
            throw e;
        }
        if (seen.currentError().isPresent()) {
            whileUnchanged(
                    seen, () -> notes.update(any -> seen.withoutFailures().started(Phase.WATCHED, Instant.now())));
        } else if (jobs.allRun()) {
            tuner.round(jobs);
        } else {
            whileUnchanged(seen, () -> jobs.review().ifPresent(this::failed));
        }
    }

    /** Only a new try changes the script, which may be large. */
    private KeptCommand commandOf(Supervision seen) {
        if (command == null || commandOfTry != seen.startedAt() || seen.phase() == Phase.DUE) {
            close();
            command = KeptCommand.of(directory);
            commandOfTry = seen.startedAt();
        }
        return command;
    }

    private Clusters clustersOf(KeptCommand kept) {
        if (clusters == null) {
            Workspace own = kept.workspace(workspace);
            boolean embedded = directory.read().stream()
                    .flatMap(record -> record.entries().stream())
                    .flatMap(entry -> entry.lastAttempt().stream())
                    .allMatch(attempt -> attempt.target().isLocal());
            clusters = embedded
                    ? Clusters.embedded(own.services())
                    : new EnvironmentOptions(own).clusters(kept.config(own));
        }
        return clusters;
    }

    private void whileUnchanged(Supervision seen, Runnable action) {
        directory.tryLock().ifPresent(lock -> {
            try (lock) {
                if (notes.supervision().equals(seen) && !caller.interruption().isRequested()) {
                    action.run();
                }
            }
        });
    }

    private void noteOnce(Supervision seen, SkepException failure) {
        if (seen.currentError().isEmpty()) {
            whileUnchanged(seen, () -> new RunFailure(notes, failure).note(Phase.WATCHED));
        }
    }

    private void failed(Throwable failure) {
        new RunFailure(notes, failure).retryOrHalt();
        report(failure);
    }

    private void resume() {
        Supervision before = notes.supervision();
        try {
            new KeptRuns(workspace).resume(directory, caller);
        } catch (RuntimeException | AssertionError e) {
            if (RunFailure.isTakeover(e) || notes.supervision().equals(before)) {
                throw e;
            }
            if (!(e instanceof SkepException known && known.code() == ErrorCode.RUN_FINISHED)) {
                report(e);
            }
        }
    }

    private void report(Throwable failure) {
        caller.progress(RunFailure.outlook(directory.name(), notes.supervision())
                        .map(next -> next + ": ")
                        .orElse("")
                + ErrorReport.brief(failure));
    }

    @Override
    public void interrupt() {
        caller.interruption().abandon();
    }

    @Override
    public void close() {
        Clusters open = clusters;
        clusters = null;
        if (open != null) {
            open.close();
        }
    }
}
