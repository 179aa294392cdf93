package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** Tests of streams that the server supervises. Each has a topic of numbered records, and a table that should get each once. */
abstract class WithStreams extends WithHome {

    static final String EVENTS = """
            SET 'execution.checkpointing.interval' = '1 s';
            CREATE TABLE IF NOT EXISTS ${t} (id INT);
            CREATE TEMPORARY TABLE events (id INT) WITH ('connector' = 'kafka', 'topic' = '${t}', 'format' = 'json',
              'properties.bootstrap.servers' = '${kafka}', 'scan.startup.mode' = 'earliest-offset');
            """;

    /** One line of {@code skep jobs}. */
    record Listed(String name, String state, String job, String cause, String note) {}

    private final List<String> tables = new ArrayList<>();
    private int partitions = 1;
    private int sent;

    @AfterEach
    void stopTheStreams() {
        skep("stop", name).status();
        tables.forEach(table -> sql("DROP MATERIALIZED TABLE IF EXISTS " + table));
    }

    /** Returns the name of its run. */
    String materialize(String settings, String table, String definition) {
        tables.add(table);
        sql(settings + "CREATE MATERIALIZED TABLE " + table + " " + definition);
        return "materialized-default." + table;
    }

    void createTopic(int count) throws Exception {
        partitions = count;
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker()))) {
            admin.createTopics(List.of(new NewTopic(name, count, (short) 1)))
                    .all()
                    .get();
        }
    }

    void send(int count) {
        List<String> records = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            records.add("{\"id\":" + ++sent + "}");
        }
        send(records);
    }

    void send(List<String> records) {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker()), new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < records.size(); i++) {
                var unused = producer.send(new ProducerRecord<>(name, i % partitions, null, records.get(i)));
            }
        }
    }

    void awaitEachRowOnce(String table) {
        awaitEachRowOnce(table, sent);
    }

    void awaitEachRowOnce(String table, int count) {
        eventually(() -> assertThat(sql("SELECT COUNT(*), COUNT(DISTINCT id), MAX(id) FROM " + table))
                .containsExactly(count + "\t" + count + "\t" + count));
    }

    /** The run's last line. */
    Listed listed(String run) {
        return skep("jobs", "--format=tsv").lines().stream()
                .map(line -> line.split("\t", -1))
                .filter(cells -> cells[0].equals(run))
                .map(cells -> new Listed(cells[0], cells[1], cells[3], cells[4], cells[5]))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    Listed awaitAnotherJob(Listed before) {
        eventually(() -> {
            Listed now = listed(before.name());
            assertThat(now.state()).as(now::toString).isEqualTo("running");
            assertThat(now.job()).isNotEqualTo(before.job());
        });
        return listed(before.name());
    }

    String log(String run) {
        return skep("logs", run).succeeds().out();
    }

    /** Kills the service's process, or the server's for {@code console}, and does not wait for what follows. */
    void kill(String service) {
        String line = skep("status", "--format", "tsv").lines().stream()
                .filter(row -> row.startsWith(service + "\trunning"))
                .findFirst()
                .orElseThrow();
        ProcessHandle process = ProcessHandle.of(Long.parseLong(line.substring(line.lastIndexOf('\t') + 1)))
                .orElseThrow();
        process.destroyForcibly();
    }

    /** Creates the function ${t}_f of an INT, from the members of its class. */
    void createFunction(String members) throws IOException {
        String type = "F" + name;
        Path source = Files.writeString(
                directory.resolve(type + ".java"),
                "public class %s extends org.apache.flink.table.functions.ScalarFunction { %s }"
                        .formatted(type, members));
        // A stored function outlives the test's directory.
        Path jar = HOME.resolveSibling(type + ".jar");
        tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());
        tool("jar", "cf", jar.toString(), "-C", directory.toString(), type + ".class");
        sql("CREATE FUNCTION ${t}_f AS '%s' USING JAR '%s'".formatted(type, jar));
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Invocation.PATIENCE).pollInterval(Duration.ofSeconds(2)).untilAsserted(assertion);
    }
}
