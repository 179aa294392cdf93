/** A user's SQL text as steps, each of which knows where it was written. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.script;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
