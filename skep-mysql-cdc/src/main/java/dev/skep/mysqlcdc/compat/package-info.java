/** Runs Skep's readers in Flink CDC's source, enumerator and state, which are not a public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.mysqlcdc.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
