package dev.skep.sql.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.TablePair;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.Reconciliation;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.session.Session;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/** Compares one table with its recomputation, or with another. */
public record Reconciler(Session session, ComparisonOptions rules) {
    /** Gives a verdict for each partition. With {@code fix}, it refreshes those that differ, and compares them again. */
    public List<Verdict> judge(TableName name, List<String> partitions, @Nullable String against, boolean fix) {
        MetastoreConnection metastore = session.engine().metastore();
        if (against != null) {
            TableDefinition stored = new Tables(metastore).get(name);
            PartitionScope scope = partitions.isEmpty()
                    ? PartitionScope.ALL
                    : PartitionScope.parse(HiveTable.of(stored, metastore.version()), partitions);
            List<String> byKey =
                    rules.key().isEmpty() ? Constraints.read(metastore, stored).primaryKey() : rules.key();
            String other = against.replace("*", name.table());
            requireTwoTables(session.engine(), name, other);
            try (SessionBatchSql sql = SessionBatchSql.in(session)) {
                return List.of(TablePair.compare(
                        sql,
                        name,
                        other,
                        scope,
                        new ComparisonOptions(byKey, rules.ignored(), rules.tolerance(), rules.samples())));
            }
        }
        MaterializedTable table = MaterializedTable.get(metastore, name);
        table.definition().requireRecomputable();
        Refreshes refreshes = new Refreshes(session);
        PartitionScope named = PartitionScope.parse(table.table(), partitions);
        List<Verdict> verdicts = compare(table, named, refreshes);
        // A refresh seals, which would freeze a day that is still filling.
        boolean anyPartition = !table.definition().continuous() || !partitions.isEmpty();
        Set<String> sealed = table.seals().partitions().keySet();
        List<String> wrong = verdicts.stream()
                .filter(verdict -> verdict.state() == Verdict.State.DIFFERENT)
                .map(Verdict::partition)
                .filter(partition -> anyPartition || sealed.contains(partition))
                .toList();
        if (!fix || wrong.isEmpty()) {
            return verdicts;
        }
        PartitionScope scope = PartitionScope.of(table.table(), wrong);
        Refreshes.report(refreshes.refresh(table, scope, named), session.caller());
        refreshes
                .kept()
                .forEach(kept -> session.caller().warn(kept + " Name it with --partition to fix it all the same."));
        List<Verdict> after = compare(table, scope, refreshes);
        return verdicts.stream()
                .map(first -> first.state() != Verdict.State.DIFFERENT || !wrong.contains(first.partition())
                        ? first
                        : after.stream()
                                .filter(second -> second.partition().equals(first.partition()) && second.isFault())
                                .findFirst()
                                .orElse(new Verdict(
                                        name,
                                        first.partition(),
                                        Verdict.State.FIXED,
                                        first.findings(),
                                        first.late(),
                                        table.definition().continuous() ? "refreshed and sealed" : "refreshed")))
                .toList();
    }

    private static void requireTwoTables(SqlEngine engine, TableName name, String other) {
        ObjectIdentifier own = SqlEngine.identifierOf(name);
        if (engine.tablesOf(TablePair.rowsOf(other)).equals(List.of(own))
                || engine.table(own).filter(SqlEngine.FoundTable::temporary).isPresent()) {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            name + " would be compared with itself, or is hidden by a temporary table")
                    .withAdvice("Give the other table another name.");
        }
    }

    private List<Verdict> compare(MaterializedTable table, PartitionScope scope, Refreshes refreshes) {
        try (SessionBatchSql own = SessionBatchSql.of(session, table)) {
            return new Reconciliation(table, own, rules, refreshes.caughtUp(table)).run(scope);
        }
    }
}
