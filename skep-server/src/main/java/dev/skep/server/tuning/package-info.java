/** Rescales a supervised stream that keeps falling behind its source. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.tuning;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
