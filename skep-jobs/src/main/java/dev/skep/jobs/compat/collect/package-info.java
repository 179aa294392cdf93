/** The sink through which a query's rows leave the embedded Flink. It is built on classes that are not public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs.compat.collect;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
