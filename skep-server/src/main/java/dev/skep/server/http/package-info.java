/** What the console and the SQL Gateway share: the listener, and who may ask it. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.http;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
