/** The schedule of skep serve, and its metrics. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.monitor;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
