package dev.skep.bench.faults;

import dev.skep.core.concurrent.Pause;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Faults between Kafka and a job that copies a topic. Hive must hold each record that Kafka's own consumer has read as
 * committed, once. A record that Kafka has destroyed is excused only if the job has stopped for it.
 */
final class KafkaFaults implements SourceFaults {
    private enum Kind {
        ABORT_TRANSACTIONS,
        STOP_IN_A_TRANSACTION,
        ADD_PARTITION,
        RESTART_BROKER,
        KILL_BROKER,
        KILL_TASK_MANAGER,
        EXPIRE_WHAT_WAS_READ,
        EXPIRE_UNREAD,
        DELETE_UNREAD,
        FALL_BEHIND_RETENTION,
        EXPIRE_ADDED_PARTITION,
        REPLACE_TOPIC,
        REPLACE_TOPIC_UNDER_THE_JOB,
        LOSE_END_OF_LOG
    }

    private static final String SCRIPT = """
            CREATE TEMPORARY TABLE events_in (id BIGINT, p INT) WITH ('connector' = 'kafka', 'topic' = '%s',
              'properties.bootstrap.servers' = '%s', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json'%s);
            INSERT INTO events SELECT id, p FROM events_in;
            """;

    private final Rig rig;
    private final Broker broker;
    private final KafkaTopic topic;
    private final KafkaLoad load;
    private final KafkaLoad background;
    private final KafkaLoad plain;
    private final Set<String> committed = new HashSet<>();
    private final Set<String> excused = new HashSet<>();

    KafkaFaults(Rig rig) {
        this.rig = rig;
        this.broker = new Broker(rig.directory().resolve("kafka"));
        this.topic = new KafkaTopic(broker.address());
        this.load = new KafkaLoad(broker.address(), topic, "load", rig.random());
        this.background = new KafkaLoad(
                broker.address(), topic, "background", new Random(rig.random().nextLong()));
        this.plain = new KafkaLoad(broker.address(), topic, null, rig.random());
    }

    @Override
    public List<String> kinds() {
        return Stream.of(Kind.values()).map(Kind::name).toList();
    }

    @Override
    public void begin() {
        rig.hive()
                .execute("CREATE TABLE events (id BIGINT, p INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        resume();
        catchUp();
    }

    @Override
    public void strike(String kind) {
        switch (Kind.valueOf(kind)) {
            case ABORT_TRANSACTIONS ->
                underLoad(() -> {
                    load.send(5);
                    Pause.of(Duration.ofSeconds(1));
                    load.end(false);
                });
            case STOP_IN_A_TRANSACTION ->
                underLoad(() -> {
                    load.send(5);
                    rig.owner().stop();
                    resume();
                    load.end(rig.random().nextBoolean());
                });
            case ADD_PARTITION -> addPartition();
            case RESTART_BROKER -> underLoad(() -> restartBroker(Broker::shutDown));
            case KILL_BROKER -> underLoad(() -> restartBroker(Broker::kill));
            case KILL_TASK_MANAGER -> underLoad(rig::killTaskManager);
            case EXPIRE_WHAT_WAS_READ -> expireWhatWasRead();
            case EXPIRE_UNREAD -> {
                rig.owner().stop();
                List<String> unread = unread();
                topic.expireAll();
                expectStop("RECORDS_LOST", unread, this::resume);
            }
            case DELETE_UNREAD -> deleteUnread(rig.random().nextInt(topic.partitions()));
            case FALL_BEHIND_RETENTION -> fallBehind();
            case EXPIRE_ADDED_PARTITION -> deleteUnread(topic.partitions());
            case REPLACE_TOPIC -> {
                rig.owner().stop();
                List<String> unread = unread();
                replaceTopic();
                expectStop("SOURCE_REPLACED", unread, this::resume);
            }
            case REPLACE_TOPIC_UNDER_THE_JOB -> {
                replaceTopic();
                expectStop("SOURCE_REPLACED", List.of(), () -> {});
            }
            case LOSE_END_OF_LOG -> loseEndOfLog();
        }
        catchUp();
    }

    private void underLoad(Runnable fault) {
        try (Repeating transactions = new Repeating(Duration.ofMillis(50), background::anyTransaction)) {
            Pause.of(Duration.ofMillis(rig.random().nextInt(700)));
            fault.run();
            Pause.of(Duration.ofMillis(300));
        }
    }

    private void restartBroker(Consumer<Broker> end) {
        end.accept(broker);
        broker.start();
    }

    private void addPartition() {
        boolean stopped = rig.random().nextBoolean();
        if (stopped) {
            rig.owner().stop();
        }
        topic.addPartition();
        load.commit(3);
        if (stopped) {
            resume();
        }
    }

    /** Markers and aborted records follow the last row. Their expiry is no loss, so the job must not stop. */
    private void expireWhatWasRead() {
        List<String> last = load.commit(1);
        load.send(2);
        load.end(false);
        awaitWithoutStop(last);
        // Nothing shows when the reader has passed records that give no row.
        Pause.of(Duration.ofSeconds(2));
        rig.owner().stop();
        committed.addAll(topic.audit());
        topic.expireAll();
        resume();
    }

    private List<String> unread() {
        List<String> values = load.commit(3);
        committed.addAll(topic.audit());
        return values;
    }

    private void deleteUnread(int partition) {
        rig.owner().stop();
        if (partition == topic.partitions()) {
            topic.addPartition();
        }
        List<String> gone = inPartition(unread(), partition);
        topic.deleteRecords(partition);
        expectStop("RECORDS_LOST", gone, this::resume);
    }

    /** The records come only when the fetch that was under way has timed out. */
    private void fallBehind() {
        Process taskManager = rig.flink().taskManager();
        Processes.signal(taskManager, "STOP");
        Pause.of(Duration.ofMillis(600));
        List<String> unread = unread();
        topic.expireAll();
        expectStop("RECORDS_LOST", unread, () -> Processes.signal(taskManager, "CONT"));
    }

    /** The new topic soon has more records than the old one had, so that no offset is out of range. */
    private void replaceTopic() {
        int longest = (int) topic.longest();
        topic.makeAgain();
        Stream.of(load, background, plain).forEach(KafkaLoad::close);
        plain.send(longest + 5);
    }

    /** As a power cut does to a broker that has not flushed. Other records then take the same offsets. */
    private void loseEndOfLog() {
        try {
            Path segment = broker.activeSegment(new TopicPartition(KafkaTopic.NAME, 0));
            long flushed = Files.size(segment);
            awaitWithoutStop(plain.send(3));
            committed.addAll(topic.audit());
            rig.owner().stop();
            broker.kill();
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(flushed);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        broker.start();
        topic.auditFromTheEnds();
        plain.send(10);
        expectStop("SOURCE_REPLACED", List.of(), this::resume);
    }

    /** If the job goes on instead, nothing is excused, and the comparison finds what it has passed over. */
    private void expectStop(String cause, List<String> destroyed, Runnable goOn) {
        List<String> later = plain.send(1);
        goOn.run();
        Optional<Owner.Stop> stop = rig.owner().await(() -> hasArrived(later));
        if (stop.isEmpty()) {
            return;
        }
        rig.report().judge(stop.get(), Set.of(cause));
        excused.addAll(destroyed);
        committed.addAll(topic.audit());
        Set<String> allowed = new HashSet<>(committed);
        // No record from beyond a gap may be in the table before its owner has agreed to the gap.
        allowed.removeIf(value -> later.contains(value)
                && !inPartition(destroyed, partitionOf(value)).isEmpty());
        rig.report().compare(table(), Set.of(), allowed);

        rig.owner().run(script(", 'scan.fail-on-data-loss' = 'false'"));
        awaitWithoutStop(later);
        rig.owner().stop();
        resume();
    }

    private void catchUp() {
        awaitWithoutStop(load.commit(1));
        committed.addAll(topic.audit());
        Set<String> required = new HashSet<>(committed);
        required.removeAll(excused);
        rig.report().compare(table(), required, committed);
    }

    private void awaitWithoutStop(List<String> values) {
        rig.owner()
                .await(() -> hasArrived(values))
                .ifPresent(stop -> rig.report().judge(stop, Set.of()));
    }

    /** Looks only for each partition's last, so that a job that has skipped others is judged and not waited for. */
    private boolean hasArrived(List<String> values) {
        Collection<String> last = values.stream()
                .collect(Collectors.toMap(KafkaFaults::partitionOf, value -> value, (earlier, later) -> later))
                .values();
        return new HashSet<>(table()).containsAll(last);
    }

    private List<String> table() {
        return rig.hive().query("SELECT concat('{\"id\":', id, ',\"p\":', p, '}') FROM events");
    }

    private static List<String> inPartition(List<String> values, int partition) {
        return values.stream().filter(value -> partitionOf(value) == partition).toList();
    }

    private static int partitionOf(String value) {
        return Integer.parseInt(value.substring(value.lastIndexOf(':') + 1, value.length() - 1));
    }

    private void resume() {
        rig.owner().run(script(""));
    }

    private String script(String moreOptions) {
        return SCRIPT.formatted(KafkaTopic.NAME, broker.address(), moreOptions);
    }

    @Override
    public void close() {
        Stream.of(load, background, plain).forEach(KafkaLoad::close);
        topic.close();
        broker.close();
    }
}
