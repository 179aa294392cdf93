package dev.skep.flink.connector;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.table.TableName;
import dev.skep.flink.partition.PartitionOptions;
import dev.skep.flink.sink.SinkOptions;
import dev.skep.flink.source.SourceOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/**
 * Checks the options of a Hive table. They share a map with Hive's own properties, which can be
 * anything, so only the names that look like a connector's are held to the known ones.
 */
final class TableOptions {
    private static final List<String> CONNECTOR_PREFIXES = List.of(
            "sink.", "scan.", "skep.", "streaming-source.", "lookup.", "partition.time-extractor.", "compaction.");

    private static final List<ConfigOption<?>> OWN = Stream.of(
                    SinkOptions.OF_TABLE, PartitionOptions.ALL, SourceOptions.OF_TABLE)
            .flatMap(List::stream)
            .toList();

    /** The options of Flink's stock connector that tune what Skep does not have. Stored tables carry them. */
    static final List<String> WITHOUT_EFFECT = List.of(
            "auto-compaction",
            "compaction.parallelism",
            "compaction.small-files.avg-size",
            "sink.rolling-policy.rollover-interval",
            "sink.rolling-policy.inactivity-interval",
            "sink.rolling-policy.check-interval",
            "sink.shuffle-by-partition.enable");

    /** Other names of options, and properties that Skep sets. */
    private static final Set<String> ACCEPTED = Set.of(
            "sink.rolling-policy.file-size",
            "streaming-source.consume-order",
            "lookup.cache",
            MaterializedDefinition.PARAMETER,
            CompactionGuard.AUTO_COMPACTION,
            "skep.format-version",
            "skep.ledger-of",
            "skep.staging-root");

    private static final String USE_ORC_COMPRESS = "Choose the codec with the table property 'orc.compress'.";

    private TableOptions() {}

    static Configuration check(TableName table, Map<String, String> options) {
        options.forEach((key, value) -> {
            if (key.equals("sink.compression")) {
                throw unknown(table, key, USE_ORC_COMPRESS);
            }
            if (key.equals("hive.exec.orc.compression.strategy")
                    && !value.equalsIgnoreCase("SPEED")
                    && !value.equalsIgnoreCase("COMPRESSION")) {
                throw new SkepException(ErrorCode.INVALID_OPTION, key + " takes SPEED or COMPRESSION, not a codec")
                        .withAdvice(USE_ORC_COMPRESS);
            }
            boolean known = ACCEPTED.contains(key)
                    || WITHOUT_EFFECT.contains(key)
                    || ownKeys().anyMatch(key::equals);
            for (String prefix : known ? List.<String>of() : CONNECTOR_PREFIXES) {
                if (key.startsWith(prefix)) {
                    throw unknown(
                            table,
                            key,
                            ownKeys()
                                    .filter(own -> own.startsWith(prefix))
                                    .collect(Collectors.joining(", ", "Skep's options of that kind are ", ".")));
                }
            }
        });
        Configuration parsed = Configuration.fromMap(options);
        try {
            OWN.forEach(parsed::get);
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    e,
                    "an option of " + table + " is not valid",
                    String.valueOf(e.getMessage()),
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage()));
        }
        return parsed;
    }

    private static Stream<String> ownKeys() {
        return OWN.stream().map(ConfigOption::key);
    }

    private static SkepException unknown(TableName table, String key, String advice) {
        return new SkepException(ErrorCode.INVALID_OPTION, "unknown option '%s' on %s".formatted(key, table))
                .withAdvice(advice);
    }
}
