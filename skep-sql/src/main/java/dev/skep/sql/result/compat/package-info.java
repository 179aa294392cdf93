/** Flink's rows as plain values. Some of their types are not public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.result.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
