package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.compare.Comparison;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.ops.sql.PartitionScope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The jobs of a refresh, in Flink SQL. */
final class SqlRefreshJobs implements RefreshJobs {
    /** Equal rows are ranked with the table's own first. So a surplus is at the one end, and a lack at the other. */
    private static final String DIFFERENCE = """
            SELECT %1$s, `skep$row`, `skep$sign` > 0 AS `skep$inserts` FROM (
              SELECT *, SUM(`skep$sign`) OVER same AS `skep$lack`, COUNT(*) OVER same AS `skep$all`,
                ROW_NUMBER() OVER (PARTITION BY `skep$text` ORDER BY `skep$sign`) AS `skep$rank`
              FROM (
                SELECT *, %2$s AS `skep$text` FROM (
                  SELECT %1$s, `skep$row`, -1 AS `skep$sign` FROM %3$s WHERE %4$s
                  UNION ALL
                  SELECT %5$s, CAST(NULL AS STRING), 1 FROM (%6$s) WHERE %7$s))
              WINDOW same AS (PARTITION BY `skep$text`)
            ) WHERE `skep$rank` <= -`skep$lack` OR `skep$rank` > `skep$all` - `skep$lack`
            """;

    private static final String SURPLUS = """
            SELECT k, CASE WHEN %9$s THEN 'lost' ELSE 'intact' END FROM (
              SELECT k, SUM(side) AS surplus, MAX(side) AS last_side FROM (
                SELECT %1$s AS k, %2$s AS r, 1 AS side FROM (SELECT %3$s FROM (%4$s) WHERE %5$s)
                UNION ALL
                SELECT %1$s, %2$s, -1 FROM (SELECT %3$s FROM (SELECT %6$s FROM (%7$s) WHERE %8$s))
              ) GROUP BY k, r
            ) GROUP BY k HAVING MAX(last_side) > 0""";

    private final MaterializedTable table;
    private final BatchSql sql;
    private final List<Field> columns;
    private final List<Field> computed;

    SqlRefreshJobs(MaterializedTable table, BatchSql sql) {
        table.definition().requireRecomputable();
        this.table = table;
        this.sql = sql;
        this.columns = sql.describe(table.rowsQuery());
        this.computed = sql.describe(table.definition().query());
    }

    @Override
    public void validate(PartitionScope scope, boolean wholeRows) {
        List<String> names = table.key();
        List<Field> key = computed.stream()
                .filter(column -> names.contains(column.name()))
                .toList();
        if (key.isEmpty() && !wholeRows) {
            return;
        }
        // No length is negative. Asking keeps the planner from leaving the values out.
        String query = """
                SELECT k FROM (SELECT %s AS k, CHAR_LENGTH(%s) AS n FROM (%s) WHERE %s)
                GROUP BY k HAVING %s MIN(n) < 0 LIMIT 1""".formatted(
                        Field.rowText(key),
                        Field.rowText(wholeRows ? computed : key),
                        table.definition().query(),
                        scope.toSql(computed),
                        key.isEmpty() ? "" : "COUNT(*) > 1 OR");
        sql.query(query, JobRole.NONE).stream().findFirst().ifPresent(row -> {
            throw new SkepException(
                    ErrorCode.NOT_RECOMPUTABLE,
                    "%s cannot be recomputed: its query gives several rows for the key %s"
                            .formatted(table.name(), row.get(0)),
                    "Nothing was changed. Correct the source, or have the query choose one row, as ROW_NUMBER() can.");
        });
    }

    @Override
    public List<String> partitionsIn(PartitionScope scope) {
        List<Field> keys = partitionKeysOf(computed);
        String query = "SELECT %s FROM (SELECT DISTINCT %s FROM (%s) WHERE %s)"
                .formatted(
                        Field.rowText(keys),
                        Field.quotedList(keys),
                        table.definition().query(),
                        scope.toSql(computed));
        return sql.query(query, JobRole.NONE).stream()
                .map(row -> table.partitionOf(Comparison.cells(row.get(0))))
                .toList();
    }

    @Override
    public Map<String, Boolean> lostAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        return compare(writeIds, scope, "MAX(surplus) > 0");
    }

    @Override
    public boolean differAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        return compare(writeIds, scope, "MAX(ABS(surplus)) > 0").containsValue(true);
    }

    @Override
    public Map<String, String> digestsAsOf(Map<String, IdSnapshot> writeIds) {
        List<Field> keys = partitionKeysOf(computed);
        String cells = rounded(computed);
        String query = """
                SELECT k, COUNT(*), SUM(CAST(HASH_CODE(MD5(r)) AS BIGINT))
                FROM (SELECT %s AS k, %s AS r FROM (SELECT %s FROM (%s))) GROUP BY k""".formatted(
                        Field.rowText(keys),
                        Field.rowText(computed),
                        cells,
                        table.definition().query());
        Map<String, String> found = new TreeMap<>();
        sql.query(query, new JobRole(null, false, writeIds))
                .forEach(row ->
                        found.put(table.partitionOf(Comparison.cells(row.get(0))), row.get(1) + " " + row.get(2)));
        return found;
    }

    @Override
    public boolean readsOnlyTheSameDay(TableName source, String partition, Map<String, String> day) {
        MaterializedDefinition.Sources sources = table.definition().sources();
        String filter = PartitionScope.of(table.table(), List.of(partition)).toSql(computed);
        String query =
                "SELECT * FROM (%s) WHERE %s".formatted(table.definition().query(), filter);
        List<String> tablesRead = Stream.concat(
                        sources.hive().stream().map(TableName::toString),
                        sources.others().stream().map(other -> other.substring(other.lastIndexOf(' ') + 1)))
                .toList();
        return sql.keepsToTheDay(query, day, source, tablesRead);
    }

    @Override
    public void commitDifference(Map<String, IdSnapshot> writeIds, PartitionScope scope) {
        sql.edit(
                table.name(),
                DIFFERENCE.formatted(
                        Field.quotedList(columns),
                        Field.rowText(columns),
                        sql.withIds(table.name()),
                        scope.toSql(columns),
                        columns.stream().map(this::asStored).collect(Collectors.joining(", ")),
                        table.definition().query(),
                        scope.toSql(computed)),
                new JobRole(null, true, writeIds));
    }

    private List<Field> partitionKeysOf(List<Field> fields) {
        return fields.subList(table.table().columns().size(), fields.size());
    }

    private Map<String, Boolean> compare(Map<String, IdSnapshot> writeIds, PartitionScope scope, String condition) {
        String query = SURPLUS.formatted(
                Field.rowText(partitionKeysOf(columns)),
                Field.rowText(columns),
                rounded(columns),
                table.rowsQuery(),
                scope.toSql(columns),
                columns.stream()
                        .map(column -> asStored(column) + " AS " + column.quoted())
                        .collect(Collectors.joining(", ")),
                table.definition().query(),
                scope.toSql(computed),
                condition);
        Map<String, Boolean> lost = new HashMap<>();
        sql.query(query, new JobRole(null, false, writeIds))
                .forEach(row -> lost.put(
                        table.partitionOf(Comparison.cells(row.get(0))),
                        String.valueOf(row.get(1)).startsWith("lost")));
        return lost;
    }

    /** Rounds floating-point columns, since the last digits of a sum depend on the order of its terms. */
    private static String rounded(List<Field> columns) {
        return columns.stream()
                .map(column -> column.kind() == Field.Kind.NUMBER && column.digits() > 0
                        ? "CAST(" + column.quoted() + " AS FLOAT) AS " + column.quoted()
                        : column.quoted())
                .collect(Collectors.joining(", "));
    }

    /** The query's value for a column, as the table would give it back. */
    private String asStored(Field column) {
        String value = "CAST(" + column.quoted() + " AS " + column.type() + ")";
        boolean emptyIsNull = column.kind() == Field.Kind.TEXT
                && table.table().indexOf(column.name())
                        >= table.table().columns().size();
        return emptyIsNull ? "NULLIF(" + value + ", '')" : value;
    }
}
