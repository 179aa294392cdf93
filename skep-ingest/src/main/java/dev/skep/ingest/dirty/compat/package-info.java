/** Adds the dead-letter tables to a job's graph, which is not part of Flink's public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.dirty.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
