package dev.skep.sql.config;

import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Target;
import dev.skep.sql.script.ScriptReader;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ExecutionOptions;

/**
 * How a session begins. What it leaves open, the workspace's environment decides.
 *
 * @param target where jobs run
 * @param mode unless the settings name one
 * @param variables the values of {@code ${NAME}} in statements
 * @param settings Flink's options
 * @param readOnly whether the session refuses all but queries and descriptions
 * @param hiveClient whether its client is one of Hive's. Its strings may then be bound values, and in Hive's dialect SHOW
 *     and DESCRIBE answer as HiveServer2 does
 */
public record SessionConfig(
        HiveLocation hive,
        Optional<Target> target,
        Mode mode,
        Dialect dialect,
        Map<String, String> variables,
        Map<String, String> settings,
        boolean readOnly,
        boolean hiveClient) {
    /** Flink's runtime modes. */
    public enum Mode {
        BATCH,
        STREAMING
    }

    /**
     * Which Hive a session uses. With nothing given, it is the environment's, that of $HIVE_CONF_DIR, or the embedded one.
     *
     * @param confDirectory that of its hive-site.xml
     * @param ignoresEnvironment whether to look neither at skep.yaml nor at $HIVE_CONF_DIR
     */
    public record HiveLocation(Optional<String> confDirectory, Optional<String> metastore, boolean ignoresEnvironment) {
        public static final HiveLocation DEFAULT = new HiveLocation(Optional.empty(), Optional.empty(), false);
    }

    public SessionConfig {
        // In their order, which is that of the warnings about them.
        variables = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
        settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
    }

    public static SessionConfig of(Mode mode) {
        return new SessionConfig(
                HiveLocation.DEFAULT, Optional.empty(), mode, Dialect.FLINK, Map.of(), Map.of(), false, false);
    }

    public SessionConfig withHive(HiveLocation other) {
        return new SessionConfig(other, target, mode, dialect, variables, settings, readOnly, hiveClient);
    }

    public SessionConfig withTarget(Optional<Target> other) {
        return new SessionConfig(hive, other, mode, dialect, variables, settings, readOnly, hiveClient);
    }

    public SessionConfig withSettings(Map<String, String> others) {
        return new SessionConfig(hive, target, mode, dialect, variables, others, readOnly, hiveClient);
    }

    public SessionConfig withReadOnly(boolean other) {
        return new SessionConfig(hive, target, mode, dialect, variables, settings, other, hiveClient);
    }

    public SessionConfig withHiveClient(boolean other) {
        return new SessionConfig(hive, target, mode, dialect, variables, settings, readOnly, other);
    }

    /** In that mode, whatever the settings say. */
    public SessionConfig withMode(Mode other) {
        return new SessionConfig(
                hive,
                target,
                other,
                dialect,
                variables,
                settingsWithout(ExecutionOptions.RUNTIME_MODE.key()),
                readOnly,
                hiveClient);
    }

    /** In that dialect, whatever the settings say. */
    public SessionConfig withDialect(Dialect other) {
        return new SessionConfig(
                hive, target, mode, other, variables, settingsWithout(ScriptReader.DIALECT_KEY), readOnly, hiveClient);
    }

    /** With these on top of its variables. */
    public SessionConfig withVariables(Map<String, String> more) {
        Map<String, String> all = new LinkedHashMap<>(variables);
        all.putAll(more);
        return new SessionConfig(hive, target, mode, dialect, all, settings, readOnly, hiveClient);
    }

    private Map<String, String> settingsWithout(String key) {
        Map<String, String> others = new LinkedHashMap<>(settings);
        others.remove(key);
        return others;
    }

    /** Where those of the environment's jobs run. */
    public Target targetOf(Environment.Jobs jobs) {
        return target.or(() -> jobs.target().map(Target::parse)).orElse(Target.LOCAL);
    }
}
