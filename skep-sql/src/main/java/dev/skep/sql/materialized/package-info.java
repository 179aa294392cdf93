/** Materialized tables: their statements, their streams, refreshes and comparisons. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.materialized;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
