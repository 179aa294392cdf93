package dev.skep.sql.engine;

import dev.skep.flink.input.Resource;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import dev.skep.ingest.Connectors;
import dev.skep.sql.script.Step;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.DeleteFromFilterOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;

/** Finds the {@link PlanFacts} of a translated step, in its logical plan. It changes nothing. */
record PlanReader(CatalogManager catalogs, Connectors connectors) {
    private static final Pattern DATE = Pattern.compile("\\bCURRENT_DATE\\b");
    private static final Pattern TIME =
            Pattern.compile("\\b(CURRENT_TIME|CURRENT_TIMESTAMP|CURRENT_ROW_TIMESTAMP|LOCALTIME|LOCALTIMESTAMP)\\b"
                    + "|\\b(NOW|UNIX_TIMESTAMP)\\(\\)");

    /** For a query or a write. */
    PlanFacts of(TableEnvironmentImpl planner, String sql) {
        List<Operation> parts = new ArrayList<>();
        boolean readsNoTable =
                connectors.namedDuring(() -> parts.addAll(parse(planner, sql))).isEmpty();
        List<Resource> reads = new ArrayList<>(connectors.lastRead());
        List<QueryOperation> queries =
                parts.stream().flatMap(part -> queryOf(part).stream()).toList();
        String plan = queries.stream().map(PlanReader::explain).collect(Collectors.joining("\n"));
        if (TIME.matcher(plan).find()) {
            reads.add(Resource.TIME);
        } else if (DATE.matcher(plan).find()) {
            reads.add(Resource.DATE);
        }
        List<Resource> writes = parts.stream()
                .flatMap(part -> targetOf(part).stream())
                .distinct()
                .toList();
        if (queries.isEmpty()) {
            return new PlanFacts(
                    false, writes.isEmpty() ? List.of(Resource.other("a compiled plan's tables")) : writes, writes);
        }
        return new PlanFacts(readsNoTable, reads, writes);
    }

    private List<? extends Operation> parse(TableEnvironmentImpl planner, String sql) {
        Optional<RowChanges> changes = RowChanges.of(planner, sql);
        if (changes.isPresent()) {
            try (RowChanges open = changes.get()) {
                return List.of(open.toInsert());
            }
        }
        Operation operation = new Whereabouts(catalogs)
                .explaining(() -> planner.getParser().parse(sql).get(0));
        return operation instanceof StatementSetOperation set ? set.getOperations() : List.of(operation);
    }

    private Optional<QueryOperation> queryOf(Operation part) {
        if (part instanceof QueryOperation query) {
            return Optional.of(query);
        }
        if (part instanceof CreateTableASOperation create) {
            return Optional.of(create.getChild());
        }
        if (part instanceof ReplaceTableAsOperation replace) {
            return Optional.of(replace.getChild());
        }
        return part instanceof SinkModifyOperation write && !(write instanceof DeleteFromFilterOperation)
                ? Optional.of(write.getChild())
                : Optional.empty();
    }

    private static Optional<Resource> targetOf(Operation part) {
        if (part instanceof SinkModifyOperation write) {
            Map<String, String> options =
                    new HashMap<>(write.getContextResolvedTable().getTable().getOptions());
            options.putAll(write.getDynamicOptions());
            return Connectors.resourceOf(write.getContextResolvedTable().getIdentifier(), options);
        }
        CreateTableOperation create = part instanceof CreateTableASOperation query
                ? query.getCreateTableOperation()
                : part instanceof ReplaceTableAsOperation replace ? replace.getCreateTableOperation() : null;
        return create == null
                ? Optional.empty()
                : Connectors.resourceOf(
                        create.getTableIdentifier(), create.getCatalogTable().getOptions());
    }

    /**
     * The plan with its views expanded, before the optimizer has replaced the clock by a constant. The planner has a
     * class loader of its own, so its classes can only be called by name.
     */
    static String explain(QueryOperation query) {
        Method tree = MethodUtils.getAccessibleMethod(query.getClass(), "getCalciteTree");
        if (tree == null) {
            return query.getChildren().stream().map(PlanReader::explain).collect(Collectors.joining("\n"));
        }
        try {
            return String.valueOf(tree.getReturnType().getMethod("explain").invoke(tree.invoke(query)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink's planner does not explain a logical plan", e);
        }
    }

    /** For a change of a catalog or a table. Of these, only LOAD DATA and MSCK REPAIR look at files. */
    PlanFacts ofChange(Step step) {
        if (!step.loadsFiles() && !step.repairsPartitions()) {
            return PlanFacts.NONE;
        }
        List<Token> call = Tokens.of(step.sql(), Dialect.FLINK);
        // The table, the action, the count of partition keys, each key and its value, and the arguments.
        List<String> words = valuesOf(call, Token.Kind.STRING);
        List<String> path = new ArrayList<>(valuesOf(call, Token.Kind.QUOTED_NAME));
        path.set(path.size() - 1, words.get(0));
        ObjectIdentifier name = catalogs.qualifyIdentifier(UnresolvedIdentifier.of(path));
        List<Resource> table = Connectors.resourceOf(name, Map.of()).stream().toList();
        if (!step.loadsFiles()) {
            return new PlanFacts(false, List.of(), table);
        }
        int first = 3 + 2 * Integer.parseInt(words.get(2));
        boolean local = words.get(first + 1).equals("copy");
        Resource files = new Resource(
                Resource.Kind.LOADED_FILES, List.of(name.getCatalogName(), words.get(first), String.valueOf(local)));
        return new PlanFacts(
                false,
                List.of(files),
                local ? table : Stream.concat(table.stream(), Stream.of(files)).toList());
    }

    private static List<String> valuesOf(List<Token> tokens, Token.Kind kind) {
        return tokens.stream()
                .filter(token -> token.kind() == kind)
                .map(Token::value)
                .toList();
    }
}
