/** Threads, pauses and retries. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.core.concurrent;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
