/** Adapters over Flink's job graphs, file systems and Kerberos logins. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.compat.deploy;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
