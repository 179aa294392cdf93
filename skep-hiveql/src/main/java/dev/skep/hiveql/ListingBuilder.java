package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParserBaseVisitor;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.hiveql.tree.Name;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a SHOW or a DESCRIBE into a {@link HiveListing}. */
final class ListingBuilder extends HiveQlParserBaseVisitor<HiveListing> {
    private final Terminals terminals;

    ListingBuilder(String statement) {
        this.terminals = new Terminals(statement);
    }

    @Override
    public HiveListing visitListDatabases(HiveQlParser.ListDatabasesContext context) {
        return new HiveListing.ShowDatabases(pattern(context.namePattern()));
    }

    @Override
    public HiveListing visitListTables(HiveQlParser.ListTablesContext context) {
        return new HiveListing.ShowTables(
                context.VIEWS() != null,
                Optional.ofNullable(context.name()).map(terminals::name).map(Name::text),
                pattern(context.namePattern()));
    }

    @Override
    public HiveListing visitListFunctions(HiveQlParser.ListFunctionsContext context) {
        return new HiveListing.ShowFunctions(pattern(context.namePattern()));
    }

    @Override
    public HiveListing visitListColumns(HiveQlParser.ListColumnsContext context) {
        List<String> table = context.name() == null
                ? path(context.qualifiedName(), 3)
                : List.of(
                        terminals.name(context.name()).text(),
                        path(context.qualifiedName(), 1).get(0));
        return new HiveListing.ShowColumns(table, pattern(context.namePattern()));
    }

    @Override
    public HiveListing visitListPartitions(HiveQlParser.ListPartitionsContext context) {
        int limit = context.LIMIT() == null
                ? Integer.MAX_VALUE
                : terminals.integer(context.INTEGER_LITERAL().getSymbol(), "a LIMIT", 0, Integer.MAX_VALUE);
        return new HiveListing.ShowPartitions(path(context.qualifiedName(), 3), values(context.partitionSpec()), limit);
    }

    @Override
    public HiveListing visitListProperties(HiveQlParser.ListPropertiesContext context) {
        return new HiveListing.ShowProperties(
                path(context.qualifiedName(), 3),
                Optional.ofNullable(context.STRING_LITERAL()).map(terminals::string));
    }

    @Override
    public HiveListing visitListDefinition(HiveQlParser.ListDefinitionContext context) {
        return new HiveListing.ShowCreateTable(path(context.qualifiedName(), 3));
    }

    @Override
    public HiveListing visitListDatabase(HiveQlParser.ListDatabaseContext context) {
        return new HiveListing.DescribeDatabase(path(context.qualifiedName(), 2), context.EXTENDED() != null);
    }

    @Override
    public HiveListing visitListTable(HiveQlParser.ListTableContext context) {
        HiveListing.Detail unlessFormatted =
                context.EXTENDED() == null ? HiveListing.Detail.NONE : HiveListing.Detail.EXTENDED;
        return new HiveListing.DescribeTable(
                path(context.qualifiedName(), 3),
                values(context.partitionSpec()),
                context.FORMATTED() == null ? unlessFormatted : HiveListing.Detail.FORMATTED);
    }

    private List<String> path(HiveQlParser.QualifiedNameContext name, int maxParts) {
        return terminals.path(name, maxParts).stream().map(Name::text).toList();
    }

    private Optional<String> pattern(HiveQlParser.@Nullable NamePatternContext pattern) {
        return Optional.ofNullable(pattern).map(given -> terminals.string(given.STRING_LITERAL()));
    }

    private Map<String, String> values(HiveQlParser.@Nullable PartitionSpecContext partition) {
        Map<String, String> values = new LinkedHashMap<>();
        if (partition != null) {
            for (HiveQlParser.PartitionValueContext key : partition.partitionValue()) {
                String value = new TableStatements(terminals).equalTo(key);
                if (values.put(terminals.name(key.name()).lowerCase(), value) != null) {
                    throw terminals.error(key.getStart(), "this partition key appears twice");
                }
            }
        }
        return values;
    }
}
