package dev.skep.sql.compat;

import dev.skep.flink.input.Resource;
import dev.skep.hiveql.statement.Call;
import dev.skep.ingest.Connectors;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.script.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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

    /** For a query or a write. */
    PlanFacts of(TableEnvironmentImpl planner, Step step) {
        List<Operation> parts = new ArrayList<>();
        boolean readsNoTable =
                connectors.namedDuring(() -> parts.addAll(parse(planner, step))).isEmpty();
        List<Resource> reads = new ArrayList<>(connectors.lastRead());
        List<QueryOperation> queries =
                parts.stream().flatMap(part -> queryOf(part).stream()).toList();
        PlanText.of(queries).clock().ifPresent(reads::add);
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

    private List<? extends Operation> parse(TableEnvironmentImpl planner, Step step) {
        Optional<RowChanges> changes = RowChanges.of(planner, step.statement());
        if (changes.isPresent()) {
            try (RowChanges open = changes.get()) {
                return List.of(open.toInsert());
            }
        }
        Operation operation = Planners.parse(planner, step.sql());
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

    /** For a change of a catalog or a table. Of these, only LOAD DATA and MSCK REPAIR look at files. */
    PlanFacts ofChange(Step step) {
        if (!step.loadsFiles() && !step.repairsPartitions()) {
            return PlanFacts.NONE;
        }
        Call.TableAction action = step.tableAction().orElseThrow();
        ObjectIdentifier name = catalogs.qualifyIdentifier(UnresolvedIdentifier.of(action.table()));
        List<Resource> table = Connectors.resourceOf(name, Map.of()).stream().toList();
        if (!step.loadsFiles()) {
            return new PlanFacts(false, List.of(), table);
        }
        // The path, and whether to copy or move.
        List<String> arguments = action.arguments();
        boolean local = arguments.get(1).equals("copy");
        Resource files = new Resource(
                Resource.Kind.LOADED_FILES, List.of(name.getCatalogName(), arguments.get(0), String.valueOf(local)));
        return new PlanFacts(
                false,
                List.of(files),
                local ? table : Stream.concat(table.stream(), Stream.of(files)).toList());
    }
}
