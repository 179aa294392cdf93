package dev.skep.sql.config;

import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.run.RunStore;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What all the sessions of one command or server share.
 *
 * @param runs the records of runs
 * @param workingDirectory where relative paths start
 * @param processVariables those of the process, of which some hold secrets
 * @param launchKeeper starts the process that keeps materialized tables under {@code skep up}, unless it runs
 */
public record Workspace(
        RunStore runs,
        Environment environment,
        Path workingDirectory,
        Map<String, String> processVariables,
        EmbeddedServices services,
        Runnable launchKeeper) {
    public Workspace {
        processVariables = Map.copyOf(processVariables);
    }

    public Workspace with(Environment other) {
        return new Workspace(runs, other, workingDirectory, processVariables, services, launchKeeper);
    }

    public Workspace with(RunStore other) {
        return new Workspace(other, environment, workingDirectory, processVariables, services, launchKeeper);
    }

    /** With its environment's shared store of runs, if that has one. The listener hears of the runs that move there. */
    public Workspace withSharedRuns(Consumer<String> progress) {
        RunStore home = RunStore.inHome(runs.home());
        return with(new EnvironmentOptions(this)
                .sharedRuns()
                .map(shared -> home.sharing(shared, progress))
                .orElse(home));
    }

    /** Empty if it is not set, or blank. */
    public Optional<String> processVariable(String name) {
        return Optional.ofNullable(processVariables.get(name)).filter(value -> !value.isBlank());
    }

    /** Leaves out the variables, which hold secrets. */
    @Override
    public String toString() {
        return "the workspace in " + workingDirectory;
    }
}
