package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A statement about materialized tables. */
public sealed interface MaterializedStatement extends Statement {
    /**
     * CREATE MATERIALIZED TABLE.
     *
     * @param flinkSql the statement with blanks for the two clauses that Flink's parser would refuse: IF NOT EXISTS, and
     *     a primary key on columns that may be NULL, as all of Hive's may
     */
    record CreateMaterialized(List<String> name, boolean ifAbsent, List<String> key, String flinkSql)
            implements MaterializedStatement {
        @Override
        public Optional<List<String>> createdName() {
            return Optional.of(name);
        }
    }

    /** ALTER MATERIALIZED TABLE with SUSPEND or RESUME. */
    record SetSuspended(List<String> name, boolean suspended) implements MaterializedStatement {}

    /** ALTER MATERIALIZED TABLE with REFRESH, and the values of its PARTITION clause. */
    record RefreshMaterialized(List<String> name, Map<String, String> partition) implements MaterializedStatement {}

    /** Any other ALTER MATERIALIZED TABLE. */
    record AlterMaterialized(List<String> name) implements MaterializedStatement {}

    /** DROP MATERIALIZED TABLE. */
    record DropMaterialized(List<String> name, boolean ifPresent) implements MaterializedStatement {}

    /** SHOW MATERIALIZED TABLES, of one database or of all. */
    record ShowMaterialized(Optional<String> database) implements MaterializedStatement {
        @Override
        public Effect effect() {
            return Effect.DESCRIPTION;
        }
    }

    /** SHOW CREATE MATERIALIZED TABLE. */
    record ShowCreateMaterialized(List<String> name) implements MaterializedStatement {
        @Override
        public Effect effect() {
            return Effect.DESCRIPTION;
        }
    }
}
