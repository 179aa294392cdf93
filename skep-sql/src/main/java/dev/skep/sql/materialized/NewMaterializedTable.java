package dev.skep.sql.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.flink.catalog.PasswordFiles;
import dev.skep.flink.runtime.SessionZone;
import dev.skep.flink.sink.SinkKeys;
import dev.skep.flink.sink.SinkOptions;
import dev.skep.flink.source.SourceOptions;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.Schedule;
import dev.skep.sql.compat.FlinkInternals;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.session.Session;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.types.DataType;

/** Turns Flink's description of a materialized table into a Hive table and its definition, or refuses it. */
final class NewMaterializedTable {
    private static final Pattern TIME_FORMAT = Pattern.compile("partition\\.fields\\.(.+)\\.date-formatter");

    /** The options that are kept. Others may be secrets, and anyone can read a table's parameters. */
    private static final Pattern KEPT_OPTION = Pattern.compile(
            "(table\\.(exec|optimizer)|parallelism|state\\.backend|execution\\.checkpointing|restart-strategy|skep\\.tuning)\\..*|pipeline\\.max-parallelism");

    private final Session session;
    private final TableName name;
    private final ResolvedCatalogMaterializedTable given;
    private final List<String> key;
    private final List<Column> columns = new ArrayList<>();

    NewMaterializedTable(Session session, TableName name, ResolvedCatalogMaterializedTable given, List<String> key) {
        this.session = session;
        this.name = name;
        this.given = given;
        this.key = key;
        ResolvedSchema schema = given.getResolvedSchema();
        schema.getColumns().stream()
                .filter(column -> !given.getPartitionKeys().contains(column.getName()))
                .forEach(columns::add);
        given.getPartitionKeys()
                .forEach(partitionKey ->
                        columns.add(schema.getColumn(partitionKey).orElseThrow()));
    }

    /** Hive wants its partition keys last, and its names in lower case. */
    String query() {
        return columns.stream()
                .map(column -> SqlText.name(column.getName()) + " AS " + SqlText.name(lower(column.getName())))
                .collect(Collectors.joining(", ", "SELECT ", " FROM (\n" + given.getDefinitionQuery() + "\n)"));
    }

    MaterializedDefinition definition() {
        PasswordFiles.requireNoneIn(given.getDefinitionQuery());
        requireLastingNames();
        Map<String, String> options = new TreeMap<>(session.engine().settings().toMap());
        options.keySet().removeIf(KEPT_OPTION.asMatchPredicate().negate());
        options.put(Schedule.ZONE, SessionZone.of(session.engine().settings()).getId());
        MaterializedDefinition.Surroundings surroundings = new MaterializedDefinition.Surroundings(
                options, session.engine().modules());
        boolean continuous = given.getRefreshMode() == CatalogMaterializedTable.RefreshMode.CONTINUOUS;
        MaterializedDefinition definition = new MaterializedDefinition(
                UUID.randomUUID().toString(),
                name,
                query(),
                given.getDefinitionFreshness().toDuration().toSeconds(),
                continuous,
                false,
                sources(surroundings, continuous),
                surroundings,
                timeFormats());
        if (!continuous) {
            definition.requireRecomputable();
        }
        return definition;
    }

    /** Flink has written each name in full. A temporary table would be gone, or worse, give way to a namesake. */
    private void requireLastingNames() {
        List<Token> tokens = Tokens.of(given.getDefinitionQuery(), Dialect.FLINK);
        for (int i = 0; i + 4 < tokens.size(); i++) {
            if (tokens.get(i + 1).text().equals(".") && tokens.get(i + 3).text().equals(".")) {
                ObjectIdentifier read = ObjectIdentifier.of(
                        tokens.get(i).value(),
                        tokens.get(i + 2).value(),
                        tokens.get(i + 4).value());
                session.engine()
                        .table(read)
                        .filter(table ->
                                table.temporary() || !read.getCatalogName().equals(SqlEngine.HIVE_CATALOG))
                        .ifPresent(table -> {
                            throw refusal(
                                    "it reads " + read.getObjectName() + ", which ends with this session",
                                    "A definition reads what is stored in the catalog hive. Create that table without TEMPORARY.",
                                    "To be recomputed it must read Hive tables, so land a stream in an ODS table first.");
                        });
            }
        }
    }

    private MaterializedDefinition.Sources sources(
            MaterializedDefinition.Surroundings surroundings, boolean continuous) {
        try (Session alone = session.within(surroundings, SessionConfig.Mode.STREAMING)) {
            Set<TableName> hive = new LinkedHashSet<>();
            List<String> others = new ArrayList<>();
            List<String> streams = new ArrayList<>();
            for (ObjectIdentifier read : alone.engine().tablesOf(query())) {
                Map<String, String> options =
                        alone.engine().table(read).orElseThrow().definition().getOptions();
                String connector = options.getOrDefault("connector", "hive");
                if (connector.equals("hive")) {
                    hive.add(TableName.parse(
                            options.getOrDefault(SourceOptions.SOURCE_TABLE.key(), read.getObjectName()),
                            read.getDatabaseName()));
                } else {
                    (Set.of("jdbc", "filesystem").contains(connector) ? others : streams)
                            .add("the " + connector + " table " + read.toObjectPath());
                }
            }
            if (!continuous) {
                return new MaterializedDefinition.Sources(List.copyOf(hive), others, streams, false);
            }
            PlanFacts.Optimized plan = alone.engine().optimizedFactsOf(query());
            Optional<String> call = plan.nondeterministicCall();
            if (call.isPresent() && streams.isEmpty()) {
                throw refusal(
                        call.get() + " would give the stream one value and a refresh another",
                        "Leave it to the query that reads the table, or give REFRESH_MODE = FULL.");
            }
            if (key.isEmpty()) {
                hive.forEach(source -> requireOnlyAppended(source, plan));
            }

            return new MaterializedDefinition.Sources(List.copyOf(hive), others, streams, plan.windowed());
        }
    }

    private void requireOnlyAppended(TableName source, PlanFacts.Optimized plan) {
        MetastoreConnection metastore = session.engine().metastore();
        boolean changes = MaterializedTable.find(metastore, source)
                        .filter(table -> table.definition().canBeRecomputed())
                        .isPresent()
                || !Constraints.read(metastore, new Tables(metastore).get(source))
                        .primaryKey()
                        .isEmpty();
        if (changes && !plan.lookupTables().contains(SqlEngine.HIVE_CATALOG + "." + source)) {
            throw keyRequired("the rows of " + source + " can change");
        }
    }

    SkepException keyRequired(String reason) {
        return new SkepException(ErrorCode.KEY_REQUIRED, name + " needs a key: " + reason)
                .withAdvice(
                        "Name the columns that identify a row: CREATE MATERIALIZED TABLE %s (PRIMARY KEY (id) NOT ENFORCED) ..."
                                .formatted(name));
    }

    private Map<String, String> timeFormats() {
        Map<String, String> formats = new TreeMap<>();
        given.getOptions().forEach((option, pattern) -> {
            Matcher field = TIME_FORMAT.matcher(option);
            if (field.matches()) {
                try {
                    var unused =
                            DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(LocalDateTime.MIN);
                } catch (IllegalArgumentException | DateTimeException e) {
                    throw refusal("'%s' is not a value of %s".formatted(pattern, option), "Write it like yyyy-MM-dd.");
                }
                formats.put(lower(field.group(1)), pattern);
            }
        });
        return formats;
    }

    CatalogTable table(MaterializedDefinition definition) {
        for (String option : List.of(
                "connector",
                "transactional",
                "transactional_properties",
                MaterializedDefinition.PARAMETER,
                SinkOptions.PRIMARY_KEY.key(),
                SinkOptions.VERSION_COLUMN.key(),
                SourceOptions.SOURCE_TABLE.key())) {
            if (given.getOptions().containsKey(option)) {
                throw refusal(
                        "it cannot have the option '" + option + "'",
                        "It is a full ACID table, whose rows its query decides.");
            }
        }
        Map<String, String> options = new HashMap<>(given.getOptions());
        options.put("transactional", "true");
        options.put(MaterializedDefinition.PARAMETER, definition.toText());
        if (!key.isEmpty()) {
            // Not one to rely on: a row that moves out of a sealed partition is there twice until that is refreshed.
            options.put(SinkKeys.NORELY_PRIMARY_KEY, String.join(",", key));
        }
        Schema.Builder schema = Schema.newBuilder();
        columns.forEach(column -> schema.column(
                lower(column.getName()), FlinkInternals.transform(column.getDataType(), NewMaterializedTable::stored)));
        return CatalogTable.newBuilder()
                .schema(schema.build())
                .comment(given.getComment())
                .partitionKeys(given.getPartitionKeys().stream()
                        .map(NewMaterializedTable::lower)
                        .toList())
                .distribution(given.getDistribution()
                        .map(buckets -> TableDistribution.of(
                                buckets.getKind(),
                                buckets.getBucketCount().orElse(null),
                                buckets.getBucketKeys().stream()
                                        .map(NewMaterializedTable::lower)
                                        .toList()))
                        .orElse(null))
                .options(options)
                .build();
    }

    private static DataType stored(DataType type) {
        return switch (type.getLogicalType().getTypeRoot()) {
            case CHAR, VARCHAR -> DataTypes.STRING();
            case BINARY, VARBINARY -> DataTypes.BYTES();
            case TIMESTAMP_WITHOUT_TIME_ZONE -> DataTypes.TIMESTAMP(9);
            default -> type.nullable();
        };
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private SkepException refusal(String reason, String... advice) {
        return new SkepException(ErrorCode.INVALID_TABLE, "cannot create " + name + ": " + reason).withAdvice(advice);
    }
}
