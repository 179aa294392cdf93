/** The results of statements, as plain values. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.sql.result;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
