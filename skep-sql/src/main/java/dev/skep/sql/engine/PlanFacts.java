package dev.skep.sql.engine;

import dev.skep.flink.input.Resource;
import java.util.List;

/**
 * What a statement's plan tells before the statement runs. The plan sees through views, hints and either dialect.
 *
 * @param constant whether it is a query or a write that reads no table at all
 */
public record PlanFacts(boolean constant, List<Resource> reads, List<Resource> writes) {
    public static final PlanFacts NONE = new PlanFacts(false, List.of(), List.of());
}
