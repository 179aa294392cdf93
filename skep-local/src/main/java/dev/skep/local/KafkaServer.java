package dev.skep.local;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A Kafka broker that is its own controller. It is called by reflection: its jars are only in the service's process. */
final class KafkaServer implements EmbeddedServer {
    // Relative to the working directory, since Kafka splits log.dirs at commas.
    private static final String TOPICS = "topics";
    private static final String DRAFT = "topics-draft";
    private static final String CONFIGURATION = "server.properties";

    @Override
    public void run(int port) throws IOException, ReflectiveOperationException {
        int controllerPort;
        do {
            controllerPort = Ports.anyFree();
        } while (controllerPort == port);

        if (Files.notExists(Path.of(TOPICS))) {
            DurableFiles.deleteTree(Path.of(DRAFT));
            DurableFiles.write(Path.of(CONFIGURATION), settings(DRAFT, port, controllerPort));
            format();
            DurableFiles.publish(Path.of(DRAFT), Path.of(TOPICS));
        }
        DurableFiles.write(Path.of(CONFIGURATION), settings(TOPICS, port, controllerPort));
        Object arguments = new String[] {CONFIGURATION};
        Class.forName("kafka.Kafka").getMethod("main", String[].class).invoke(null, arguments);
    }

    /** Kafka's shutdown hook flushes the topics. */
    @Override
    @SuppressWarnings("SystemExitOutsideMain")
    public void stop() {
        System.exit(0);
    }

    private static void format() throws IOException, ReflectiveOperationException {
        Object clusterId = Class.forName("org.apache.kafka.common.Uuid")
                .getMethod("randomUuid")
                .invoke(null);
        String[] arguments = {"format", "--config", CONFIGURATION, "--cluster-id=" + clusterId};
        Object status = Class.forName("kafka.tools.StorageTool")
                .getMethod("execute", String[].class, PrintStream.class)
                .invoke(null, arguments, System.out);
        if (!status.equals(0)) {
            throw new IOException("Kafka could not format its storage.");
        }
    }

    private static Map<String, String> settings(String directory, int port, int controllerPort) {
        String broker = Service.HOST + ":" + port;
        String controller = Service.HOST + ":" + controllerPort;
        Map<String, String> settings = new TreeMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", "PLAINTEXT://" + broker);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("log.dirs", directory);
        settings.put("auto.create.topics.enable", "true");

        // Nothing expires, and what was acknowledged reaches the disk within about a second.
        settings.put("log.retention.ms", "-1");
        settings.put("offsets.retention.minutes", String.valueOf(Integer.MAX_VALUE));
        settings.put("log.flush.interval.ms", "1000");
        settings.put("log.flush.scheduler.interval.ms", "500");
        // A week. An exactly-once Kafka sink loses its last rows if a restore comes later than its timeout.
        settings.put("transaction.max.timeout.ms", "604800000");

        // One small broker.
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
        return settings;
    }
}
