package dev.skep.sql.config;

import dev.skep.jobs.Target;
import dev.skep.jobs.run.EnvironmentOrigin;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;

/**
 * Where a project's commands work, and as whom. Options on the command line come before it.
 *
 * @param origin empty without a project
 * @param hive the options of the catalog {@code hive} that say where it is
 * @param site settings on top of Hadoop's and Hive's site files
 * @param runs the shared store of runs; empty if they all stay in the home
 * @param secrets for each variable, the variable of the process that holds its value
 */
public record Environment(
        Optional<EnvironmentOrigin> origin,

        Map<String, String> hive,
        Optional<String> hadoopDirectory,
        Map<String, String> site,
        Optional<Keytab> keytab,
        Map<String, Map<String, String>> catalogs,
        Jobs streaming,
        Jobs batch,
        Optional<String> runs,
        Map<String, String> variables,
        Map<String, String> secrets) {
    public static final Environment NONE = new Environment(
            Optional.empty(),
            Map.of(),
            Optional.empty(),
            Map.of(),
            Optional.empty(),
            Map.of(),
            Jobs.NONE,
            Jobs.NONE,
            Optional.empty(),
            Map.of(),
            Map.of());

    public record Keytab(String principal, String file) {}

    /** Where one mode's jobs go, and with which of Flink's options. */
    public record Jobs(Optional<String> target, Map<String, String> options) {
        static final Jobs NONE = new Jobs(Optional.empty(), Map.of());

        public boolean isOnCluster() {
            return target.filter(name -> !name.equals(Target.LOCAL.name())).isPresent();
        }

        Optional<String> checkpoints() {
            return Configuration.fromMap(options).getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
        }

        Jobs over(Jobs common) {
            Map<String, String> all = new HashMap<>(common.options);
            all.putAll(options);
            return new Jobs(target.or(common::target), all);
        }
    }

    /** Empty without a project. */
    public String name() {
        return origin.map(EnvironmentOrigin::name).orElse("");
    }

    public Jobs jobs(boolean ofStreams) {
        return ofStreams ? streaming : batch;
    }
}
