/** Adds the checks of values to Flink's optimizer, in clients other than Skep's commands. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.compat.planner;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
