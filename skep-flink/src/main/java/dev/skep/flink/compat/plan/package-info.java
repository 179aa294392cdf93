/** Reads and changes the steps that Flink's planner has made for a job. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.compat.plan;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
