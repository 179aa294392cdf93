package dev.skep.core.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/**
 * A table that Spark made with {@code USING} or {@code saveAsTable}. Spark goes by its own parameters and the SerDe's
 * {@code path}, and fills in the rest of the definition for Hive's sake, where it can. Skep uses the table only while
 * both say the same.
 */
public final class SparkTable {
    /** Starts the name of every parameter that Spark keeps for itself. */
    static final String PREFIX = "spark.sql.";

    static final String PATH = "path";

    private static final String PROVIDER = PREFIX + "sources.provider";
    private static final String DISOWN =
            "If Hive's definition is the right one, unset the table property " + PROVIDER + ".";
    static final String COPY = "In Spark, copy the rows to a table that is STORED AS PARQUET or ORC.";

    /** The options, in lower case, that change which files Spark reads or what their values mean. */
    private static final Set<String> READING_OPTIONS = Set.of(
            "avroschema",
            "avroschemaurl",
            "basepath",
            "modifiedafter",
            "modifiedbefore",
            "pathglobfilter",
            "positionalfieldmatching",
            "timezone");

    private final TableDefinition table;
    private final SparkSchema schema;

    private SparkTable(TableDefinition table) {
        this.table = table;
        this.schema = schemaIn(table.parameters());
    }

    public static Optional<SparkTable> of(TableDefinition table) {
        return isDataSource(table.parameters()) ? Optional.of(new SparkTable(table)) : Optional.empty();
    }

    public static boolean isDataSource(Map<String, String> parameters) {
        return !parameters.getOrDefault(PROVIDER, "hive").equalsIgnoreCase("hive");
    }

    /** Also true of views, and of tables that are {@code STORED AS} one of Hive's formats. */
    public static boolean isMadeBySpark(Map<String, String> parameters) {
        return parameters.keySet().stream().anyMatch(key -> key.startsWith(SparkSchema.KEY))
                || parameters.containsKey("view.query.out.numCols");
    }

    private static SparkSchema schemaIn(Map<String, String> parameters) {
        return SparkSchema.of(parameters).orElse(new SparkSchema(List.of()));
    }

    SparkSchema schema() {
        return schema;
    }

    /** Whether the metastore has only a stand-in for the columns and the format. */
    public boolean isHiddenFromHive() {
        List<FieldDefinition> stored = table.storage().columns();
        return stored.size() == 1
                && stored.get(0).name().equals("col")
                && stored.get(0).type().equals("array<string>")
                && (!hasHivesFormat() || !agreesOnColumns());
    }

    /** Without the partition keys. */
    public List<FieldDefinition> columns() {
        List<FieldDefinition> all = schema.columns();
        return all.subList(0, Math.max(0, all.size() - table.partitionKeys().size()));
    }

    /** Refuses a table in which Spark would find other rows than Skep. */
    void requireSameForBoth() {
        if (isHiddenFromHive() || !hasHivesFormat()) {
            throw refused("Spark has stored it in a form that only Spark can read.", COPY);
        }
        if (!agreesOnColumns()) {
            throw refused(
                    "Spark has the columns %s, and Hive %s."
                            .formatted(spell(columns()), spell(table.storage().columns())),
                    "Change them back, or create the table again in Spark.",
                    DISOWN);
        }
        if (StringUtils.containsAny(table.storage().location(), "*?[{")) {
            throw refused("Its path is a pattern, which only Spark follows.", COPY);
        }
        if (!isAtSparksPath(table.storage())) {
            throw refused(
                    "Spark reads %s, and Hive %s."
                            .formatted(
                                    path(table.storage()).orElse("no path"),
                                    table.storage().location()),
                    "In Spark, give both the same directory with ALTER TABLE ... SET LOCATION.",
                    DISOWN);
        }
        if (table.isPartitioned() && !"catalog".equals(table.parameters().get(PREFIX + "partitionProvider"))) {
            throw refused("Its partitions are not kept in the metastore.", "Run MSCK REPAIR TABLE on it in Spark.");
        }
        for (String option : table.storage().serdeParameters().keySet()) {
            if (READING_OPTIONS.contains(option.toLowerCase(Locale.ROOT))) {
                throw refused("It has the option %s, which only Spark follows.".formatted(option), COPY);
            }
        }
        for (JsonNode field : schema.fields()) {
            if (field.findValue("__COLLATIONS") != null) {
                throw refused(
                        "Its column %s has a collation, and Skep compares bytes.".formatted(SparkSchema.nameOf(field)),
                        COPY);
            }
        }
    }

    private String provider() {
        String name = table.parameters().getOrDefault(PROVIDER, "").toLowerCase(Locale.ROOT);
        return name.startsWith("org.apache.spark.") || name.startsWith("com.databricks.spark.")
                ? StringUtils.substringAfterLast(name, ".").replace("fileformat", "")
                : name;
    }

    boolean hasHivesFormat() {
        return provider().equals("avro")
                ? SparkAvro.isAvro(table)
                : StorageFormat.of(table.storage())
                        .filter(format -> !format.isText() && format.name().equalsIgnoreCase(provider()))
                        .isPresent();
    }

    /** Columns that Hive alone has added at the end do no harm. */
    boolean agreesOnColumns() {
        List<FieldDefinition> own = columns();
        List<FieldDefinition> stored = table.storage().columns();
        return own.size() <= stored.size()
                && IntStream.range(0, own.size()).allMatch(i -> isSame(own.get(i), stored.get(i)));
    }

    /** Some versions of Spark note a CHAR or VARCHAR as a STRING. */
    private static boolean isSame(FieldDefinition sparks, FieldDefinition hives) {
        return sparks.name().equalsIgnoreCase(hives.name())
                && (sparks.type().equalsIgnoreCase(hives.type())
                        || sparks.type().equalsIgnoreCase(withoutLengths(hives.type())));
    }

    private static String withoutLengths(String type) {
        return type.replaceAll("(var)?char\\(\\d+\\)", "string");
    }

    private static String spell(List<FieldDefinition> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private static Optional<String> path(StorageDefinition storage) {
        return storage.serdeParameters().entrySet().stream()
                .filter(option -> option.getKey().equalsIgnoreCase(PATH) && StringUtils.isNotEmpty(option.getValue()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** The metastore adds a scheme, a host and a port where Spark's path has none. */
    static boolean isAtSparksPath(StorageDefinition storage) {
        URI hives = new Path(storage.location()).toUri();
        return path(storage)
                .map(text -> new Path(text).toUri())
                .filter(own -> own.getPath().equals(hives.getPath())
                        && (own.getAuthority() == null
                                || StringUtils.substringBefore(own.getAuthority(), ":")
                                        .equalsIgnoreCase(StringUtils.substringBefore(hives.getAuthority(), ":"))))
                .isPresent();
    }

    private SkepException refused(String... details) {
        return new SkepException(
                ErrorCode.UNSUPPORTED_TABLE,
                "cannot use %s, a table of Spark's (USING %s)".formatted(table.name(), provider()),
                details);
    }

    /** The columns to which Spark gives a value if an INSERT leaves them out. */
    public Set<String> columnsWithDefaults() {
        return schema.fields().stream()
                .filter(field -> field.path("metadata").has("CURRENT_DEFAULT"))
                .map(SparkSchema::nameOf)
                .collect(Collectors.toSet());
    }

    /** Spark gives a column that a file lacks the DEFAULT with which it was added, where Skep would give NULL. */
    public static void requireNullWhereMissing(HiveTable table, String column) {
        schemaIn(table.parameters()).valueInOlderFiles(column).ifPresent(value -> {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot read the column %s of %s".formatted(column, table.name()),
                            "A file is older than the column, and Spark gives its rows the DEFAULT %s."
                                    .formatted(value))
                    .withAdvice("Leave the column out of the query, or write the rows again in Spark.");
        });
    }

    /** Spark's buckets have a hash and file names of their own, and it passes over a file that is in no bucket. */
    public static void requireNoBuckets(HiveTable table) {
        if (isDataSource(table.parameters()) && table.parameters().containsKey(SparkSchema.KEY + ".numBuckets")) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot write to %s, which has Spark's buckets".formatted(table.name()),
                            "Spark would miss the new rows, since its buckets are not Hive's.")
                    .withAdvice("Write to another table, and copy the rows in Spark.");
        }
    }
}
