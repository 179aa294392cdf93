/** Measures the server of {@code skep up}: its latency beside HiveServer2's, many clients at once, and its memory. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.bench.server;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
