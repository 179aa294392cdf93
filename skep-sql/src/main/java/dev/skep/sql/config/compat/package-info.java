/** What the settings need of Flink's internals. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.config.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
