package dev.skep.sql.run;

import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.sql.script.Step;

/** What a script's runner leaves to others: the statements about materialized tables, and their upkeep. */
public interface TableKeeper extends AutoCloseable {
    /** For a runner that gets no such statement. */
    TableKeeper NONE = statement -> {
        throw new IllegalStateException("This runner takes no statement about materialized tables");
    };

    void execute(MaterializedStatement statement);

    /** Is told of each such statement, also one that has finished in an earlier try. */
    default void reached(Step step) {}

    /** Whether the tables depend on this command to stay. */
    default boolean isKeeping() {
        return false;
    }

    /** Does what is due, if they do. */
    default void keep() {}

    /** Stops the streams that depend on this command. */
    @Override
    default void close() {}
}
