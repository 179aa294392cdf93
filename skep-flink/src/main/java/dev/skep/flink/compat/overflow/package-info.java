/** Stops a job whose sums or arithmetic leave their type. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.compat.overflow;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
