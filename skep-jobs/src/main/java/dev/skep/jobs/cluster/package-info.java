/** Flink's clusters: finding them, deploying them, and asking about their jobs. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs.cluster;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
