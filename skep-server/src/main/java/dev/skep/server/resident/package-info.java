/** Puts the server together from its parts. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.resident;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
