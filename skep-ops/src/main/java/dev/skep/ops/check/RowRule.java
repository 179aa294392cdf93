package dev.skep.ops.check;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.PartitionTimeline;
import dev.skep.ops.survey.TableReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A check that runs a query. Its message gives counts, and no rows, since it may go to a chat. */
@FunctionalInterface
public interface RowRule {
    /** Stands for the newest partitions, in place of a partition's name. */
    String LATEST = "latest";

    /** Where the queries run. */
    interface Engine {
        BatchSql sql();

        /** A user's one query as Flink SQL, with its variables filled. */
        String prepare(String query);

        MetastoreConnection metastore();

        List<Verdict> reconcile(
                TableName table, List<String> partitions, @Nullable String against, ComparisonOptions rules);
    }

    /**
     * The rows that a check covers.
     *
     * @param partition as {@code --partition} takes it, {@value #LATEST}, or empty for all
     */
    record Extent(TableName table, String partition) {
        private HiveTable load(Engine engine) {
            return HiveTable.of(
                    new Tables(engine.metastore()).get(table),
                    engine.metastore().version());
        }

        List<String> partitions(Engine engine) {
            if (!partition.equals(LATEST)) {
                return partition.isEmpty() ? List.of() : List.of(partition);
            }
            List<String> latest =
                    new PartitionTimeline(new TableReader(engine.metastore()).partitions(load(engine))).latest();
            if (latest.isEmpty() || latest.contains("")) {
                throw new SkepException(ErrorCode.INVALID_OPTION, table + " has no partition");
            }
            return latest;
        }

        String rows(Engine engine) {
            String all = "SELECT * FROM " + SqlText.name(table);
            if (partition.isEmpty()) {
                return "(" + all + ")";
            }
            HiveTable stored = load(engine);
            PartitionScope scope = PartitionScope.parse(stored, partitions(engine));
            if (new TableReader(engine.metastore())
                    .partitions(stored).stream().noneMatch(name -> scope.contains(stored, name))) {
                throw new SkepException(ErrorCode.INVALID_OPTION, table + " has no partition " + partition);
            }
            return "(" + all + " WHERE " + scope.toSql(engine.sql().describe(all)) + ")";
        }
    }

    RuleOutcome judge(Engine engine);

    static RowRule notNull(Extent extent, List<String> columns) {
        return breaking(extent, columns, column -> SqlText.name(column) + " IS NULL", "is null");
    }

    /** A null is accepted. The values are cast to the column's type. */
    static RowRule accepted(Extent extent, Map<String, List<String>> values) {
        return engine -> {
            List<Field> fields = engine.sql().describe("SELECT * FROM " + SqlText.name(extent.table()));
            return breaking(
                            extent,
                            List.copyOf(values.keySet()),
                            column -> {
                                // A cast to CHAR(n) or VARCHAR(n) would truncate the value.
                                String target = fields.stream()
                                        .filter(field -> field.name().equals(column) && field.kind() != Field.Kind.TEXT)
                                        .map(Field::type)
                                        .findFirst()
                                        .orElse("STRING");
                                return values.getOrDefault(column, List.of()).stream()
                                        .map(value -> "CAST(" + SqlText.string(value) + " AS " + target + ")")
                                        .collect(Collectors.joining(", ", SqlText.name(column) + " NOT IN (", ")"));
                            },
                            "has another value")
                    .judge(engine);
        };
    }

    private static RowRule breaking(
            Extent extent, List<String> columns, UnaryOperator<String> condition, String fault) {
        return engine -> {
            List<Long> counts = numbers(
                    engine,
                    columns.stream()
                            .map(column -> ", COUNT(*) FILTER (WHERE " + condition.apply(column) + ")")
                            .collect(Collectors.joining("", "SELECT COUNT(*)", " FROM " + extent.rows(engine))));
            List<String> faults = IntStream.range(0, columns.size())
                    .filter(i -> counts.get(i + 1) > 0)
                    .mapToObj(i ->
                            "%s %s in %s".formatted(columns.get(i), fault, Humanize.count(counts.get(i + 1), "row")))
                    .toList();
            return RuleOutcome.of(
                    faults.isEmpty(),
                    faults.isEmpty() ? "holds in " + Humanize.count(counts.get(0), "row") : String.join(", ", faults));
        };
    }

    /** As in SQL, a key with a null in it equals no other. */
    static RowRule unique(Extent extent, List<String> columns) {
        return engine -> {
            List<String> key = columns.stream().map(SqlText::name).toList();
            List<Long> counts = numbers(
                    engine,
                    "SELECT COUNT(*), COUNT(*) FILTER (WHERE n > 1) FROM (SELECT COUNT(*) AS n FROM %s WHERE %s IS NOT NULL GROUP BY %s)"
                            .formatted(
                                    extent.rows(engine),
                                    String.join(" IS NOT NULL AND ", key),
                                    String.join(", ", key)));
            return RuleOutcome.of(
                    counts.get(1) == 0,
                    String.format(
                            Locale.ROOT, "%,d of %s repeated", counts.get(1), Humanize.count(counts.get(0), "key")));
        };
    }

    /** The query gives the rows that are wrong. */
    static RowRule noRows(String query) {
        return engine -> {
            long rows = numbers(engine, "SELECT COUNT(*) FROM (" + engine.prepare(query) + "\n)")
                    .get(0);
            return RuleOutcome.of(rows == 0, "the query gives " + Humanize.count(rows, "row"));
        };
    }

    static RowRule reconciled(Extent extent, @Nullable String against, ComparisonOptions rules) {
        return engine -> {
            List<Verdict> verdicts = engine.reconcile(extent.table(), extent.partitions(engine), against, rules);
            List<String> faults = verdicts.stream()
                    .filter(Verdict::isFault)
                    .map(verdict -> String.format(
                                    Locale.ROOT,
                                    "%s %,d missing, %,d extra, %,d different",
                                    verdict.partition(),
                                    verdict.findings().missing(),
                                    verdict.findings().extra(),
                                    verdict.findings().different())
                            .strip())
                    .toList();
            long live = verdicts.stream()
                    .filter(verdict -> verdict.state() == Verdict.State.LIVE)
                    .count();
            if (faults.isEmpty() && live > 0 && live == verdicts.size()) {
                return new RuleOutcome(CheckResult.Status.WAITING, "it differs, but its stream may only be behind");
            }
            long equal = verdicts.stream()
                    .filter(verdict -> verdict.state() == Verdict.State.EQUAL)
                    .mapToLong(verdict -> verdict.findings().rows())
                    .sum();
            return RuleOutcome.of(
                    faults.isEmpty(),
                    faults.isEmpty()
                            ? "equal in " + Humanize.count(equal, "row")
                                    + (live == 0 ? "" : ", apart from " + Humanize.count(live, "live partition"))
                            : Humanize.some(faults));
        };
    }

    private static List<Long> numbers(Engine engine, String query) {
        return engine.sql().query(query, JobRole.NONE).get(0).stream()
                .map(cell -> ((Number) Objects.requireNonNull(cell)).longValue())
                .toList();
    }
}
