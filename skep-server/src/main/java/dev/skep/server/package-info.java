/** The resident process: the console, the monitor and the checks. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
