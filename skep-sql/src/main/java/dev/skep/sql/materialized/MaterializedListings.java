package dev.skep.sql.materialized;

import dev.skep.core.ledger.Seals;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.Column;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.flink.sink.SinkKeys;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunStore;
import dev.skep.ops.materialized.LateArrivals;
import dev.skep.ops.materialized.MaterializedFaults;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.SyncStatus;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.ResultReceiver;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/** SHOW MATERIALIZED TABLES and SHOW CREATE MATERIALIZED TABLE. */
record MaterializedListings(RunStore runs, SqlEngine engine, ResultReceiver results) {
    private static final List<String> COLUMNS = List.of(
            "name", "mode", "freshness_s", "state", "last_heard", "commits_behind", "sealed", "to_refresh", "failure");

    /** Every materialized table gets these, and its statement cannot give them. */
    private static final Set<String> IMPLIED_OPTIONS = Set.of(
            "connector", "transactional", "transactional_properties", "bucketing_version", SinkKeys.NORELY_PRIMARY_KEY);

    void list(Optional<String> database) {
        Predicate<TableName> wanted =
                name -> database.map(name.database()::equalsIgnoreCase).orElse(true);
        List<MaterializedTable> tables = MaterializedTable.all(engine.metastore());
        List<List<@Nullable Object>> rows = new ArrayList<>();
        tables.stream().filter(table -> wanted.test(table.name())).forEach(table -> rows.add(describe(table)));
        MaterializedTableRun.registrations(runs).stream()
                .filter(registration -> wanted.test(registration.table())
                        && tables.stream()
                                .noneMatch(table -> table.definition().id().equals(registration.definition())))
                .forEach(registration -> describeRenamed(registration).ifPresent(rows::add));
        results.accept(COLUMNS, rows);
    }

    private Optional<List<@Nullable Object>> describeRenamed(MaterializedTableRun.Registration registration) {
        MetastoreConnection metastore = engine.metastore();
        // Without a ledger, it is a table of another Hive.
        return Optional.of(registration.table())
                .filter(TableLedger.targets(metastore)::contains)
                .flatMap(former -> MaterializedFaults.newNameOf(metastore, former, registration.definition()))
                .map(now -> Arrays.<@Nullable Object>asList(
                        registration.table().toString(),
                        null,
                        null,
                        "failed",
                        null,
                        null,
                        null,
                        null,
                        ErrorReport.brief(MaterializedFaults.renamed(registration.table(), now))));
    }

    private static List<@Nullable Object> describe(MaterializedTable table) {
        MaterializedDefinition definition = table.definition();
        SyncStatus standing = SyncStatus.of(table);
        Seals seals = standing.ledger().seals();
        Optional<String> fault = MaterializedFaults.faultOf(table);
        boolean stalled = fault.isEmpty() && standing.isStalled(table);
        boolean hasSources = MaterializedFaults.missingSource(table).isEmpty();
        return Arrays.<@Nullable Object>asList(
                table.name().toString(),
                definition.continuous() ? "continuous" : "full",
                definition.freshnessSeconds(),
                definition.suspended() ? "suspended" : fault.isPresent() ? "failed" : stalled ? "stalled" : "active",
                standing.reported()
                        .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString())
                        .orElse(null),
                hasSources
                        ? standing.lag(table.sourcePositions()).stream()
                                .boxed()
                                .findFirst()
                                .orElse(null)
                        : null,
                seals.partitions().size(),
                hasSources ? LateArrivals.of(table, seals) : null,
                stalled
                        ? "no sign of life for three intervals. Its home needs 'skep up', and 'skep jobs' there shows its job"
                        : fault.orElse(null));
    }

    void showCreate(ObjectIdentifier identifier) {
        MaterializedTable table = MaterializedTable.get(engine.metastore(), MaterializedStatements.nameOf(identifier));
        results.accept(
                List.of("result"),
                List.of(List.of(statementOf(
                        table, engine.table(identifier).orElseThrow().definition()))));
    }

    private static String statementOf(MaterializedTable table, CatalogBaseTable stored) {
        MaterializedDefinition definition = table.definition();
        Map<String, String> options = new TreeMap<>(stored.getOptions());
        options.keySet().removeAll(IMPLIED_OPTIONS);
        List<String> key = table.key();
        List<String> lines = new ArrayList<>();
        lines.add("CREATE MATERIALIZED TABLE " + SqlText.name(table.name())
                + (key.isEmpty() ? "" : " (PRIMARY KEY " + names(key) + " NOT ENFORCED)"));
        if (stored.getComment() != null && !stored.getComment().isEmpty()) {
            lines.add("COMMENT " + SqlText.string(stored.getComment()));
        }
        if (table.table().bucketing().isBucketed()) {
            lines.add("DISTRIBUTED BY HASH%s INTO %d BUCKETS"
                    .formatted(
                            names(table.table().bucketing().columns()),
                            table.table().bucketing().count()));
        }
        if (table.table().isPartitioned()) {
            lines.add("PARTITIONED BY "
                    + names(table.table().partitionKeys().stream()
                            .map(Column::name)
                            .toList()));
        }
        if (!options.isEmpty()) {
            lines.add(options.entrySet().stream()
                    .map(option -> SqlText.string(option.getKey()) + " = " + SqlText.string(option.getValue()))
                    .collect(Collectors.joining(", ", "WITH (", ")")));
        }
        lines.add("FRESHNESS = " + interval(definition.freshnessSeconds()));
        lines.add("REFRESH_MODE = " + (definition.continuous() ? "CONTINUOUS" : "FULL"));
        lines.add("AS " + definition.query());
        return String.join("\n", lines);
    }

    private static String names(List<String> columns) {
        return columns.stream().map(SqlText::name).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String interval(long seconds) {
        ChronoUnit unit = Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
                .filter(longer -> seconds % longer.getDuration().toSeconds() == 0)
                .findFirst()
                .orElse(ChronoUnit.SECONDS);
        return "INTERVAL '%d' %s"
                .formatted(seconds / unit.getDuration().toSeconds(), unit.name().replaceFirst("S$", ""));
    }
}
