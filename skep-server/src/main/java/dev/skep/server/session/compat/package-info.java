/** What sessions need of the classes that Flink does not mark as public. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.session.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
