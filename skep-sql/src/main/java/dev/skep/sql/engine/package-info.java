/** Flink as the commands see it: a SQL session, and a cluster that runs its jobs. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.engine;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
