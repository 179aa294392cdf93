package dev.skep.hiveql.statement;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An ANALYZE TABLE in Flink SQL, which Hive's is translated into.
 *
 * @param partition the keys that it names, each with its value if it has one
 * @param columns empty for all of them
 */
public record Analyze(List<String> table, Map<String, Optional<String>> partition, Optional<List<String>> columns)
        implements Statement {}
