/** What the commands add to Flink's Kafka and file connectors. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
