package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.Compression;
import dev.skep.core.table.TableName;
import dev.skep.flink.connector.HiveConnector;
import dev.skep.flink.sink.SinkKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How a Hive table's options in Flink relate to its parameters in the metastore. */
final class HiveParameters {
    static final String CONNECTOR = "connector";
    static final String HIVE = "hive";
    static final String COMMENT = "comment";
    static final String EXTERNAL = "EXTERNAL";
    static final String TRANSACTIONAL = "transactional";
    static final String TRANSACTIONAL_PROPERTIES = "transactional_properties";
    static final String BUCKETING_VERSION = "bucketing_version";

    static final String LOCATION = "hive.location-uri";
    static final String IS_EXTERNAL = "hive.is-external";
    static final String FILE_FORMAT = "hive.storage.file-format";
    static final String INPUT_FORMAT = "hive.stored.as.input.format";
    static final String OUTPUT_FORMAT = "hive.stored.as.output.format";
    static final String SERDE = "hive.serde.lib.class.name";
    static final String SERDE_PROPERTY = "hive.serde.info.prop.";
    static final String SORTED_BY = "hive.sorted-by";
    static final String NORELY_PRIMARY_KEY = SinkKeys.NORELY_PRIMARY_KEY;

    /** Never stored. It lets a table that Flink has no types for be described and dropped, but not used. */
    static final String UNSUPPORTED_COLUMNS = "skep.unsupported-columns";

    /** What Hive notes about a table's data. Copied to another table, these would be lies. */
    private static final Set<String> BOOKKEEPING = Set.of(
            "COLUMN_STATS_ACCURATE",
            "TRANSLATED_TO_EXTERNAL",
            "last_modified_by",
            "last_modified_time",
            "numFiles",
            "numFilesErasureCoded",
            "numPartitions",
            "numRows",
            "rawDataSize",
            "totalSize",
            "transient_lastDdlTime");

    private static final Set<String> CONSUMED = Set.of(
            CONNECTOR,
            FlinkTables.IS_GENERIC,
            LOCATION,
            IS_EXTERNAL,
            FILE_FORMAT,
            INPUT_FORMAT,
            OUTPUT_FORMAT,
            SERDE,
            SORTED_BY,
            NORELY_PRIMARY_KEY,
            UNSUPPORTED_COLUMNS);

    /** Parameters that decide how the existing files are read. */
    private static final Set<String> STRUCTURAL =
            Set.of(TRANSACTIONAL, TRANSACTIONAL_PROPERTIES, BUCKETING_VERSION, "external", "storage_handler");

    private static final List<String> OTHER_CONNECTORS_OPTIONS = List.of(
            "topic",
            "topic-pattern",
            "properties.bootstrap.servers",
            "scan.startup.mode",
            "format",
            "value.format",
            "url",
            "table-name",
            "hostname",
            "path",
            "rows-per-second",
            "number-of-rows");

    private HiveParameters() {}

    /** Whether these are the options of a Hive table, as opposed to one that only Flink can use. */
    static boolean describeHiveTable(Map<String, String> options) {
        if (options.containsKey(CONNECTOR)) {
            return HIVE.equalsIgnoreCase(options.get(CONNECTOR));
        }
        return !options.containsKey("connector.type") && !Boolean.parseBoolean(options.get(FlinkTables.IS_GENERIC));
    }

    /** Leaves out what is no parameter of the table, and what only Hive may write. */
    static Map<String, String> stored(Map<String, String> options) {
        Map<String, String> parameters = new HashMap<>(options);
        parameters
                .keySet()
                .removeIf(key ->
                        isConsumed(key) || BOOKKEEPING.contains(key) || key.startsWith(Statistics.COLUMN_PREFIX));
        return parameters;
    }

    static boolean isFixedAtCreation(String key) {
        return isConsumed(key) || STRUCTURAL.contains(key.toLowerCase(Locale.ROOT));
    }

    private static boolean isConsumed(String key) {
        return CONSUMED.contains(key) || key.startsWith(SERDE_PROPERTY);
    }

    /** Refuses parameters that are misspelt, or that would make the table unreadable. */
    static void check(TableName name, Map<String, String> parameters, HiveVersion version) {
        Compression.of(name, parameters, version);
        HiveConnector.checkOptions(name, parameters);
        for (String key : List.of(FlinkTables.PREFIX + CONNECTOR, FlinkTables.PREFIX + "connector.type")) {
            if (parameters.containsKey(key)) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "the Hive table %s cannot have the option '%s'".formatted(name, key),
                        "That key marks tables that only Flink can use. To make one, write 'connector'.");
            }
        }
    }

    static void refuseForgottenConnector(TableName name, Map<String, String> options) {
        if (options.containsKey(CONNECTOR)) {
            return;
        }
        for (String key : OTHER_CONNECTORS_OPTIONS) {
            if (options.containsKey(key)) {
                throw new SkepException(
                                ErrorCode.INVALID_OPTION,
                                "%s has the option '%s' but no 'connector'".formatted(name, key))
                        .withAdvice(
                                "Add the connector that it belongs to, such as 'connector'='kafka'.",
                                "If this is a Hive table with a property of that name, add 'connector'='hive'.");
            }
        }
    }

    static void refuseUnsupportedColumns(TableName name, Map<String, String> options) {
        String columns = options.get(UNSUPPORTED_COLUMNS);
        if (columns != null) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "cannot use %s: Flink has no type for %s".formatted(name, columns),
                    "In Hive, copy the other columns to a new table.");
        }
    }

    static Optional<Boolean> flag(TableName name, Map<String, String> options, String key) {
        String value = options.get(key);
        if (value != null && !value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw invalid(name, key, value, "Write 'true' or 'false'.");
        }
        return Optional.ofNullable(value).map(Boolean::parseBoolean);
    }

    static SkepException invalid(TableName name, String key, String value, String advice) {
        return new SkepException(ErrorCode.INVALID_OPTION, "'%s'='%s' is not valid for %s".formatted(key, value, name))
                .withAdvice(advice);
    }
}
