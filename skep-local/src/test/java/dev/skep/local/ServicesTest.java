package dev.skep.local;

import static dev.skep.local.Service.FLINK;
import static dev.skep.local.Service.KAFKA;
import static dev.skep.local.Service.METASTORE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.skep.jobs.EmbeddedFlink;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetCatalogRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts what it needs in one home. The order only saves time, by reusing what is running. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServicesTest {
    private static final List<String> PROGRESS = new ArrayList<>();

    private static Home home;

    @BeforeAll
    static void openAHomeThatACrashLeftHalfMade(@TempDir Path directory) throws IOException {
        boolean unicodePaths = Charset.defaultCharset().equals(UTF_8);
        home = Home.open(directory
                .resolve(unicodePaths ? "我的 project, 1" : "my project, 1")
                .resolve(".skep"));
        for (String leftover :
                List.of("metastore/derby-draft/service.properties", "kafka/topics-draft/meta.properties")) {
            Path file = home.layout().services().resolve(leftover);
            Files.createDirectories(file.getParent());
            Files.writeString(file, "half");
        }
        Files.writeString(home.layout().pid(KAFKA), ProcessHandle.current().pid() + "\n");
        Files.writeString(home.layout().hold(), "");
    }

    @AfterAll
    static void stopEverything() {
        try (Services services = command()) {
            services.down();
        }
    }

    @Test
    @Order(1)
    void commandsThatStartAtOnceShareOneProcessOfEachService() throws Exception {
        Process other = OtherCommand.start(home, METASTORE, KAFKA, FLINK);
        try (Services services = command();
                BufferedReader otherOutput = other.inputReader()) {
            services.up();

            assertThat(otherOutput.lines().limit(3))
                    .containsExactly(services.address(METASTORE), services.address(KAFKA), services.address(FLINK));
            other.getOutputStream().close();
            assertThat(otherOutput.readLine())
                    .as("no service holds the command's output open")
                    .isNull();
            assertThat(other.waitFor()).isZero();
        } finally {
            other.destroyForcibly();
        }
        assertThat(running()).extracting(RunningService::service).containsExactly(METASTORE, KAFKA, FLINK);
    }

    @Test
    @Order(2)
    void servicesListenOnLoopbackOnly() throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/net/tcp")));

        for (RunningService service : up()) {
            assertThat(listeningAddresses(service.pid())).as(service.toString()).containsOnly("0100007F");
        }
    }

    @Test
    @Order(3)
    void servicesSurviveCtrlCAndAClosingTerminal() throws Exception {
        List<RunningService> before = up();

        for (RunningService service : before) {
            String signals = "kill -INT $0 && kill -HUP $0";
            assertThat(new ProcessBuilder("/bin/sh", "-c", signals, String.valueOf(service.pid()))
                            .start()
                            .waitFor())
                    .isZero();
        }

        eventually().during(Duration.ofSeconds(1)).until(() -> running().equals(before));
    }

    @Test
    @Order(4)
    void metastoreStartsItsCleanerAndAllOfItsHousekeeping() throws IOException {
        up();
        Path log = home.layout().log(METASTORE);

        eventually()
                .untilAsserted(() -> assertThat(log)
                        .content(UTF_8)
                        .contains(
                                "Starting Cleaner thread",
                                "AcidHouseKeeperService service",
                                "HiveProtoEventsCleanerTask service"));
        assertThat(log).content(UTF_8).doesNotContain("NoClassDefFoundError");
    }

    @Test
    @Order(4)
    void tablesOfAHiddenHomeGetAPathThatHiveCanRead() throws Exception {
        try (TSocket socket = connect(up().get(0).address())) {
            String warehouse = metastore(socket)
                    .get_catalog(new GetCatalogRequest("hive"))
                    .getCatalog()
                    .getLocationUri();

            // Hive 4.0 skips transactional tables below a hidden directory, unless their path has this in it.
            assertThat(warehouse).endsWith("_tmp_space.db");
            assertThat(Path.of(warehouse.substring("file:".length())).toRealPath())
                    .isEqualTo(home.warehouse());
        }
    }

    @Test
    @Order(4)
    void writersThatWaitForEachOtherDoNotStallTheMetastore() {
        String address = up().get(0).address();
        List<CompletableFuture<Void>> writers = Stream.generate(
                        () -> CompletableFuture.runAsync(() -> takeTurns(address), task -> new Thread(task).start()))
                .limit(5)
                .toList();

        assertThat(CompletableFuture.allOf(writers.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(Duration.ofMinutes(2));
    }

    private static void takeTurns(String address) {
        try (TSocket socket = connect(address)) {
            var client = metastore(socket);
            for (int turn = 0; turn < 8; turn++) {
                long transaction = client.open_txns(new OpenTxnRequest(1, "test", "here"))
                        .getTxn_ids()
                        .get(0);
                LockComponent table = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "default");
                table.setTablename("contested");
                table.setOperationType(DataOperationType.UPDATE);
                table.setIsTransactional(true);
                LockRequest request = new LockRequest(List.of(table), "test", "here");
                request.setTxnid(transaction);
                LockResponse lock = client.lock(request);
                while (lock.getState() == LockState.WAITING) {
                    lock = client.check_lock(new CheckLockRequest(lock.getLockid()));
                }
                client.commit_txn(new CommitTxnRequest(transaction));
            }
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    @Order(5)
    void finishedJobLeavesItsOutcomeAndRunningJobItsCheckpoints(@TempDir Path checkpoints) throws Exception {
        JobID finished;
        JobID interrupted;
        try (Services services = command()) {
            var unused = services.address(FLINK);
            EmbeddedFlink flink = services.flinkIfRunning().orElseThrow();
            finished = countTo(10, 16, flink, checkpoints).execute().getJobID();
            interrupted = countTo(Long.MAX_VALUE - 1, 1, flink, checkpoints)
                    .executeAsync()
                    .getJobID();
            eventually().until(() -> hasCheckpoint(checkpoints.resolve(interrupted.toHexString())));

            try (Services next = command()) {
                next.start(METASTORE, KAFKA);
                services.down();
                next.up();
            }
        }

        try (Services services = command()) {
            assertThat(services.recordedOutcome(finished)).contains(JobStatus.FINISHED);
            assertThat(services.recordedOutcome(interrupted)).isEmpty();
            assertThat(hasCheckpoint(checkpoints.resolve(interrupted.toHexString())))
                    .isTrue();
        }
    }

    @Test
    @Order(6)
    void databasesTopicsAndAddressesSurviveTheKillingOfEveryService() throws Exception {
        List<RunningService> before = up();
        String broker = before.get(1).address();
        Map<String, Object> kafka = Map.of("bootstrap.servers", broker);
        try (TSocket socket = connect(before.get(0).address());
                var producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer())) {
            Database database = new Database();
            database.setName("ods");
            metastore(socket).create_database(database);
            producer.send(new ProducerRecord<>("clicks", "first click")).get();
        }

        before.forEach(service -> ProcessHandle.of(service.pid()).orElseThrow().destroyForcibly());
        eventually().until(() -> running().isEmpty());

        try (Services services = command()) {
            assertThat(services.isHeld()).isFalse();
            services.start(METASTORE, KAFKA);
            assertThat(services.address(KAFKA)).isEqualTo(broker);
            try (TSocket socket = connect(services.address(METASTORE));
                    var consumer = new KafkaConsumer<>(kafka, new StringDeserializer(), new StringDeserializer())) {
                assertThat(metastore(socket).get_all_databases()).containsExactly("default", "ods");

                consumer.assign(List.of(new TopicPartition("clicks", 0)));
                consumer.seekToBeginning(consumer.assignment());
                assertThat(consumer.poll(Duration.ofMinutes(1)))
                        .extracting(record -> record.value())
                        .containsExactly("first click");
            }
        }
        assertThat(running()).as("the last command waits for them to stop").isEmpty();
    }

    @Test
    @Order(7)
    void serviceStaysThroughDownForAnotherCommandAndStopsWhenThatIsKilled() throws Exception {
        Process other = OtherCommand.start(home, METASTORE);
        try (Services services = command()) {
            String address = other.inputReader().readLine();
            services.down();

            assertThat(running()).extracting(RunningService::address).containsExactly(address);
            assertThat(PROGRESS).last().asString().startsWith("Other commands still use the metastore.");
        } finally {
            other.destroyForcibly();
        }

        eventually().until(() -> running().isEmpty());

        // It is still shutting down now, or has only just ended.
        try (Services services = command();
                TSocket socket = connect(services.address(METASTORE))) {
            assertThat(metastore(socket).get_all_databases()).contains("default");
        }
    }

    @Test
    @Order(8)
    void kafkaSaysSoWhenAnotherProgramHasItsPort(@TempDir Path directory) throws IOException {
        Home own = Home.open(directory);
        try (ServerSocket squatter = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Services services = new Services(own, message -> {})) {
            Files.createDirectories(own.layout().directory(KAFKA));
            Files.writeString(own.layout().port(KAFKA), squatter.getLocalPort() + "\n");

            assertThatThrownBy(() -> services.address(KAFKA))
                    .hasMessageContainingAll(
                            "error[SERVICE_FAILED]: Kafka did not start",
                            "Port " + squatter.getLocalPort() + " is taken",
                            own.logs().resolve("kafka.log").toString());
        }
    }

    private static Services command() {
        return new Services(home, PROGRESS::add);
    }

    private static List<RunningService> up() {
        try (Services services = command()) {
            services.up();
            return services.running();
        }
    }

    private static List<RunningService> running() {
        try (Services services = command()) {
            return services.running();
        }
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(2));
    }

    private static TSocket connect(String address) throws TTransportException {
        URI uri = URI.create(address);
        TSocket socket = new TSocket(uri.getHost(), uri.getPort());
        socket.open();
        return socket;
    }

    private static ThriftHiveMetastore.Client metastore(TSocket socket) {
        return new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    }

    private static StreamExecutionEnvironment countTo(
            long last, int parallelism, EmbeddedFlink flink, Path checkpoints) {
        Configuration options = Configuration.fromMap(Map.of(
                "execution.target",
                "remote",
                "execution.attached",
                "true",
                "rest.address",
                flink.address().getHost(),
                "rest.port",
                String.valueOf(flink.address().getPort()),
                "parallelism.default",
                String.valueOf(parallelism),
                "execution.checkpointing.interval",
                "200ms",
                "execution.checkpointing.dir",
                checkpoints.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION"));
        flink.token().addTo(options);
        StreamExecutionEnvironment job = new StreamExecutionEnvironment(options);
        job.fromSequence(1, last).rebalance().sinkTo(new DiscardingSink<>());
        return job;
    }

    private static boolean hasCheckpoint(Path jobDirectory) {
        String[] names = jobDirectory.toFile().list();
        return names != null
                && Stream.of(names).anyMatch(name -> Files.exists(jobDirectory.resolve(name + "/_metadata")));
    }

    /** The addresses of a process's listening sockets, in the kernel's hexadecimal. */
    private static List<String> listeningAddresses(long pid) throws IOException {
        Set<String> open = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // A listening socket stays open, so this was something else.
                }
            }
        }
        List<String> addresses = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] fields = line.strip().split(" +", -1);
                if (fields[3].equals("0A") && open.contains("socket:[" + fields[9] + "]")) {
                    addresses.add(fields[1].substring(0, fields[1].indexOf(':')));
                }
            }
        }
        return addresses;
    }
}
