/** Adapters over the parts of Flink's runtime that the embedded Flink needs, and that are not public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.local.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
