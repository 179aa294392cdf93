/** Examines a setup. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.doctor;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
