package dev.skep.bench.faults;

import dev.skep.core.concurrent.Pause;
import dev.skep.local.Services;
import dev.skep.testing.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A Kafka broker in a process of its own, which looks for expired records five times a second. */
final class Broker implements AutoCloseable {
    private static final String CONFIGURATION = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            advertised.listeners=PLAINTEXT://127.0.0.1:%1$d
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%2$d
            log.dirs=topics
            log.retention.check.interval.ms=200
            log.initial.task.delay.ms=0
            log.cleaner.enable=false
            broker.heartbeat.interval.ms=300
            broker.session.timeout.ms=4000
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            """;

    private final Path directory;
    private final int port;
    private Process process;

    Broker(Path directory) {
        int[] ports = Ports.free(2);
        this.directory = directory;
        this.port = ports[0];
        try {
            Files.createDirectories(directory);
            Files.writeString(directory.resolve("server.properties"), CONFIGURATION.formatted(port, ports[1]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Process format = java(
                "kafka.tools.StorageTool", "format", "-c", "server.properties", "--cluster-id=" + Uuid.randomUuid());
        if (format.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("Kafka could not format " + directory);
        }
        process = launch();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    void shutDown() {
        process.destroy();
        process.onExit().join();
    }

    void kill() {
        Processes.kill(process);
    }

    void start() {
        process = launch();
    }

    /** The file to which the partition's records are being appended. */
    Path activeSegment(TopicPartition partition) throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve("topics").resolve(partition.toString()))) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    private Process launch() {
        Process broker = java("kafka.Kafka", "server.properties");
        while (!Ports.isListening(port)) {
            if (!broker.isAlive()) {
                throw new IllegalStateException("Kafka did not start; its log is in " + directory);
            }
            Pause.of(Duration.ofMillis(100));
        }
        return broker;
    }

    private Process java(String... main) {
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.net.preferIPv4Stack=true");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(java.stream(), Stream.of(main)).toList())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("broker.log").toFile()));
        try (InputStream jars = Objects.requireNonNull(Services.class.getResourceAsStream("kafka/classpath"))) {
            builder.environment().put("CLASSPATH", new String(jars.readAllBytes(), StandardCharsets.UTF_8).strip());
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }
}
