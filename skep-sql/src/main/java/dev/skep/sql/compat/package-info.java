/** The engine on Flink's SQL Gateway and planner. No other package of this module uses their internals. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
