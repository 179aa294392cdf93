package dev.skep.server.doctor;

import dev.skep.ingest.kafka.KafkaCluster;
import dev.skep.ingest.kafka.KafkaTables;
import dev.skep.ops.doctor.Finding;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** Whether a table's Kafka answers, accepts its login and has its topics. */
public final class KafkaProbe {
    private KafkaProbe() {}

    public static List<Finding> of(String table, Map<String, String> options) {
        String servers = options.getOrDefault(KafkaTables.SERVERS, "");
        try (KafkaCluster cluster = new KafkaCluster(ObjectIdentifier.of("", "", table), servers, options)) {
            Set<String> existing = cluster.topics();
            return Finding.orPass(
                    KafkaTables.topics(options).stream()
                            .filter(topic -> !existing.contains(topic))
                            .map(topic -> Finding.warn(
                                    "kafka",
                                    "%s has no topic '%s' (%s)".formatted(servers, topic, table),
                                    "Check its name, or create it."))
                            .toList(),
                    "kafka",
                    "%s answers (%s)".formatted(servers, table));
        }
    }
}
