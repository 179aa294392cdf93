package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParser.ClusteredByContext;
import dev.skep.hiveql.grammar.HiveQlParser.ColumnConstraintContext;
import dev.skep.hiveql.grammar.HiveQlParser.ColumnContext;
import dev.skep.hiveql.grammar.HiveQlParser.ConstraintNameContext;
import dev.skep.hiveql.grammar.HiveQlParser.CreateDatabaseContext;
import dev.skep.hiveql.grammar.HiveQlParser.CreateTableContext;
import dev.skep.hiveql.grammar.HiveQlParser.DatabaseClauseContext;
import dev.skep.hiveql.grammar.HiveQlParser.DdlContext;
import dev.skep.hiveql.grammar.HiveQlParser.DelimiterContext;
import dev.skep.hiveql.grammar.HiveQlParser.LocationContext;
import dev.skep.hiveql.grammar.HiveQlParser.PartitionedByContext;
import dev.skep.hiveql.grammar.HiveQlParser.RowFormatContext;
import dev.skep.hiveql.grammar.HiveQlParser.StoredAsContext;
import dev.skep.hiveql.grammar.HiveQlParser.TableClauseContext;
import dev.skep.hiveql.grammar.HiveQlParser.TableConstraintContext;
import dev.skep.hiveql.grammar.HiveQlParser.TableElementContext;
import dev.skep.hiveql.grammar.HiveQlParser.TraitsContext;
import dev.skep.hiveql.tree.CreateDatabase;
import dev.skep.hiveql.tree.CreateTable;
import dev.skep.hiveql.tree.CreateTable.Buckets;
import dev.skep.hiveql.tree.CreateTable.Column;
import dev.skep.hiveql.tree.CreateTable.Kind;
import dev.skep.hiveql.tree.CreateTable.PartitionColumn;
import dev.skep.hiveql.tree.CreateTable.PrimaryKey;
import dev.skep.hiveql.tree.CreateTable.SortColumn;
import dev.skep.hiveql.tree.CreateTable.Storage;
import dev.skep.hiveql.tree.Ddl;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Property;
import dev.skep.hiveql.tree.Show;
import dev.skep.hiveql.tree.Translated;
import dev.skep.hiveql.tree.UseDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns ANTLR's parse tree into the typed tree, refusing what that cannot hold. */
final class TreeBuilder {
    private final Terminals terminals;
    private final TypeBuilder types;

    TreeBuilder(String statement) {
        this.terminals = new Terminals(statement);
        this.types = new TypeBuilder(terminals);
    }

    /** @param next the token after the tree, which begins the query of a CREATE TABLE AS */
    Ddl build(DdlContext context, Token next) {
        if (context.createTable() != null) {
            return table(context.createTable(), next);
        }
        if (context.createDatabase() != null) {
            return database(context.createDatabase());
        }
        if (context.show() != null) {
            return new Show(context.show().subject.getText().toLowerCase(Locale.ROOT));
        }
        if (context.useDatabase() != null) {
            return new UseDatabase(terminals.path(context.useDatabase().qualifiedName(), 2));
        }
        return new Translated(onExistingTable(context));
    }

    private String onExistingTable(DdlContext context) {
        TableStatements statements = new TableStatements(terminals);
        if (context.alterTable() != null) {
            return statements.alter(context.alterTable());
        }
        if (context.truncate() != null) {
            return statements.truncate(context.truncate());
        }
        if (context.repair() != null) {
            return statements.repair(context.repair());
        }
        return context.analyze() != null
                ? statements.analyze(context.analyze())
                : statements.describe(context.describe());
    }

    private CreateDatabase database(CreateDatabaseContext context) {
        List<DatabaseClauseContext> clauses = context.databaseClause();
        return new CreateDatabase(
                terminals.path(context.qualifiedName(), 2),
                context.ifNotExists() != null,
                single(clauses, DatabaseClauseContext::comment).flatMap(terminals::comment),
                single(clauses, DatabaseClauseContext::location).map(this::location),
                single(clauses, DatabaseClauseContext::STRING_LITERAL).map(terminals::string),
                single(clauses, DatabaseClauseContext::properties)
                        .map(terminals::properties)
                        .orElse(List.of()));
    }

    private CreateTable table(CreateTableContext context, Token next) {
        List<TableClauseContext> clauses = context.tableClause();
        Kind kind = context.kind != null && context.kind.getType() == HiveQlParser.EXTERNAL
                ? Kind.EXTERNAL
                : Kind.TRANSACTIONAL;
        return new CreateTable(
                terminals.path(context.qualifiedName(), 3),
                context.ifNotExists() != null,
                context.kind == null ? Kind.UNSTATED : kind,
                context.tableElement().stream()
                        .map(TableElementContext::column)
                        .filter(Objects::nonNull)
                        .map(this::column)
                        .toList(),
                primaryKey(context.tableElement()),
                single(clauses, TableClauseContext::comment).flatMap(terminals::comment),
                single(clauses, TableClauseContext::partitionedBy)
                        .map(this::partitionColumns)
                        .orElse(List.of()),
                single(clauses, TableClauseContext::clusteredBy).map(this::buckets),
                storage(clauses),
                single(clauses, TableClauseContext::properties)
                        .map(terminals::properties)
                        .orElse(List.of()),
                single(clauses, TableClauseContext::qualifiedName).map(name -> terminals.path(name, 3)),
                Optional.ofNullable(context.AS()).map(as -> query(as.getSymbol(), next)));
    }

    private CreateTable.Query query(Token as, Token first) {
        if (first.getType() == Token.EOF) {
            throw terminals.error(first, "expected a query, but found the end of the statement");
        }
        return new CreateTable.Query(terminals.statement().substring(first.getStartIndex()), as.getStartIndex());
    }

    private Column column(ColumnContext context) {
        boolean notNull = false;
        for (ColumnConstraintContext constraint : context.columnConstraint()) {
            if (constraint.NULL_WORD() != null) {
                if (isDisabled(constraint.traits())) {
                    throw terminals.error(
                            constraint.traits().getStart(),
                            "a disabled NOT NULL is not supported; enable it or leave it out");
                }
                notNull = true;
            }
        }
        return new Column(
                terminals.name(context.name()),
                types.build(context.type()),
                notNull,
                terminals.comment(context.comment()));
    }

    private Optional<PrimaryKey> primaryKey(List<TableElementContext> elements) {
        List<PrimaryKey> keys = new ArrayList<>();
        for (TableElementContext element : elements) {
            TableConstraintContext key = element.tableConstraint();
            if (key != null) {
                keys.add(primaryKey(key, element.constraintName(), terminals.names(key.name()), key.traits()));
                continue;
            }
            for (ColumnConstraintContext constraint : element.column().columnConstraint()) {
                if (constraint.PRIMARY() != null) {
                    List<Name> column = List.of(terminals.name(element.column().name()));
                    keys.add(primaryKey(constraint, constraint.constraintName(), column, constraint.traits()));
                }
            }
        }
        if (keys.size() > 1) {
            throw HiveQlException.at(
                    terminals.statement(),
                    keys.get(1).columns().get(0).offset(),
                    "a table has at most one primary key");
        }
        return keys.stream().findFirst();
    }

    private PrimaryKey primaryKey(
            ParserRuleContext key, @Nullable ConstraintNameContext name, List<Name> columns, TraitsContext traits) {
        if (!isDisabled(traits) || traits.VALIDATE() != null) {
            throw terminals.error(key.getStart(), "Hive cannot enforce a primary key; add DISABLE NOVALIDATE RELY");
        }
        // NOT ENFORCED is how Flink writes a key that it relies on.
        boolean reliable = traits.RELY() != null || (traits.ENFORCED() != null && traits.NORELY() == null);
        return new PrimaryKey(Optional.ofNullable(name).map(given -> terminals.name(given.name())), columns, reliable);
    }

    private static boolean isDisabled(TraitsContext traits) {
        return traits.DISABLE() != null || traits.NOT() != null;
    }

    private List<PartitionColumn> partitionColumns(PartitionedByContext context) {
        return context.partitionColumn().stream()
                .map(column -> new PartitionColumn(
                        terminals.name(column.name()),
                        Optional.ofNullable(column.type()).map(types::build),
                        terminals.comment(column.comment())))
                .toList();
    }

    private Buckets buckets(ClusteredByContext context) {
        return new Buckets(
                terminals.names(context.name()),
                context.sortColumn().stream()
                        .map(column -> new SortColumn(terminals.name(column.name()), column.DESC() != null))
                        .toList(),
                terminals.integer(
                        context.INTEGER_LITERAL().getSymbol(), "the number of buckets", 1, Integer.MAX_VALUE));
    }

    private Storage storage(List<TableClauseContext> clauses) {
        Optional<StoredAsContext> storedAs = single(clauses, TableClauseContext::storedAs);
        Optional<RowFormatContext> rowFormat = single(clauses, TableClauseContext::rowFormat);
        Optional<String> impliedFormat =
                rowFormat.filter(row -> storedAs.isEmpty()).map(row -> "textfile");
        return new Storage(
                storedAs.map(stored -> stored.format).map(terminals::format).or(() -> impliedFormat),
                storedAs.map(stored -> stored.input).map(terminals::string),
                storedAs.map(stored -> stored.output).map(terminals::string),
                rowFormat.map(RowFormatContext::STRING_LITERAL).map(terminals::string),
                rowFormat.map(this::serdeProperties).orElse(List.of()),
                single(clauses, TableClauseContext::location).map(this::location));
    }

    private List<Property> serdeProperties(RowFormatContext context) {
        if (context.properties() != null) {
            return terminals.properties(context.properties());
        }
        List<Property> properties = new ArrayList<>();
        for (DelimiterContext delimiter : context.delimiter()) {
            Token start = delimiter.getStart();
            String value = terminals.string(delimiter.STRING_LITERAL());
            if (start.getType() == HiveQlParser.LINES && !value.equals("\n") && !value.equals("10")) {
                throw terminals.error(delimiter.getStop(), "Hive's lines can only be terminated by '\\n'");
            }
            List<String> keys =
                    switch (start.getType()) {
                        case HiveQlParser.FIELDS -> List.of("field.delim", "serialization.format");
                        case HiveQlParser.ESCAPED -> List.of("escape.delim");
                        case HiveQlParser.COLLECTION -> List.of("collection.delim");
                        case HiveQlParser.MAP -> List.of("mapkey.delim");
                        case HiveQlParser.LINES -> List.of("line.delim");
                        default -> List.of("serialization.null.format");
                    };
            keys.forEach(key -> properties.add(new Property(key, value, start.getStartIndex())));
        }
        return List.copyOf(properties);
    }

    private String location(LocationContext context) {
        return terminals.string(context.STRING_LITERAL());
    }

    /** The clause of one kind, which may appear once. */
    private <C extends ParserRuleContext, T> Optional<T> single(List<C> clauses, Function<C, @Nullable T> part) {
        List<C> matches =
                clauses.stream().filter(clause -> part.apply(clause) != null).toList();
        if (matches.size() > 1) {
            throw terminals.error(matches.get(1).getStart(), "this clause appears twice");
        }
        return matches.stream().findFirst().map(part);
    }
}
