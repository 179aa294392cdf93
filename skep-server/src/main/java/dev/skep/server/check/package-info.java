/** Reads the checks that a user has written, and runs them. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.check;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
