/** Adapters over the parts of Flink's clients, checkpoints and deployment that are not public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
