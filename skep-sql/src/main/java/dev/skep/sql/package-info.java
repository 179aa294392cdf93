/** SQL sessions: the way into the engine for the command, the server and other programs. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
