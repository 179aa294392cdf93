/** Reaches Flink's planner, which is not part of Flink's public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.hiveql.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
