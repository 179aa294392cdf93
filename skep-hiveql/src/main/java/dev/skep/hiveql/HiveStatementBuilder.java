package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.ObjectStatement.ObjectKind;
import dev.skep.hiveql.statement.Statement;
import java.util.List;
import java.util.Optional;

/** Turns the parse tree of a statement of Hive's into a {@link Statement}. */
record HiveStatementBuilder(StatementParts parts) {
    Statement build(HiveQlParser.DdlContext ddl) {
        HiveQlParser.CreateTableContext table = ddl.createTable();
        if (table != null && table.AS() != null) {
            return new ObjectStatement.CreateTableAs(
                    parts.names(table.qualifiedName().name()),
                    table.ifNotExists() != null,
                    false,
                    table.AS().getSymbol().getStopIndex() + 1);
        }
        return ddl.repair() == null ? new Statement.Other() : new Statement.RepairTable();
    }

    Statement build(HiveQlParser.CommandContext command) {
        if (command.EXPLAIN() != null) {
            return new Statement.Description();
        }
        if (command.work() != null) {
            return build(command.work());
        }
        if (command.statementSet() != null) {
            return new Statement.Insert();
        }
        if (command.load() != null) {
            return new Statement.LoadData(command.load().OVERWRITE() != null);
        }
        return command.createView() == null ? new Statement.Other() : build(command.createView());
    }

    private static Statement build(HiveQlParser.WorkContext work) {
        if (work instanceof HiveQlParser.AskContext) {
            return new Statement.Query();
        }
        if (work instanceof HiveQlParser.DeleteContext) {
            return new Statement.Delete();
        }
        return work instanceof HiveQlParser.UpdateContext || work instanceof HiveQlParser.MergeContext
                ? new Statement.HiveRowChange()
                : new Statement.Insert();
    }

    private Statement build(HiveQlParser.CreateViewContext view) {
        List<String> name = parts.names(view.qualifiedName().name());
        if (view.ALTER() == null) {
            return new ObjectStatement.Create(ObjectKind.VIEW, false, name, view.REPLACE() != null);
        }
        return new ObjectStatement.Alter(
                ObjectKind.VIEW,
                false,
                name,
                parts.textAfter(view.qualifiedName()),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }
}
