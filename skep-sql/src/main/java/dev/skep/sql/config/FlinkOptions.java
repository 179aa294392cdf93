package dev.skep.sql.config;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.source.ReadingOptions;
import dev.skep.sql.config.compat.DeclaredOptions;
import dev.skep.sql.error.Advice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;

/** Checks -D and SET against the options that Flink declares, since Flink itself ignores a key that it does not know. */
public final class FlinkOptions {

    /** Families whose keys the user or a plug-in makes up. */
    private static final List<String> OPEN_PREFIXES = List.of(
            "containerized.",
            "flink.hadoop.",
            "flink.yarn.",
            "security.delegation.token.provider.",
            "fs.",
            "s3.",
            "metrics.reporter.",
            "pipeline.global-job-parameters.");

    /** Keys that tutorials made up or that Flink has dropped, by how they begin. */
    private static final Map<String, String> MISTAKEN = Map.of(
            "table.catalogs", "Give catalogs in skep.yaml, or with CREATE CATALOG.",
            "hive-execution-mode", "Set execution.runtime-mode, or give --mode.",
            "hive-table-statistics-enabled", "Set table.optimizer.source.report-statistics-enabled.",
            "hive-table-default-partition-name", "Null partitions work with no option.",
            "sink.compression", "Set 'orc.compress' in the table's properties.",
            "hive.exec.orc.compression", "Set 'orc.compress' in the table's properties.",
            "skep.statement-token", "skep run sets it for each statement.");

    private FlinkOptions() {}

    /** Refuses a bad value or a near miss of a key, and warns of any other unknown key. */
    public static void check(String key, String value, Consumer<String> warn) {
        ConfigOption<?> option = DeclaredOptions.BY_KEY.get(key);
        if (option != null) {
            checkValue(option, key, value);
            if (isOfTheCluster(key)) {
                warn.accept(key + " is an option of the cluster, and has no effect on a job.");
            }
        } else if (OPEN_PREFIXES.stream().noneMatch(key::startsWith) && !ReadingOptions.WITHOUT_EFFECT.contains(key)) {
            Optional<String> advice = inPlaceOf(key)
                    .or(() -> Advice.closest(key, DeclaredOptions.BY_KEY.keySet())
                            .map(meant -> "Did you mean " + meant + "?"));
            if (advice.isPresent()) {
                throw new SkepException(ErrorCode.INVALID_OPTION, "unknown option " + key).withAdvice(advice.get());
            }
            warn.accept(key + " is not an option that Flink declares, and may have no effect.");
        }
    }

    /** For a key that was made up, the real thing. */
    public static Optional<String> inPlaceOf(String key) {
        return MISTAKEN.entrySet().stream()
                .filter(mistake -> key.startsWith(mistake.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Only where each job gets a cluster of its own does such an option count. */
    public static boolean isOfTheCluster(String key) {
        return key.startsWith("taskmanager.") || key.startsWith("jobmanager.memory.");
    }

    /** As {@link #check}, without the warnings. */
    public static void requireKnown(String key, String value) {
        check(key, value, warning -> {});
    }

    private static void checkValue(ConfigOption<?> option, String key, String value) {
        if (option.equals(StateBackendOptions.STATE_BACKEND)
                && List.of("filesystem", "jobmanager").contains(value)) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "Flink no longer has the state backend '" + value + "'",
                    "The backends are hashmap and rocksdb.");
        }
        try {
            Configuration.fromMap(Map.of(key, value)).get(option);
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    e,
                    "'" + value + "' is not a value of " + key,
                    String.valueOf(ExceptionUtils.getRootCause(e).getMessage()));
        }
    }
}
