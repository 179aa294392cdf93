package dev.skep.sql.engine;

import dev.skep.flink.input.Resource;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a statement's plan tells before the statement runs. The plan sees through views, hints and either dialect.
 *
 * @param constant whether it is a query or a write that reads no table at all
 */
public record PlanFacts(boolean constant, List<Resource> reads, List<Resource> writes) {
    /**
     * What only a query's optimized plan tells, which takes much longer to make.
     *
     * @param updates whether later rows can take back earlier ones
     * @param nondeterministicCall a function that it calls, and that gives another value at another time
     * @param windowed whether it has windows or watermarks, and so may drop late rows
     * @param lookupTables those that it joins by looking up keys, as catalog.database.table
     */
    public record Optimized(
            boolean updates, Optional<String> nondeterministicCall, boolean windowed, Set<String> lookupTables) {}

    public static final PlanFacts NONE = new PlanFacts(false, List.of(), List.of());
}
