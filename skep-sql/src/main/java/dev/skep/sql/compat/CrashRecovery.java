package dev.skep.sql.compat;

import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.script.Step;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;

/** Tells from the catalog whether a statement that was under way in a crash, and fails now, had taken effect. */
record CrashRecovery(CatalogManager catalogs) {
    boolean hasTakenEffect(Step step, RuntimeException failure) {
        try {
            return hasTakenEffect(step) || isAboutPartitionThatIsAsWanted(failure);
        } catch (RuntimeException cannotTell) {
            failure.addSuppressed(cannotTell);
            return false;
        }
    }

    private boolean hasTakenEffect(Step step) {
        Statement statement = step.statement();
        if (statement instanceof ObjectStatement.Create create) {
            return !create.orReplace() && exists(create.kind(), create.name()).orElse(false);
        }
        if (statement instanceof ObjectStatement.Drop drop) {
            return !exists(drop.kind(), drop.name()).orElse(true);
        }
        if (statement instanceof ObjectStatement.Alter alter) {
            return isAltered(alter);
        }
        if (statement instanceof MaterializedStatement.CreateMaterialized create) {
            return !create.ifAbsent() && table(create.name()).isPresent();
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
                    && exists(alter.kind(), newName.get()).orElse(false);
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
        return catalogs.getTable(qualify(name));
    }

    private ObjectIdentifier qualify(List<String> name) {
        return catalogs.qualifyIdentifier(UnresolvedIdentifier.of(name));
    }

    private static boolean isAboutPartitionThatIsAsWanted(RuntimeException failure) {
        Throwable root = ExceptionUtils.getRootCause(failure);
        return root instanceof PartitionAlreadyExistsException || root instanceof PartitionNotExistException;
    }
}
