/** Runs Skep's reader inside the source of Flink's Kafka connector, whose parts are not a public API. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.kafka.compat;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
