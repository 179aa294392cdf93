/** The REST protocol of Flink's SQL Gateway, on the server's sessions. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.gateway;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
