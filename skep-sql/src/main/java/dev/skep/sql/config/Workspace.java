package dev.skep.sql.config;

import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.run.RunStore;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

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
