/** What a job reads, as both its sources and the record of its run know it. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.flink.input;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
