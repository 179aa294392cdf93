/** HiveServer2's protocol, for Beeline, Hive's JDBC driver, PyHive and the tools that are built on them. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.hive;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
