package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParserBaseVisitor;
import dev.skep.hiveql.statement.Analyze;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.ObjectStatement.ObjectKind;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a statement of Flink's, or of one that the dialects share, into a {@link Statement}. */
final class StatementBuilder extends HiveQlParserBaseVisitor<Statement> {
    /** What ALTER TABLE can add or drop that looks like a column. */
    private static final Set<String> NOT_COLUMNS = Set.of("WATERMARK", "DISTRIBUTION", "CONSTRAINT", "PRIMARY");

    private final StatementParts parts;

    StatementBuilder(StatementParts parts) {
        this.parts = parts;
    }

    @Override
    public Statement visitFlinkStatement(HiveQlParser.FlinkStatementContext context) {
        return visit(context.getChild(0));
    }

    @Override
    public Statement visitFlinkRowChange(HiveQlParser.FlinkRowChangeContext context) {
        return new RowChangeBuilder(parts).build(context);
    }

    @Override
    public Statement visitFlinkAnalyze(HiveQlParser.FlinkAnalyzeContext context) {
        return new Analyze(
                parts.names(context.qualifiedName().name()),
                parts.partition(context.flinkPartition()),
                context.COLUMNS() != null && context.name().isEmpty()
                        ? Optional.empty()
                        : Optional.of(parts.names(context.name())));
    }

    @Override
    public Statement visitBeginStatementSet(HiveQlParser.BeginStatementSetContext context) {
        return new Statement.BeginStatementSet();
    }

    @Override
    public Statement visitEndStatementSet(HiveQlParser.EndStatementSetContext context) {
        return new Statement.EndStatementSet();
    }

    @Override
    public Statement visitShowOptions(HiveQlParser.ShowOptionsContext context) {
        return new SessionStatement.ShowOptions();
    }

    @Override
    public Statement visitSetOption(HiveQlParser.SetOptionContext context) {
        return new SessionStatement.SetOption(operand(context.optionKey()), operand(context.optionValue()));
    }

    private SessionStatement.Operand operand(ParserRuleContext operand) {
        boolean single = operand.getStart().equals(operand.getStop());
        return new SessionStatement.Operand(
                parts.textOf(operand),
                single ? parts.name(operand) : parts.textOf(operand),
                operand.getStart().getType() == HiveQlParser.STRING_LITERAL,
                single);
    }

    @Override
    public Statement visitResetOption(HiveQlParser.ResetOptionContext context) {
        return new SessionStatement.ResetOption(String.join("", parts.names(context.anyToken())));
    }

    @Override
    public Statement visitSelectCatalog(HiveQlParser.SelectCatalogContext context) {
        return new SessionStatement.UseCatalog(parts.name(context.anyName()));
    }

    @Override
    public Statement visitSelectModules(HiveQlParser.SelectModulesContext context) {
        return new SessionStatement.UseModules();
    }

    @Override
    public Statement visitSelectDatabase(HiveQlParser.SelectDatabaseContext context) {
        return new SessionStatement.UseNamedDatabase(parts.path(context.anyPath()));
    }

    @Override
    public Statement visitSessionCommand(HiveQlParser.SessionCommandContext context) {
        return new SessionStatement.OtherSessionCommand();
    }

    @Override
    public Statement visitCreateMaterialized(HiveQlParser.CreateMaterializedContext context) {
        StringBuilder flinkSql = new StringBuilder(parts.text());
        blank(flinkSql, context.ifNotExists());
        HiveQlParser.MaterializedKeyContext key = context.materializedKey();
        if (key != null && key.ENFORCED() != null && (key.open == null) == (key.close == null)) {
            blank(flinkSql, key);
        }
        List<String> columns = key == null ? List.of() : parts.names(key.key);
        return new MaterializedStatement.CreateMaterialized(
                parts.path(context.anyPath()),
                context.ifNotExists() != null,
                columns.stream().map(column -> column.toLowerCase(Locale.ROOT)).toList(),
                flinkSql.toString());
    }

    /** Blanks keep the lines and columns of the rest, for Flink's errors. */
    private void blank(StringBuilder text, @Nullable ParserRuleContext clause) {
        if (clause != null) {
            for (int i = clause.getStart().getStartIndex();
                    i <= clause.getStop().getStopIndex();
                    i++) {
                text.setCharAt(i, text.charAt(i) == '\n' ? '\n' : ' ');
            }
        }
    }

    @Override
    public Statement visitAlterMaterialized(HiveQlParser.AlterMaterializedContext context) {
        List<String> name = parts.path(context.anyPath());
        if (context.action == null) {
            return new MaterializedStatement.AlterMaterialized(name);
        }
        if (context.REFRESH() == null) {
            return new MaterializedStatement.SetSuspended(name, context.SUSPEND() != null);
        }
        Map<String, String> partition = new LinkedHashMap<>();
        parts.partition(context.flinkPartition())
                .forEach((key, value) -> partition.put(
                        key,
                        value.orElseThrow(() -> HiveQlException.at(
                                parts.text(),
                                context.flinkPartition().getStart().getStartIndex(),
                                "the partition key " + key + " needs a value"))));
        return new MaterializedStatement.RefreshMaterialized(name, partition);
    }

    @Override
    public Statement visitDropMaterialized(HiveQlParser.DropMaterializedContext context) {
        return new MaterializedStatement.DropMaterialized(parts.path(context.anyPath()), context.EXISTS() != null);
    }

    @Override
    public Statement visitShowMaterialized(HiveQlParser.ShowMaterializedContext context) {
        return new MaterializedStatement.ShowMaterialized(
                Optional.ofNullable(context.anyName()).map(parts::name));
    }

    @Override
    public Statement visitShowCreateMaterialized(HiveQlParser.ShowCreateMaterializedContext context) {
        return new MaterializedStatement.ShowCreateMaterialized(parts.path(context.anyPath()));
    }

    @Override
    public Statement visitMalformedShow(HiveQlParser.MalformedShowContext context) {
        throw HiveQlException.at(
                parts.text(),
                context.getStart().getStartIndex(),
                context.CREATE() == null
                        ? "write SHOW MATERIALIZED TABLES, or add IN and a database"
                        : "SHOW CREATE MATERIALIZED TABLE takes a table's name");
    }

    @Override
    public Statement visitJobCommand(HiveQlParser.JobCommandContext context) {
        return new Statement.JobCommand(context.STOP() != null);
    }

    @Override
    public Statement visitDescription(HiveQlParser.DescriptionContext context) {
        return new Statement.Description();
    }

    @Override
    public Statement visitAnyQuery(HiveQlParser.AnyQueryContext context) {
        return new Statement.Query();
    }

    @Override
    public Statement visitQueryOrWrite(HiveQlParser.QueryOrWriteContext context) {

        return context.rest().insertClause().isEmpty() ? new Statement.Query() : new Statement.Insert();
    }

    @Override
    public Statement visitAnyInsert(HiveQlParser.AnyInsertContext context) {
        return new Statement.Insert();
    }

    @Override
    public Statement visitAnyDelete(HiveQlParser.AnyDeleteContext context) {
        return new Statement.Delete();
    }

    @Override
    public Statement visitCompilePlan(HiveQlParser.CompilePlanContext context) {
        return new Statement.CompilePlan(parts.value(context.STRING_LITERAL().getSymbol()), context.EXECUTE() != null);
    }

    @Override
    public Statement visitProcedureCall(HiveQlParser.ProcedureCallContext context) {
        return new Call(
                parts.path(context.anyPath()),
                context.rest().anyToken().stream()
                        .filter(token -> token.getStart().getType() == HiveQlParser.STRING_LITERAL)
                        .map(parts::name)
                        .toList());
    }

    @Override
    public Statement visitCreateObject(HiveQlParser.CreateObjectContext context) {
        ObjectKind kind = kindOf(context.objectKind());
        boolean temporary = context.objectKind().TEMPORARY() != null;
        List<String> name = parts.path(context.anyPath());
        if (kind == ObjectKind.TABLE && !temporary && context.definition().rest() != null) {
            return new ObjectStatement.CreateTableAs(
                    name,
                    context.ifNotExists() != null && context.REPLACE() == null,
                    context.CREATE() == null,
                    context.definition().AS(0).getSymbol().getStopIndex() + 1);
        }
        return new ObjectStatement.Create(kind, temporary, name, context.REPLACE() != null);
    }

    @Override
    public Statement visitDropObject(HiveQlParser.DropObjectContext context) {
        ObjectKind kind = kindOf(context.objectKind());
        return new ObjectStatement.Drop(kind, context.objectKind().TEMPORARY() != null, parts.path(context.anyPath()));
    }

    @Override
    public Statement visitAlterObject(HiveQlParser.AlterObjectContext context) {
        HiveQlParser.AnyChangeContext change = context.anyChange();
        return new ObjectStatement.Alter(
                kindOf(context.objectKind()),
                context.objectKind().TEMPORARY() != null,
                parts.path(context.anyPath()),
                parts.textAfter(context.anyPath()),
                Optional.ofNullable(change.anyPath()).map(parts::path),
                column(change.added),
                column(change.removed));
    }

    private Optional<String> column(@Nullable ParserRuleContext name) {
        return Optional.ofNullable(name)
                .filter(word -> !NOT_COLUMNS.contains(word.getText().toUpperCase(Locale.ROOT)))
                .map(parts::name);
    }

    private static ObjectKind kindOf(HiveQlParser.ObjectKindContext context) {
        return switch (context.kind.getType()) {
            case HiveQlParser.TABLE -> ObjectKind.TABLE;
            case HiveQlParser.VIEW -> ObjectKind.VIEW;
            case HiveQlParser.FUNCTION -> ObjectKind.FUNCTION;
            case HiveQlParser.DATABASE, HiveQlParser.SCHEMA -> ObjectKind.DATABASE;
            case HiveQlParser.CATALOG -> ObjectKind.CATALOG;
            default -> ObjectKind.OTHER;
        };
    }
}
