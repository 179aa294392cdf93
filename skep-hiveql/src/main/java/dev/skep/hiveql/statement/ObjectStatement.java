package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Optional;

/** CREATE, DROP or ALTER of a table, view, function, database or catalog. */
public sealed interface ObjectStatement extends Statement {
    /** What the statement is about. */
    enum ObjectKind {
        TABLE,
        VIEW,
        FUNCTION,
        DATABASE,
        CATALOG,
        OTHER
    }

    ObjectKind kind();

    boolean temporary();

    List<String> name();

    @Override
    default Effect effect() {
        return temporary() || kind() == ObjectKind.CATALOG ? Effect.SESSION : Effect.CHANGE;
    }

    /** Any CREATE but that of a table from a query. */
    record Create(ObjectKind kind, boolean temporary, List<String> name, boolean orReplace) implements ObjectStatement {
        @Override
        public Optional<List<String>> createdName() {
            return Optional.of(name)
                    .filter(any -> List.of(ObjectKind.TABLE, ObjectKind.VIEW, ObjectKind.FUNCTION)
                            .contains(kind));
        }
    }

    /**
     * CREATE TABLE AS, or REPLACE TABLE AS.
     *
     * @param queryOffset that of the first character after the AS
     */
    record CreateTableAs(List<String> name, boolean ifAbsent, boolean onlyReplaces, int queryOffset)
            implements ObjectStatement {
        @Override
        public ObjectKind kind() {
            return ObjectKind.TABLE;
        }

        @Override
        public boolean temporary() {
            return false;
        }

        @Override
        public Effect effect() {
            return Effect.WRITE;
        }

        @Override
        public Optional<List<String>> createdName() {
            return Optional.of(name).filter(any -> !onlyReplaces);
        }
    }

    /** DROP. */
    record Drop(ObjectKind kind, boolean temporary, List<String> name) implements ObjectStatement {}

    /**
     * ALTER.
     *
     * @param change the text after the name
     * @param newName that of a RENAME TO
     * @param addedColumn the first column that it adds, or a column's new name
     * @param removedColumn the first column that it drops, or a column's old name
     */
    record Alter(
            ObjectKind kind,
            boolean temporary,
            List<String> name,
            String change,
            Optional<List<String>> newName,
            Optional<String> addedColumn,
            Optional<String> removedColumn)
            implements ObjectStatement {}
}
