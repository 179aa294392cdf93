package dev.skep.sql.engine;

import dev.skep.flink.runtime.ClientChecks;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.StatementSetOperation;

/** Hands a statement that writes rows to the planner, with Skep's checks of its keys and values. */
record Writes(CatalogManager catalogs) {
    void start(TableEnvironmentImpl planner, String sql) {
        Optional<RowChanges> changes = RowChanges.of(planner, sql);
        if (changes.isPresent()) {
            ClientChecks.declare(planner.getConfig());
            try (RowChanges open = changes.get()) {
                planner.executeInternal(List.of(open.toInsert()));
            }
            return;
        }
        Operation operation = new Whereabouts(catalogs)
                .explaining(() -> planner.getParser().parse(sql).get(0));
        if (operation instanceof CreateTableASOperation create) {
            if (!exists(create)) {
                planner.executeInternal(create.getCreateTableOperation());
            }
            operation = create.toSinkModifyOperation(catalogs);
        }
        List<ModifyOperation> writes = operation instanceof StatementSetOperation set
                ? set.getOperations()
                : operation instanceof ModifyOperation one ? List.of(one) : List.of();
        if (writes.isEmpty()) {
            planner.executeInternal(operation);
        } else {
            ClientChecks.declare(planner.getConfig());
            planner.executeInternal(writes.stream()
                    .map(KeyedTargets::declare)
                    .map(write -> NarrowingChecks.add(write, planner))
                    .toList());
        }
    }

    boolean exists(CreateTableASOperation create) {
        return catalogs.getTable(create.getCreateTableOperation().getTableIdentifier())
                .isPresent();
    }
}
