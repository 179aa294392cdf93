package dev.skep.jobs.run;

import dev.skep.jobs.store.SharedStore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * An environment's shared store, as this machine has the environment.
 *
 * @param hive the options of the environment's catalog; none for the embedded Hive
 * @param checkpoints where its streams keep their state
 * @param streamsOnCluster whether its streams have a target other than the embedded Flink
 */
public record SharedRuns(
        SharedStore store,
        EnvironmentOrigin origin,
        Map<String, String> hive,
        Optional<String> checkpoints,
        boolean streamsOnCluster) {
    private static final String CONF_DIRECTORY = "hive-conf-dir";

    /** The registration as this machine would have written it. The one that did may have had the project elsewhere. */
    MaterializedTableRun.Registration translate(MaterializedTableRun.Registration stored) {
        Map<String, String> options = new HashMap<>(stored.hive());
        EnvironmentOrigin first = stored.environment();
        String there = options.get(CONF_DIRECTORY);
        String here = hive.get(CONF_DIRECTORY);
        if (first != null
                && there != null
                && here != null
                && fromProject(first, there).equals(fromProject(origin, here))) {
            options.put(CONF_DIRECTORY, here);
        }
        return new MaterializedTableRun.Registration(
                stored.table(), stored.definition(), options, stored.target(), origin);
    }

    private static String fromProject(EnvironmentOrigin project, String directory) {
        return directory.startsWith("/")
                ? Path.of(project.file()).relativize(Path.of(directory)).toString()
                : directory;
    }
}
