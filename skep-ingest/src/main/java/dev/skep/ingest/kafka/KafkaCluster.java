package dev.skep.ingest.kafka;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** A short connection to the Kafka that a table names. Offsets are keyed by {@code topic:partition}. */
public final class KafkaCluster implements AutoCloseable {
    static final String ISOLATION = "properties.isolation.level";
    private static final String PREFIX = "properties.";
    private static final int TIMEOUT_MILLIS = 12_000;
    private static final long USUAL_TOMBSTONE_MILLIS = Duration.ofDays(1).toMillis();

    private final ObjectIdentifier table;
    private final String servers;
    private final IsolationLevel isolation;
    private final Admin admin;

    public KafkaCluster(ObjectIdentifier table, String servers, Map<String, String> options) {
        this.table = table;
        this.servers = servers;
        this.isolation = "read_uncommitted".equals(options.get(ISOLATION))
                ? IsolationLevel.READ_UNCOMMITTED
                : IsolationLevel.READ_COMMITTED;
        Map<String, Object> properties = new HashMap<>();
        options.forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                properties.put(key.substring(PREFIX.length()), value);
            }
        });
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
        try {
            this.admin = Admin.create(properties);
        } catch (KafkaException e) {
            throw failure(table, servers, e);
        }
    }

    static TopicPartition partition(String key) {
        int colon = key.lastIndexOf(':');
        return new TopicPartition(key.substring(0, colon), Integer.parseInt(key.substring(colon + 1)));
    }

    public String id() {
        return await(admin.describeCluster().clusterId());
    }

    public Set<String> topics() {
        return await(admin.listTopics().names());
    }

    void create(String topic) {
        await(admin.createTopics(List.of(new NewTopic(topic, Optional.empty(), Optional.empty())))
                .all()
                .toCompletionStage()
                .exceptionally(failure -> {
                    if (ExceptionUtils.getRootCause(failure) instanceof TopicExistsException) {
                        return null;
                    }
                    throw new CompletionException(failure);
                }));
    }

    /** The group's offset in each partition, or else its end, which lies before any open transaction. */
    public Map<String, Long> positions(List<String> topics, @Nullable String group) {
        return positions(topics, group, OffsetSpec.latest());
    }

    /** The group's offset in each partition, or else the one asked for. No record may be as late as a time, and then it is -1. */
    public Map<String, Long> positions(List<String> topics, @Nullable String group, OffsetSpec otherwise) {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        await(admin.describeTopics(topics).allTopicNames())
                .forEach((topic, description) -> description
                        .partitions()
                        .forEach(info -> ends.put(new TopicPartition(topic, info.partition()), otherwise)));
        Map<TopicPartition, OffsetAndMetadata> committed = group == null
                ? Map.of()
                : await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        Map<String, Long> positions = new TreeMap<>();
        await(admin.listOffsets(ends, new ListOffsetsOptions(isolation)).all()).forEach((partition, end) -> {
            OffsetAndMetadata own = committed.get(partition);
            positions.put(partition.topic() + ":" + partition.partition(), own != null ? own.offset() : end.offset());
        });
        return positions;
    }

    /** A number for each topic that tells it from a later one of its name. It is 0 before Kafka 2.8. */
    Map<String, Long> identities(List<String> topics) {
        Map<String, Long> identities = new TreeMap<>();
        await(admin.describeTopics(topics).allTopicNames())
                .forEach((topic, description) -> identities.put(
                        topic,
                        description.topicId() == null
                                ? 0
                                : description.topicId().getLeastSignificantBits()));
        return identities;
    }

    /** The shortest time for which one of the topics keeps a tombstone. Empty if none is compacted. */
    Optional<Long> tombstoneMillis(List<String> topics) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        try {
            return await(admin.describeConfigs(resources).all()).values().stream()
                    .filter(config -> valueOf(config, TopicConfig.CLEANUP_POLICY_CONFIG, "")
                            .contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                    .map(config -> Long.valueOf(valueOf(
                            config, TopicConfig.DELETE_RETENTION_MS_CONFIG, String.valueOf(USUAL_TOMBSTONE_MILLIS))))
                    .min(Long::compare);
        } catch (SkepException e) {
            // A reader need not have the right to see a topic's settings.
            if (ExceptionUtils.indexOfType(e, AuthorizationException.class) < 0
                    && ExceptionUtils.indexOfType(e, UnsupportedVersionException.class) < 0) {
                throw e;
            }
            return Optional.of(USUAL_TOMBSTONE_MILLIS);
        }
    }

    private static String valueOf(Config config, String key, String otherwise) {
        return Optional.ofNullable(config.get(key)).map(ConfigEntry::value).orElse(otherwise);
    }

    private <T> T await(KafkaFuture<T> reply) {
        return await(reply.toCompletionStage());
    }

    private <T> T await(CompletionStage<T> reply) {
        try {
            return reply.toCompletableFuture().join();
        } catch (CompletionException e) {
            throw failure(table, servers, e);
        }
    }

    private static SkepException failure(ObjectIdentifier table, String servers, RuntimeException cause) {
        return new SkepException(
                        ErrorCode.KAFKA_UNREACHABLE,
                        cause,
                        "cannot use Kafka at " + servers + " for the table " + table.getObjectName(),
                        ExceptionUtils.getRootCauseMessage(cause))
                .withAdvice("Check its 'properties.bootstrap.servers'. The embedded broker is ${kafka}.");
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
