package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Optional;

/** What a statement is, as far as its text tells. A name is the list of its parts, as they were written. */
public sealed interface Statement
        permits SessionStatement,
                ObjectStatement,
                MaterializedStatement,
                RowChange,
                Analyze,
                Call,
                HiveListing,
                Statement.Description,
                Statement.JobCommand,
                Statement.Query,
                Statement.Insert,
                Statement.Delete,
                Statement.HiveRowChange,
                Statement.CompilePlan,
                Statement.LoadData,
                Statement.RepairTable,
                Statement.BeginStatementSet,
                Statement.EndStatementSet,
                Statement.Other {
    default Effect effect() {
        return Effect.CHANGE;
    }

    /** The name of the table, view or function that the statement creates. */
    default Optional<List<String>> createdName() {
        return Optional.empty();
    }

    /** SHOW, DESCRIBE or EXPLAIN. */
    record Description() implements Statement {
        @Override
        public Effect effect() {
            return Effect.DESCRIPTION;
        }
    }

    /** SHOW JOBS, DESCRIBE JOB or STOP JOB. */
    record JobCommand(boolean stops) implements Statement {
        @Override
        public Effect effect() {
            return stops ? Effect.CHANGE : Effect.DESCRIPTION;
        }
    }

    /** SELECT or VALUES. */
    record Query() implements Statement {
        @Override
        public Effect effect() {
            return Effect.QUERY;
        }
    }

    /** One INSERT, Hive's multi-insert, a statement set, or EXECUTE PLAN. */
    record Insert() implements Statement {
        @Override
        public Effect effect() {
            return Effect.WRITE;
        }
    }

    /** DELETE. */
    record Delete() implements Statement {
        @Override
        public Effect effect() {
            return Effect.WRITE;
        }
    }

    /** An UPDATE or a MERGE in Hive's dialect. Its translation is a {@link RowChange}. */
    record HiveRowChange() implements Statement {
        @Override
        public Effect effect() {
            return Effect.WRITE;
        }
    }

    /** COMPILE PLAN, or COMPILE AND EXECUTE PLAN. */
    record CompilePlan(String file, boolean executes) implements Statement {
        @Override
        public Effect effect() {
            return executes ? Effect.WRITE : Effect.CHANGE;
        }
    }

    /** Hive's LOAD DATA. Its translation is a {@link Call}. */
    record LoadData(boolean overwrites) implements Statement {}

    /** Hive's MSCK REPAIR TABLE. Its translation is a {@link Call}. */
    record RepairTable() implements Statement {}

    /** BEGIN STATEMENT SET. */
    record BeginStatementSet() implements Statement {}

    /** The END of a statement set. */
    record EndStatementSet() implements Statement {}

    /** One that needs nothing special, such as TRUNCATE, or a malformed one. Also most of Hive's DDL, until it is translated. */
    record Other() implements Statement {}
}
