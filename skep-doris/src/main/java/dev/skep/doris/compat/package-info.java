/** Thin adapters over the classes that are not part of Flink's public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.doris.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
