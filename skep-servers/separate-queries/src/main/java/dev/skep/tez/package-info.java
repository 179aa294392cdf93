/** What the embedded HiveServer2 changes in Hive's. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.tez;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
