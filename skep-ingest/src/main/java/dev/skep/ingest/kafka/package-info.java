/** Tables of Flink's Kafka connectors, read without a gap and from a start that can be repeated. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.kafka;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
