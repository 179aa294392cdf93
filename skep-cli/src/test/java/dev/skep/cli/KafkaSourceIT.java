package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No record of a topic is passed over, or taken wrongly, in silence. */
class KafkaSourceIT extends WithHome {
    private static final String FAST = "-Dexecution.checkpointing.interval=300ms";
    private static final String EARLIEST = ", 'scan.startup.mode' = 'earliest-offset'";
    private static final String TO_THE_END = ", 'scan.bounded.mode' = 'latest-offset'";
    private static final String GO_ON = ", 'scan.fail-on-data-loss' = 'false'";
    private static final String SOURCE = """
            CREATE TEMPORARY TABLE events (id INT) WITH ('connector' = 'kafka', 'topic' = '${t}', 'format' = 'json',
              'properties.bootstrap.servers' = '${kafka}'%s);
            """;

    private String broker;
    private Admin admin;

    @BeforeEach
    void makeTopic() throws Exception {
        // The broker starts with the first table that names it.
        sql("SET 'broker' = '${kafka}'");
        broker = broker();
        admin = Admin.create(Map.of("bootstrap.servers", broker));
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get();
    }

    @AfterEach
    void closeAdmin() {
        admin.close();
    }

    private KafkaProducer<String, String> transaction(int partition, int first, int last) {
        KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker, "transactional.id", name),
                new StringSerializer(),
                new StringSerializer());
        producer.initTransactions();
        producer.beginTransaction();
        return send(producer, partition, first, last);
    }

    private void send(int partition, int first, int last) {
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        send(new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer()), partition, first, last)
                .close();
    }

    private KafkaProducer<String, String> send(
            KafkaProducer<String, String> producer, int partition, int first, int last) {
        for (int id = first; id <= last; id++) {
            var unused = producer.send(new ProducerRecord<>(name, partition, null, "{\"id\":" + id + "}"));
        }
        producer.flush();
        return producer;
    }

    private void deleteBelow(int partition, long offset) throws Exception {
        admin.deleteRecords(Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private Invocation run(String options) throws IOException {
        String copy =
                "CREATE TABLE IF NOT EXISTS ${t} (id INT);\n" + SOURCE + "INSERT INTO ${t} SELECT id FROM events;";
        return skep("run", script(copy.formatted(options)), FAST);
    }

    /** Returns what the command has printed. */
    private String runForOneCommit(String options) throws IOException {
        long before = commits();
        Invocation run = run(options);
        await().atMost(Invocation.PATIENCE).until(() -> commits() > before || !run.isRunning());
        return run.interrupt().succeeds().err();
    }

    private Invocation select(String options) {
        String query = SOURCE.formatted(options) + "SELECT id FROM events";
        return skep("sql", "--format", "tsv", "--no-header", "--var", "t=" + name, "-e", query);
    }

    private List<Integer> ids() {
        return sql("SELECT id FROM ${t}").stream()
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    private static List<Integer> range(int first, int last) {
        return IntStream.rangeClosed(first, last).boxed().toList();
    }

    @Test
    void expiredRecordsStopTheJobUntilItsOwnerAgreesAndAreThenCounted() throws Exception {
        send(0, 0, 2);
        runForOneCommit(EARLIEST);
        send(0, 3, 6);
        deleteBelow(0, 5);

        Invocation stopped = run(EARLIEST + ", 'properties.auto.offset.reset' = 'earliest'");
        assertThat(stopped.fails())
                .startsWith("error[RECORDS_LOST]")
                .contains("offsets 3 to 4 of partition 0 of the topic " + name, "'scan.fail-on-data-loss'='false'");
        assertThat(stopped.err()).doesNotContain("restarting");
        assertThat(commits()).isOne();

        assertThat(runForOneCommit(EARLIEST + GO_ON)).contains("skipped offsets: 2");
        assertThat(ids()).containsExactly(0, 1, 2, 5, 6);
    }

    @Test
    void aTopicThatWasMadeAgainStopsTheJobThoughItsOffsetsFit() throws Exception {
        send(0, 1, 100);
        runForOneCommit(EARLIEST);
        admin.deleteTopics(List.of(name)).all().get();
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get();
        send(0, 101, 230);

        assertThat(run(EARLIEST).fails())
                .startsWith("error[SOURCE_REPLACED]")
                .contains("the topic " + name, "deleted and made again");

        runForOneCommit(EARLIEST + GO_ON);
        assertThat(ids()).isEqualTo(range(1, 230));
    }

    @Test
    void abortedRecordsAreNoRows() {
        try (KafkaProducer<String, String> producer = transaction(0, 1, 10)) {
            producer.abortTransaction();
            producer.beginTransaction();
            send(producer, 0, 1, 10).commitTransaction();
        }

        assertThat(select(EARLIEST + TO_THE_END).lines()).map(Integer::valueOf).isEqualTo(range(1, 10));
    }

    @Test
    void aStartFromNowTakesAnOpenTransactionWholeAndNoAbortedOne() throws Exception {
        send(0, -5, 0);
        Invocation run;
        try (KafkaProducer<String, String> producer = transaction(0, 1, 5)) {
            run = run(", 'scan.startup.mode' = 'latest-offset'").awaitProgress("started as job");
            send(producer, 0, 6, 10).commitTransaction();
            producer.beginTransaction();
            send(producer, 0, 100, 110).abortTransaction();
        }
        send(0, 11, 11);
        await().atMost(Invocation.PATIENCE).until(() -> ids().contains(11));
        run.interrupt().succeeds();

        assertThat(ids()).isEqualTo(range(1, 11));
    }

    @Test
    void aTableWithNowhereToStartIsToldTheOptionThatItNeeds() {
        assertThat(select("").fails())
                .startsWith("error[INVALID_OPTION]")
                .contains("events does not say where to start", "'scan.startup.mode'='earliest-offset'");
        assertThat(select(EARLIEST + ", 'scan.bounded.mode' = 'group-offsets'").fails())
                .contains("names no group", "'properties.group.id'");
        assertThat(select(EARLIEST + TO_THE_END + ", 'scan.fail-on-data-loss' = 'no'")
                        .fails())
                .contains("'scan.fail-on-data-loss' of the table events is 'no'");
    }

    @Test
    void aChangeWithoutItsKeyIsDirtyAndATombstoneIsNot() {
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker), new StringSerializer(), new StringSerializer())) {
            var unusedTombstone = producer.send(new ProducerRecord<>(name, "{\"id\":1}", null));
            var unusedChange = producer.send(new ProducerRecord<>(name, "{\"op\":\"c\",\"after\":{\"id\":2}}"));
        }
        String keyed = SOURCE.formatted(EARLIEST + TO_THE_END + ", 'key.format' = 'json', 'key.fields' = 'id'")
                .replace(" 'format' = 'json'", " 'value.format' = 'debezium-json'");

        assertThat(skep("sql", "--mode", "streaming", "--var", "t=" + name, "-e", keyed + "SELECT id FROM events")
                        .fails())
                .contains("error[DIRTY_RECORD]", "offset 1 of partition 0", "it has no key");
    }

    @Test
    @Tag("long")
    void aGroupStartsAtItsOffsetOrByItsResetButNeverPastAGap() throws Exception {
        send(0, 0, 9);
        String group = TO_THE_END + ", 'properties.group.id' = '${t}'";
        String orEarliest = group + ", 'properties.auto.offset.reset' = 'earliest'";
        assertThat(select(group).fails()).contains("has no offset in partition 0", "'properties.auto.offset.reset'");
        assertThat(select(orEarliest).lines()).hasSize(10);

        admin.alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(4)))
                .all()
                .get();
        assertThat(select(group).lines()).map(Integer::valueOf).isEqualTo(range(4, 9));

        deleteBelow(0, 7);
        assertThat(select(orEarliest).fails()).contains("error[RECORDS_LOST]", "offsets 4 to 6");
        String beforeTheGapEnds = ", 'properties.group.id' = '${t}', 'scan.bounded.mode' = 'specific-offsets',"
                + " 'scan.bounded.specific-offsets' = 'partition:0,offset:6'";
        assertThat(select(beforeTheGapEnds).fails()).contains("offsets 4 to 5");
        assertThat(select(beforeTheGapEnds + GO_ON).lines()).isEmpty();
        assertThat(select(group + GO_ON).lines()).map(Integer::valueOf).isEqualTo(range(7, 9));
    }

    @Test
    @Tag("long")
    void aPartitionThatWasEmptyOrAddedDuringTheStopIsMissedFromItsFirstRecord() throws Exception {
        admin.createPartitions(Map.of(name, NewPartitions.increaseTo(2))).all().get();
        send(0, 0, 0);
        runForOneCommit(EARLIEST);
        send(1, 1, 3);
        deleteBelow(1, 2);
        assertThat(run(EARLIEST).fails()).contains("offsets 0 to 1 of partition 1");
        runForOneCommit(EARLIEST + GO_ON);

        admin.createPartitions(Map.of(name, NewPartitions.increaseTo(3))).all().get();
        send(2, 4, 7);
        deleteBelow(2, 3);
        assertThat(run(EARLIEST).fails()).contains("offsets 0 to 2 of partition 2");
        assertThat(runForOneCommit(EARLIEST + GO_ON)).contains("skipped offsets: 5");
        assertThat(ids()).containsExactly(0, 3, 7);
    }

    @Test
    @Tag("long")
    void roundsOfDiscoveryThatOverlapDoubleNoRow() throws IOException {
        send(0, 1, 1000);

        runForOneCommit(EARLIEST + ", 'scan.topic-partition-discovery.interval' = '1 ms'");

        assertThat(ids()).isNotEmpty().doesNotHaveDuplicates();
    }

    @Test
    @Tag("long")
    void theExpiryOfATransactionsMarkerIsNoLoss() throws Exception {
        try (KafkaProducer<String, String> producer = transaction(0, 1, 3)) {
            producer.commitTransaction();
        }
        runForOneCommit(EARLIEST);
        deleteBelow(0, 4);
        send(0, 4, 4);

        runForOneCommit(EARLIEST);
        assertThat(ids()).isEqualTo(range(1, 4));
    }

    @Test
    void recordsThatExpireBeforeTheFirstCheckpointAreMissed() throws Exception {
        send(0, 0, 3);
        String script = "CREATE TABLE IF NOT EXISTS ${t} (id INT);\n" + SOURCE.formatted(EARLIEST)
                + "INSERT INTO ${t} SELECT id / (id - 1) FROM events;";
        assertThat(skep("run", script(script), "-Drestart-strategy.type=none").fails())
                .contains("/ by zero");
        deleteBelow(0, 2);

        assertThat(skep("run", name + ".sql").fails()).contains("error[RECORDS_LOST]", "offsets 0 to 1");

        admin.deleteTopics(List.of(name)).all().get();
        assertThat(skep("run", name + ".sql").fails()).contains("error[SOURCE_REPLACED]", "since the run's first try");
    }

    @Test
    @Tag("long")
    void aStartAtATimeTakesTheRecordsFromThenOn() throws Exception {
        send(0, 0, 1);
        Thread.sleep(5);
        String fromNow = ", 'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '"
                + System.currentTimeMillis() + "'";
        assertThat(select(fromNow + TO_THE_END).lines()).isEmpty();

        send(0, 2, 3);

        assertThat(select(fromNow + TO_THE_END).lines()).containsExactly("2", "3");
    }

    @Test
    @Tag("long")
    void aStopForLongerThanTombstonesAreKeptIsNoticedOnceCompactionHasRemovedOne() throws Exception {
        String topic = name + "_compacted";
        admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)
                        .configs(Map.of(
                                "cleanup.policy",
                                "compact",
                                "delete.retention.ms",
                                "1",
                                "segment.ms",
                                "1",
                                "min.cleanable.dirty.ratio",
                                "0"))))
                .all()
                .get();
        String script = """
                CREATE TABLE IF NOT EXISTS ${t} (id INT PRIMARY KEY NOT ENFORCED);
                CREATE TEMPORARY TABLE events (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'upsert-kafka',
                  'topic' = '${t}_compacted', 'key.format' = 'json', 'value.format' = 'json', 'properties.bootstrap.servers' = '${kafka}');
                INSERT INTO ${t} SELECT id FROM events;""";
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "{\"id\":1}", "{\"id\":1}"))
                    .get();
            Invocation run = skep("run", script(script), FAST);
            awaitCommits(1);
            run.interrupt().succeeds();
            producer.send(new ProducerRecord<>(topic, "{\"id\":1}", null)).get();
            await().atMost(Invocation.PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> {
                        producer.send(new ProducerRecord<>(topic, "{\"id\":2}", "{\"id\":2}"))
                                .get();
                        return firstOffsetIn(topic) > 1;
                    });
        }

        assertThat(skep("run", name + ".sql", FAST).fails())
                .contains("error[RECORDS_LOST]", "may have removed deletes");
        assertThat(skep("run", name + ".sql", FAST, "--fresh").fails())
                .contains("another stream has filled", "TRUNCATE TABLE");
    }

    @Test
    @Tag("long")
    void aCompactedChangelogIsSurveyedAndThenReadOnce() throws Exception {
        String topic = name + "_compacted";
        admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        Map<String, Object> settings = Map.of("bootstrap.servers", broker, "transactional.id", name);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            // Each transaction's marker is a gap, as compaction would leave before the tombstone.
            for (int id = 1; id <= 3; id++) {
                String change = id == 2 ? null : "{\"op\":\"c\",\"after\":{\"id\":" + id + "}}";
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic, 0, "key " + id, change))
                        .get();
                producer.commitTransaction();
            }
        }
        String script = """
                CREATE TABLE IF NOT EXISTS ${t} (id INT PRIMARY KEY NOT ENFORCED);
                CREATE TEMPORARY TABLE events (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'kafka', 'topic' = '${t}_compacted',
                  'format' = 'debezium-json', 'scan.startup.mode' = 'earliest-offset', 'properties.bootstrap.servers' = '${kafka}');
                INSERT INTO ${t} SELECT id FROM events;""";

        Invocation run = skep("run", script(script), FAST);
        await().atMost(Invocation.PATIENCE)
                .ignoreExceptions()
                .until(() -> !run.isRunning() || (commits() > 0 && ids().size() > 1));
        run.interrupt().succeeds();

        assertThat(ids()).containsExactly(1, 3);
    }

    private long firstOffsetIn(String topic) {
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker, "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            var records = consumer.poll(Duration.ofSeconds(5)).iterator();
            return records.hasNext() ? records.next().offset() : -1;
        }
    }

    @Test
    @Tag("long")
    void aTopicOfAPatternThatIsDeletedDuringAStopIsMissed() throws Exception {
        String script = "CREATE TABLE IF NOT EXISTS ${t} (id INT);\n"
                + SOURCE.replace("'topic' = '${t}'", "'topic-pattern' = '${t}.*'")
                + "INSERT INTO ${t} SELECT id FROM events;";
        send(0, 1, 1);
        Invocation run = skep("run", script(script.formatted(EARLIEST)), FAST);
        awaitCommits(1);
        run.interrupt().succeeds();
        send(0, 2, 2);
        admin.deleteTopics(List.of(name)).all().get();

        assertThat(skep("run", name + ".sql", FAST).fails())
                .contains("error[RECORDS_LOST]", "the topic " + name + " has been deleted", "at offset 1");
    }

    @Test
    @Tag("long")
    void aTopicOfAPatternThatIsDeletedAfterItWasReadIsNoLoss() throws Exception {
        String old = name + "_old";
        admin.createTopics(List.of(new NewTopic(old, 1, (short) 1))).all().get();
        send(0, 1, 1);
        Invocation run = skep(
                "run",
                script("CREATE TABLE IF NOT EXISTS ${t} (id INT);\n"
                        + SOURCE.replace("'topic' = '${t}'", "'topic-pattern' = '${t}.*'")
                                .formatted(EARLIEST)
                        + "INSERT INTO ${t} SELECT id FROM events;"),
                FAST);
        awaitCommits(1);
        admin.deleteTopics(List.of(old)).all().get();
        for (int id = 2; id <= 5; id++) {
            run = id == 4 ? resumed(run) : run;
            send(0, id, id);
            Thread.sleep(1000);
            awaitCommits(id);
        }

        run.interrupt().succeeds();
        assertThat(ids()).isEqualTo(range(1, 5));
    }

    private Invocation resumed(Invocation run) {
        run.interrupt().succeeds();
        return skep("run", name + ".sql", FAST);
    }
}
