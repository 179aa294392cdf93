/** The sessions and statements of the server's clients, whichever protocol they speak. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.session;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
