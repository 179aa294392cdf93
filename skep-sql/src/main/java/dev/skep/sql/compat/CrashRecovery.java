package dev.skep.sql.compat;

import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.script.Step;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.AddPartitionsOperation;
import org.apache.flink.table.operations.ddl.DropPartitionsOperation;

/** Tells from the catalog whether a statement that was under way in a crash has taken effect. */
final class CrashRecovery {
    private final TableEnvironmentInternal planner;
    private final CatalogManager catalogs;

    CrashRecovery(TableEnvironmentInternal planner) {
        this.planner = planner;
        this.catalogs = planner.getCatalogManager();
    }

    boolean hasTakenEffect(Step step) {
        Statement statement = step.statement();
        if (statement instanceof ObjectStatement.Create create) {
            return !create.orReplace() && exists(create.kind(), create.name()).orElse(false);
        }
        if (statement instanceof ObjectStatement.Drop drop) {
            return !exists(drop.kind(), drop.name()).orElse(true);
        }
        if (statement instanceof ObjectStatement.Alter alter) {
            return isAltered(alter) || hasWantedPartitions(step);
        }

        if (statement instanceof MaterializedStatement.DropMaterialized drop) {
            return table(drop.name()).isEmpty();
        }
        return step.tableAction()
                .filter(action -> action.action().equals("view")
                        && action.arguments().get(0).equals("FAIL"))
                .flatMap(view -> table(view.table()))
                .isPresent();
    }

    private boolean isAltered(ObjectStatement.Alter alter) {
        Optional<List<String>> newName = alter.newName();
        if (newName.isPresent()) {
            return !exists(alter.kind(), alter.name()).orElse(true)
                    && exists(alter.kind(), renamed(alter.name(), newName.get()))
                            .orElse(false);
        }
        return alter.kind() == ObjectStatement.ObjectKind.TABLE
                && (alter.addedColumn().isPresent() || alter.removedColumn().isPresent())
                && table(alter.name())
                        .map(table -> table.getResolvedSchema().getColumnNames())
                        .filter(columns -> alter.addedColumn().stream()
                                .allMatch(added -> columns.stream().anyMatch(added::equalsIgnoreCase)))
                        .filter(columns -> alter.removedColumn().stream()
                                .allMatch(removed -> columns.stream().noneMatch(removed::equalsIgnoreCase)))
                        .isPresent();
    }

    /** A new name without a database stays in that of the old one. */
    private static List<String> renamed(List<String> from, List<String> to) {
        return Stream.concat(from.stream().limit(Math.max(0, from.size() - to.size())), to.stream())
                .toList();
    }

    /** Flink adds or drops the partitions of one statement one by one, so all must be looked for. */
    private boolean hasWantedPartitions(Step step) {
        Operation operation;
        try {
            operation = planner.getParser().parse(step.sql()).get(0);
        } catch (ValidationException reportedWhenItRuns) {
            return false;
        }
        if (operation instanceof AddPartitionsOperation add) {
            return add.getPartitionSpecs().stream()
                    .allMatch(spec -> catalogs.getPartition(add.getTableIdentifier(), spec)
                            .isPresent());
        }
        return operation instanceof DropPartitionsOperation drop
                && drop.getPartitionSpecs().stream()
                        .allMatch(spec -> catalogs.getPartition(drop.getTableIdentifier(), spec)
                                .isEmpty());
    }

    /** Empty for a kind of object that Skep does not look for. */
    private Optional<Boolean> exists(ObjectStatement.ObjectKind kind, List<String> name) {
        return switch (kind) {
            case TABLE, VIEW -> Optional.of(table(name).isPresent());
            case DATABASE ->
                catalogs.getCatalog(name.size() > 1 ? name.get(0) : catalogs.getCurrentCatalog())
                        .map(catalog -> catalog.databaseExists(name.get(name.size() - 1)));
            case FUNCTION ->
                catalogs.getCatalog(qualify(name).getCatalogName())
                        .map(catalog -> catalog.functionExists(qualify(name).toObjectPath()));
            case CATALOG, OTHER -> Optional.empty();
        };
    }

    private Optional<ContextResolvedTable> table(List<String> name) {
        return catalogs.getTable(qualify(name)).filter(found -> !found.isTemporary());
    }

    private ObjectIdentifier qualify(List<String> name) {
        return catalogs.qualifyIdentifier(UnresolvedIdentifier.of(name));
    }
}
