package dev.skep.sql.run;

import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.sql.script.Step;

/** What a script's runner leaves to others: the statements about materialized tables, and their upkeep. */
public interface TableKeeper extends AutoCloseable {
    void execute(MaterializedStatement statement);

    /** Is told of each such statement, also one that has finished in an earlier try. */
    void reached(Step step);

    /** Whether the tables depend on this command to stay. */
    boolean isKeeping();

    /** Does what is due, if they do. */
    void keep();

    /** Stops the streams that depend on this command. */
    @Override
    void close();
}
