package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunNotes;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.materialized.TableUpkeep;
import dev.skep.sql.result.ResultReceiver;
import java.util.Optional;

/** Resumes runs from the scripts that they have kept. It never begins a run anew, and never accepts a changed input. */
public record KeptRuns(Workspace workspace) {

    /** Fails unless there is a run of that name. */
    public RunDirectory find(String name) {
        return Optional.of(name)
                .filter(RunDirectory::isName)
                .map(workspace.runs()::run)
                .filter(RunDirectory::exists)
                .orElseThrow(() -> new SkepException(ErrorCode.RUN_NOT_FOUND, "there is no run called " + name)
                        .withAdvice("'skep jobs' lists them. Give it the same --home as the run."));
    }

    /** As {@code skep start}. It waits for the run only if the embedded services that it needs would end with this process. */
    public void start(String name, Caller caller, ResultReceiver results) {
        RunDirectory directory = find(name);
        Optional<MaterializedTableRun.Registration> table = MaterializedTableRun.registrationOf(directory);
        if (table.isPresent()) {
            TableUpkeep.resume(workspace, table.get(), caller);
            return;
        }
        try (RunDirectory.Lock lock = new RunNotes(directory).lockForCommand()) {
            KeptCommand command = KeptCommand.of(directory);
            boolean detach = !command.kept().embedded() || workspace.services().isHeld();
            if (!detach) {
                caller.progress("Without 'skep up', " + name + " runs for as long as this command does.");
            }
            resume(command, RunTry.Origin.START, detach, caller, results);
        }
    }

    /** For the supervisor, which holds the run's lock. A failure is recorded, and then thrown. */
    public void resume(RunDirectory locked, Caller caller) {
        resume(KeptCommand.of(locked), RunTry.Origin.SUPERVISOR, true, caller, ResultReceiver.NONE);
    }

    private void resume(
            KeptCommand command, RunTry.Origin origin, boolean detach, Caller caller, ResultReceiver results) {
        RunTry attempt = new RunTry(command.directory(), origin, detach, caller);
        attempt.carryOut(() -> {
            Workspace own = command.workspace(workspace);
            try (SqlSession session = new SqlSession(own, command.config(own), caller)) {
                session.resume(command.script(), command.request(own, detach), attempt, results)
                        .await();
            }
        });
    }
}
