/** Thin adapters over the classes and private fields of Flink's connectors and formats. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
