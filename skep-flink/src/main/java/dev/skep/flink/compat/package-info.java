/** Thin adapters over the classes and fields that are not part of Flink's public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
