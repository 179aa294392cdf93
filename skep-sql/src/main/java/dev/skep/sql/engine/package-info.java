/** What the rest of a session asks of the engine. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.engine;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
