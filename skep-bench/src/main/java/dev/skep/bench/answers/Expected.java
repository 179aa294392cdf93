package dev.skep.bench.answers;

import dev.skep.testing.Answer;
import org.jspecify.annotations.Nullable;

/**
 * What Hive says to one case. The answer to an expression has two columns, the row's id and the value, in the order of
 * the ids.
 *
 * @param withoutOptimizer Hive's answer to an expression with its cost-based optimizer off, if that is another one
 */
record Expected(Oracle.Reply reply, @Nullable Answer withoutOptimizer) {}
