package dev.skep.ingest.kafka;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.input.StartOffsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.kafka.clients.admin.OffsetSpec;

/** Tables of the Kafka connectors: reached before the job starts, and read from a start that can be repeated. */
public final class KafkaTables {
    public static final String SERVERS = "properties.bootstrap.servers";
    private static final String GROUP = "properties.group.id";
    private static final String RESET = "properties.auto.offset.reset";
    private static final String STARTUP = "scan.startup.mode";
    private static final String FROM_GROUP = "group-offsets";
    private static final String TIMESTAMP = "scan.startup.timestamp-millis";
    public static final String PATTERN = "topic-pattern";

    private final EmbeddedBroker broker;
    private final Consumer<String> progress;
    private final Set<String> written = new HashSet<>();

    public KafkaTables(EmbeddedBroker broker, Consumer<String> progress) {
        this.broker = broker;
        this.progress = progress;
    }

    /**
     * Changes the options in place, and returns where the rows come from.
     *
     * @param checksStart whether a topic that an earlier try of the job began with must still be there
     */
    public String prepareToRead(
            ObjectIdentifier table, Map<String, String> options, StartOffsets startOffsets, boolean checksStart) {
        String servers = options.get(SERVERS);
        if (servers == null) {
            // The connector names the missing option.
            return "Kafka";
        }
        requireStart(table, options);
        addSafeDefaults(options);
        boolean embedded = broker.startIfAt(servers);
        try (KafkaCluster cluster = new KafkaCluster(table, servers, options)) {
            List<String> topics = topics(options);
            if (embedded) {
                create(cluster, topics);
            }
            Set<String> existing = cluster.topics();
            for (String topic : topics) {
                if (!embedded && !existing.contains(topic) && !written.contains(topic)) {
                    throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "Kafka at " + servers + " has no topic '" + topic + "'",
                            "It is the 'topic' of the table " + table.getObjectName() + ".");
                }
            }
            String pattern = options.get(PATTERN);
            String origin = "the topic '%s' of Kafka cluster %s"
                    .formatted(pattern != null ? pattern : String.join(";", topics), cluster.id());
            List<String> present = existing.stream()
                    .filter(pattern != null ? Pattern.compile(pattern).asMatchPredicate() : topics::contains)
                    .toList();
            Map<String, Long> identities = cluster.identities(present);
            Set<String> replaced = new TreeSet<>();
            startOffsets.of("the ids of " + origin, () -> identities).forEach((topic, first) -> {
                if (!first.equals(identities.get(topic))) {
                    replaced.add(topic);
                }
            });
            if (checksStart && !replaced.isEmpty()) {
                throw KafkaLosses.replacedBeforeFirstCheckpoint(
                        table.getObjectName(), replaced.iterator().next());
            }
            firstOffsets(cluster, origin, present, options, startOffsets).ifPresent(offsets -> {
                Map<String, Long> valid = new TreeMap<>(offsets);
                valid.keySet()
                        .removeIf(partition -> replaced.contains(
                                KafkaCluster.partition(partition).topic()));
                options.put("properties." + KafkaStart.PROPERTY, KafkaStart.asProperty(valid));
            });
            if (hasDeletes(options)) {
                cluster.tombstoneMillis(present)
                        .ifPresent(millis -> options.put("properties." + KafkaCompaction.PROPERTY, millis.toString()));
            }
            return origin;
        }
    }

    private static void requireStart(ObjectIdentifier table, Map<String, String> options) {
        if (!"kafka".equals(options.get("connector")) || options.containsKey(GROUP)) {
            return;
        }
        if (options.getOrDefault(STARTUP, FROM_GROUP).equalsIgnoreCase(FROM_GROUP)) {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "the Kafka table " + table.getObjectName() + " does not say where to start reading")
                    .withAdvice(
                            "Add '" + STARTUP
                                    + "'='earliest-offset' to its options for all records, or 'latest-offset' for new ones only.",
                            "To start at a consumer group's offsets, add '" + GROUP + "'.");
        }
        if (FROM_GROUP.equalsIgnoreCase(options.get("scan.bounded.mode"))) {
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "the Kafka table " + table.getObjectName()
                                    + " ends at a consumer group's offsets, and names no group")
                    .withAdvice("Add '" + GROUP + "' to its options.");
        }
    }

    private static void addSafeDefaults(Map<String, String> options) {
        options.putIfAbsent(KafkaCluster.ISOLATION, "read_committed");
        // Or the reader of a topic that has just been deleted would make it again.
        options.putIfAbsent("properties.allow.auto.create.topics", "false");
        // In the connector's five minutes, the watermark would leave a new partition's first records behind.
        if ("kafka".equals(options.get("connector"))) {
            options.putIfAbsent("scan.topic-partition-discovery.interval", "10 s");
        } else {
            options.putIfAbsent("properties.partition.discovery.interval.ms", "10000");
        }
    }

    public void prepareToWrite(ObjectIdentifier table, Map<String, String> options) {
        String servers = options.get(SERVERS);
        if (servers != null) {
            boolean embedded = broker.startIfAt(servers);
            try (KafkaCluster cluster = new KafkaCluster(table, servers, options)) {
                create(cluster, embedded ? topics(options) : List.of());
                written.addAll(topics(options));
            }
        }
    }

    public static List<String> topics(Map<String, String> options) {
        return Arrays.stream(options.getOrDefault("topic", "").split(";", -1))
                .map(String::strip)
                .filter(topic -> !topic.isEmpty())
                .sorted()
                .toList();
    }

    private void create(KafkaCluster cluster, List<String> topics) {
        Set<String> existing = cluster.topics();
        for (String topic : topics) {
            if (!existing.contains(topic)) {
                cluster.create(topic);
                progress.accept("Created the topic " + topic);
            }
        }
    }

    private static boolean hasDeletes(Map<String, String> options) {
        String format = options.getOrDefault("format", options.getOrDefault("value.format", ""));
        return !"kafka".equals(options.get("connector")) || format.matches("(debezium|canal|maxwell|ogg)-.*");
    }

    /**
     * "Latest" means a later place at each try, and so does "earliest" once records have expired. So each stands for the
     * offsets that it meant at the first try. Empty if the table has offsets of its own, or its group must have them.
     */
    private static Optional<Map<String, Long>> firstOffsets(
            KafkaCluster cluster,
            String origin,
            List<String> topics,
            Map<String, String> options,
            StartOffsets startOffsets) {
        String mode = "kafka".equals(options.get("connector"))
                ? options.getOrDefault(STARTUP, FROM_GROUP).toLowerCase(Locale.ROOT)
                : "earliest-offset";
        String group = mode.equals(FROM_GROUP) ? options.get(GROUP) : null;
        String start = group == null ? mode : options.getOrDefault(RESET, "").toLowerCase(Locale.ROOT) + "-offset";
        String time = options.getOrDefault(TIMESTAMP, "");
        if (start.equals("latest-offset")) {
            return Optional.of(startOffsets.of(origin, () -> cluster.positions(topics, group)));
        }
        if (start.equals("earliest-offset")) {
            return Optional.of(startOffsets.of(
                    origin + " from the start" + (group == null ? "" : " or the group " + group),
                    () -> cluster.positions(topics, group, OffsetSpec.earliest())));
        }
        if (start.equals("timestamp") && time.matches("\\d{1,18}")) {
            return Optional.of(startOffsets.of(origin + " from " + time, () -> {
                Map<String, Long> offsets = new TreeMap<>(cluster.positions(topics, null));
                cluster.positions(topics, null, OffsetSpec.forTimestamp(Long.parseLong(time)))
                        .forEach((partition, offset) ->
                                offsets.computeIfPresent(partition, (same, end) -> offset < 0 ? end : offset));
                return offsets;
            }));
        }
        return Optional.empty();
    }
}
