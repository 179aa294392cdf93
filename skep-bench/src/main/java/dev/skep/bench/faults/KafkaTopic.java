package dev.skep.bench.faults;

import dev.skep.core.concurrent.Pause;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The topic as its administrator sees it, and as Kafka's own consumer reads it, which is the run's oracle. */
final class KafkaTopic implements AutoCloseable {
    static final String NAME = "events";

    private final String servers;
    private final Admin admin;
    private final Map<TopicPartition, Long> audited = new HashMap<>();
    private volatile int partitions;

    KafkaTopic(String servers) {
        this.servers = servers;
        this.admin = Admin.create(Map.of("bootstrap.servers", servers));
        create();
    }

    int partitions() {
        return partitions;
    }

    long longest() {
        return Collections.max(offsets(OffsetSpec.latest()).values());
    }

    private void create() {
        partitions = 2;
        audited.clear();
        await(() -> admin.createTopics(List.of(new NewTopic(NAME, partitions, (short) 1)))
                .all());
        offsets(OffsetSpec.latest());
    }

    void makeAgain() {
        await(() -> admin.deleteTopics(List.of(NAME)).all());
        create();
    }

    void addPartition() {
        int added = partitions;
        await(() -> admin.createPartitions(Map.of(NAME, NewPartitions.increaseTo(added + 1)))
                .all());
        await(() -> admin.listOffsets(Map.of(new TopicPartition(NAME, added), OffsetSpec.latest()))
                .all());
        partitions = added + 1;
    }

    void deleteRecords(int partition) {
        await(() -> admin.deleteRecords(Map.of(new TopicPartition(NAME, partition), RecordsToDelete.beforeOffset(-1)))
                .all());
    }

    /** Has the broker's own retention delete every record. */
    void expireAll() {
        retain("1");
        FaultRun.until("retention", () -> offsets(OffsetSpec.earliest()).equals(offsets(OffsetSpec.latest())));
        retain("-1");
        // The log takes its new setting a moment after the call returns.
        Pause.of(Duration.ofMillis(700));
    }

    private void retain(String millis) {
        await(() -> admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, NAME),
                        List.of(new AlterConfigOp(new ConfigEntry("retention.ms", millis), AlterConfigOp.OpType.SET))))
                .all());
    }

    /** The values that have been committed since the last call. Waits for open transactions. */
    Set<String> audit() {
        Set<String> values = new HashSet<>();
        Map<TopicPartition, Long> ends = offsets(OffsetSpec.latest());
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "none",
                "fetch.max.wait.ms",
                20);
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(ends.keySet());
            ends.keySet().forEach(partition -> consumer.seek(partition, audited.getOrDefault(partition, 0L)));
            FaultRun.until("the topic to be read", () -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
                ends.keySet().forEach(partition -> audited.put(partition, consumer.position(partition)));
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
        }
        return values;
    }

    /** After the broker has lost the end of its logs. */
    void auditFromTheEnds() {
        audited.putAll(offsets(OffsetSpec.latest()));
    }

    private Map<TopicPartition, Long> offsets(OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> request = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(partition -> new TopicPartition(NAME, partition), partition -> which));
        return await(() -> admin.listOffsets(request).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    /** The broker learns of a change to the topic a moment after the controller. */
    private static <T> T await(Supplier<KafkaFuture<T>> call) {
        for (int attempt = 0; ; attempt++) {
            try {
                return call.get().toCompletionStage().toCompletableFuture().join();
            } catch (CompletionException e) {
                boolean passing =
                        e.getCause() instanceof RetriableException || e.getCause() instanceof TopicExistsException;
                if (!passing || attempt == 100) {
                    throw e;
                }
                Pause.of(Duration.ofMillis(100));
            }
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
