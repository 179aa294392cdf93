package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParserBaseVisitor;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Command.Action;
import dev.skep.hiveql.tree.Command.Clause;
import dev.skep.hiveql.tree.Command.IfPresent;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Property;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Relation;
import dev.skep.hiveql.tree.Translated;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Turns a parsed statement that holds queries or expressions into a tree. */
final class CommandBuilder extends HiveQlParserBaseVisitor<Command> {
    private final Terminals terminals;
    private final QueryBuilder queries;
    private final ExpressionBuilder expressions;

    CommandBuilder(String statement) {
        this.terminals = new Terminals(statement);
        this.queries = new QueryBuilder(terminals);
        this.expressions = queries.expressions();
    }

    @Override
    public Command visitCommand(HiveQlParser.CommandContext context) {
        if (context.work() != null) {
            Command work = visit(context.work());
            return context.EXPLAIN() == null ? work : new Command.Explain(work);
        }
        if (context.EXPLAIN() != null) {
            throw terminals.error(context.getStart(), "EXPLAIN is supported for queries and INSERT");
        }
        if (context.statementSet() != null) {
            return new Command.Inserts(context.statementSet().work().stream()
                    .flatMap(this::inserts)
                    .toList());
        }
        if (context.load() != null) {
            return new Translated(new TableStatements(terminals).load(context.load()));
        }
        return context.errand() == null
                ? visit(context.createView())
                : new Translated(new DdlTranslator(terminals).visit(context.errand()));
    }

    private Stream<Command.Insert> inserts(HiveQlParser.WorkContext context) {
        if (visit(context) instanceof Command.Inserts inserts) {
            return inserts.inserts().stream();
        }
        throw terminals.error(context.getStart(), "a statement set holds only INSERT statements");
    }

    @Override
    public Command visitAsk(HiveQlParser.AskContext context) {
        return new Command.Ask(queries.query(context.query()));
    }

    @Override
    public Command visitInsert(HiveQlParser.InsertContext context) {
        return new Command.Inserts(
                List.of(insert(context.destination(), queries.within(context.with(), queries.query(context.query())))));
    }

    @Override
    public Command visitMultiInsert(HiveQlParser.MultiInsertContext context) {
        Relation source = queries.relations().relation(context.relation());
        return new Command.Inserts(context.branch().stream()
                .map(branch -> insert(
                        branch.destination(),
                        queries.within(
                                context.with(),
                                queries.select(
                                        branch.selection(),
                                        queries.relations().withViews(source, branch.lateralView()),
                                        branch.filtering(),
                                        branch.ordering()))))
                .toList());
    }

    private Command.Insert insert(HiveQlParser.DestinationContext context, Query query) {
        Map<Name, Optional<String>> partition = new LinkedHashMap<>();
        if (context.partitionSpec() != null) {
            for (HiveQlParser.PartitionValueContext key :
                    context.partitionSpec().partitionValue()) {
                partition.put(
                        terminals.name(key.name()),
                        key.constant() == null
                                ? Optional.empty()
                                : Optional.of(new TableStatements(terminals).equalTo(key)));
            }
        }
        return new Command.Insert(
                terminals.path(context.qualifiedName(), 3),
                context.OVERWRITE() != null,
                partition,
                terminals.names(context.nameList()),
                query);
    }

    @Override
    public Command visitUpdate(HiveQlParser.UpdateContext context) {
        return new Command.Change(
                List.of(),
                queries.relations().table(context.table()),
                null,
                List.of(clause(context, context.assignments(), context.expression())));
    }

    @Override
    public Command visitDelete(HiveQlParser.DeleteContext context) {
        return new Command.Change(
                List.of(),
                queries.relations().table(context.table()),
                null,
                List.of(clause(context, null, context.expression())));
    }

    @Override
    public Command visitMerge(HiveQlParser.MergeContext context) {
        return new Command.Change(
                queries.named(context.with()),
                queries.relations().table(context.table()),
                new Command.Source(
                        queries.relations().source(context.source()), expressions.visit(context.expression())),
                context.mergeClause().stream()
                        .map(clause -> clause.INSERT() == null
                                ? clause(clause, clause.assignments(), clause.expression())
                                : new Clause(
                                        Action.INSERT,
                                        expressions.optional(clause.expression()),
                                        terminals.names(clause.nameList()),
                                        expressions.all(clause.row().expressions()),
                                        clause.getStart().getStartIndex()))
                        .toList());
    }

    private Clause clause(
            ParserRuleContext whole,
            HiveQlParser.@Nullable AssignmentsContext assignments,
            HiveQlParser.@Nullable ExpressionContext condition) {
        int offset = whole.getStart().getStartIndex();
        if (assignments == null) {
            return new Clause(Action.DELETE, expressions.optional(condition), List.of(), List.of(), offset);
        }
        List<Name> columns = assignments.qualifiedName().stream()
                .map(name -> terminals.path(name, 1).get(0))
                .toList();
        return new Clause(
                Action.UPDATE,
                expressions.optional(condition),
                columns,
                expressions.all(assignments.expression()),
                offset);
    }

    @Override
    public Command visitCreateView(HiveQlParser.CreateViewContext context) {
        Map<Name, String> columns = new LinkedHashMap<>();
        context.viewColumn()
                .forEach(column -> columns.put(
                        terminals.name(column.name()),
                        terminals.comment(column.comment()).orElse("")));
        List<Property> properties =
                new ArrayList<>(context.properties() == null ? List.of() : terminals.properties(context.properties()));
        terminals.comment(context.comment()).ifPresent(comment -> properties.add(new Property("comment", comment, 0)));
        IfPresent unlessReplaced = context.ifNotExists() == null ? IfPresent.FAIL : IfPresent.KEEP;
        return new Command.CreateView(
                terminals.path(context.qualifiedName(), 3),
                context.REPLACE() != null || context.ALTER() != null ? IfPresent.REPLACE : unlessReplaced,
                columns,
                properties,
                queries.query(context.query()),
                Terminals.span(context.query()));
    }
}
