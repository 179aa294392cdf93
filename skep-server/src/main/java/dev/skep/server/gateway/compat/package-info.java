/** The gateway's messages, read and written by Flink's own classes, which are not public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.gateway.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
