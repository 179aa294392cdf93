/** The functions that stop a value that is too large for its column. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.narrowing;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
