package dev.skep.sql.config;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Release;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Checks the settings with which scripts for Hive begin. Most tune Hive's engines, and mean nothing to Flink. */
public final class HiveOptions {
    /** Whose answers to give, if not those of the metastore's release. */
    public static final String RELEASE = "skep.hive-version";

    static final String ZONE = "hive.local.time.zone";

    private static final List<String> FAMILIES = List.of(
            "hive.",
            "mapred.",
            "mapreduce.",
            "tez.",
            "spark.",
            "yarn.",
            "dfs.",
            "io.",
            "orc.",
            "parquet.",
            "hivevar:",
            "airflow.");

    /** Those that change an answer, each with the only value that is supported. */
    private static final Map<String, String> FIXED = Map.of(
            "hive.compat", "0.12",
            "hive.exec.default.partition.name", "__HIVE_DEFAULT_PARTITION__",
            "hive.int.timestamp.conversion.in.seconds", "false",
            "hive.lazysimple.extended_boolean_literal", "false",
            "hive.variable.substitute", "true",
            "hive.limit.optimize.enable", "false",
            "hive.exec.schema.evolution", "true",
            "orc.force.positional.evolution", "false",
            "parquet.column.index.access", "false");

    private static final Set<String> NOT_SUPPORTED = Set.of(
            "hive.datetime.formatter",
            "hive.datetime.formatter.resolver.style",
            "hive.default.fileformat",
            "hive.default.fileformat.managed");

    private HiveOptions() {}

    /** In Hive's dialect, a key without a dot is a variable of the script's. */
    public static void check(Step.Setting setting, Dialect dialect, Consumer<String> warn) {
        String key = setting.key();
        if (NOT_SUPPORTED.contains(key)
                || !FIXED.getOrDefault(key, setting.value()).equalsIgnoreCase(setting.value())) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "%s=%s is not supported".formatted(key, setting.value()),
                    "It changes what Hive does, and Skep would not follow. Remove it, and check what depends on it.");
        }
        if (key.equals(RELEASE)) {
            release(setting.value());
        } else if (key.equals(ZONE)) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "unknown option " + key)
                    .withAdvice("Set table.local-time-zone.");
        } else if (!isOnlyForHive(setting, dialect)) {
            FlinkOptions.check(key, setting.value(), warn);
        }
    }

    public static boolean isOnlyForHive(Step.Setting setting, Dialect dialect) {
        String key = setting.key();
        return key.equals(ScriptReader.DIALECT_KEY)
                || (dialect == Dialect.HIVE
                        && (!key.contains(".") || FAMILIES.stream().anyMatch(key::startsWith)));
    }

    public static Release release(String version) {
        try {
            return Release.of(version);
        } catch (Misuse e) {
            throw new SkepException(ErrorCode.INVALID_OPTION, e, "'" + version + "' is not a value of " + RELEASE)
                    .withAdvice("Give 3 or 4.");
        }
    }
}
