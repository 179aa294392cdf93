/**
 * Corrections to Flink's planner. Flink keeps the planner in a class loader of its own, so these classes are loaded
 * beneath that one, by {@code dev.skep.hiveql.compat.PlannerCorrections}, and use nothing else of Skep's.
 */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.hiveql.compat.planner;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
