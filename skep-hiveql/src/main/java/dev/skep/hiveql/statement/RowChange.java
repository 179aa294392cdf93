package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The clauses of a MERGE or an UPDATE. Expressions and the source stay as written, for the engine's own parser.
 *
 * @param source null for an UPDATE, whose condition is its one clause's
 */
public record RowChange(
        List<String> target, String alias, @Nullable Source source, List<Clause> clauses) implements Statement {
    /** What follows USING, and what follows ON. */
    public record Source(String table, String condition) {}

    /** What a clause does. */
    public enum Action {
        UPDATE,
        DELETE,
        INSERT
    }

    /**
     * One WHEN.
     *
     * @param columns those that get the values; none for an INSERT that gives them all
     */
    public record Clause(Action action, Optional<String> condition, List<String> columns, List<String> values) {}

    @Override
    public Effect effect() {
        return Effect.WRITE;
    }
}
