/** Turns any failure into a code, a place and advice. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.error;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
