package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.RowChange.Action;
import dev.skep.hiveql.statement.RowChange.Clause;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a MERGE or an UPDATE in Flink's dialect into its clauses. */
record RowChangeBuilder(StatementParts parts) {
    RowChange build(HiveQlParser.FlinkRowChangeContext context) {
        HiveQlParser.ChangedTableContext table = context.changedTable();
        List<String> target = parts.names(table.qualifiedName().name());
        String alias = table.name() == null ? target.get(target.size() - 1) : parts.name(table.name());
        if (context.MERGE() == null) {
            return new RowChange(target, alias, null, List.of(update(context.flinkAssignments(), context.flinkText())));
        }
        return new RowChange(
                target,
                alias,
                new RowChange.Source(parts.textOf(context.flinkSource()), parts.textOf(context.flinkText())),
                context.flinkMergeClause().stream().map(this::clause).toList());
    }

    private Clause clause(HiveQlParser.FlinkMergeClauseContext clause) {
        if (clause.UPDATE() != null) {
            return update(clause.flinkAssignments(), clause.condition);
        }
        return clause(
                clause.INSERT() == null ? Action.DELETE : Action.INSERT,
                clause.condition,
                clause.qualifiedName(),
                clause.values);
    }

    private Clause update(HiveQlParser.FlinkAssignmentsContext assignments, @Nullable ParserRuleContext condition) {
        return clause(Action.UPDATE, condition, assignments.qualifiedName(), assignments.flinkText());
    }

    private Clause clause(
            Action action,
            @Nullable ParserRuleContext condition,
            List<HiveQlParser.QualifiedNameContext> columns,
            List<HiveQlParser.FlinkTextContext> values) {
        return new Clause(
                action,
                Optional.ofNullable(condition).map(parts::textOf),
                columns.stream()
                        .map(column -> String.join(".", parts.names(column.name())))
                        .toList(),
                values.stream().map(parts::textOf).toList());
    }
}
