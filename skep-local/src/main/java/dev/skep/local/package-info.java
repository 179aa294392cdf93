/** The home, and the embedded metastore, Kafka and Flink that all commands in one home share. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.local;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
