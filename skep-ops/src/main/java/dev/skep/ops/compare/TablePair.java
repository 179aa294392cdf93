package dev.skep.ops.compare;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.PartitionScope;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares a table with another one, of any connector that a batch job can read. */
public final class TablePair {
    private TablePair() {}

    public static Verdict compare(
            BatchSql sql, TableName table, String other, PartitionScope scope, ComparisonOptions rules) {
        ComparisonResult findings = new Comparison(
                        Comparison.Side.of(sql, table.toString(), "SELECT * FROM hive." + SqlText.name(table)),
                        Comparison.Side.of(sql, other, rowsOf(other)),
                        List.of(),
                        rules,
                        false)
                .run(sql, scope, JobRole.NONE)
                .getOrDefault(List.of(), ComparisonResult.NONE);
        return new Verdict(
                table,
                "",
                findings.agree() ? Verdict.State.EQUAL : Verdict.State.DIFFERENT,
                findings,
                0,
                "against " + other);
    }

    /** The table is named as SQL would. */
    public static String rowsOf(String table) {
        return Stream.of(table.strip().replace("`", "").split("\\.", -1))
                .map(SqlText::name)
                .collect(Collectors.joining(".", "SELECT * FROM ", ""));
    }
}
