package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.JobRole;
import dev.skep.ops.compare.Comparison;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.ops.sql.Scope;
import dev.skep.ops.sql.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds the partitions in which a refresh would delete or change a stored row, and not only add some. */
final class StoredRows {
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

    StoredRows(MaterializedTable table, BatchSql sql, List<Field> columns, List<Field> computed) {
        this.table = table;
        this.sql = sql;
        this.columns = columns;
        this.computed = computed;
    }

    /** For each partition that has rows, whether the query lacks one of them as of these write ids. */
    Map<String, Boolean> lostAsOf(Map<String, IdSnapshot> writeIds, Scope scope) {
        return compare(writeIds, scope, "MAX(surplus) > 0");
    }

    /** Whether it lacks a row of one of these partitions, or has another. */
    boolean differAsOf(Map<String, IdSnapshot> writeIds, Scope scope) {
        return compare(writeIds, scope, "MAX(ABS(surplus)) > 0").containsValue(true);
    }

    private Map<String, Boolean> compare(Map<String, IdSnapshot> writeIds, Scope scope, String condition) {
        String query = SURPLUS.formatted(
                SqlText.rowText(columns.subList(table.table().columns().size(), columns.size())),
                SqlText.rowText(columns),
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

    /** The last digits of a sum depend on its order. */
    static String rounded(List<Field> columns) {
        return columns.stream()
                .map(column -> column.kind() == Field.Kind.NUMBER && column.digits() > 0
                        ? "CAST(" + column.quoted() + " AS FLOAT) AS " + column.quoted()
                        : column.quoted())
                .collect(Collectors.joining(", "));
    }

    /** The query's value for a column, as the table would give it back. */
    String asStored(Field column) {
        String value = "CAST(" + column.quoted() + " AS " + column.type() + ")";
        boolean emptyIsNull = column.kind() == Field.Kind.TEXT
                && table.table().indexOf(column.name())
                        >= table.table().columns().size();
        return emptyIsNull ? "NULLIF(" + value + ", '')" : value;
    }
}
