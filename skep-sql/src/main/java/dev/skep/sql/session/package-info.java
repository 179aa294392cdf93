/** Puts the parts of one session together. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.session;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
