/** Keeps detached runs and materialized tables running. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.supervisor;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
