package dev.skep.core.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.SinkState;
import dev.skep.core.commit.Truncation;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.InsertEventRequestData;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.add_write_notification_log_args;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.fire_listener_event_args;
import org.apache.hadoop.hive.metastore.api.WriteNotificationLogRequest;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TMemoryInputTransport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares what Skep tells the metastore of a write with what HiveServer2 tells it. */
class WriteEventsIT {
    private static final String SETTING = "hive.metastore.dml.events";

    private final List<String> events = new CopyOnWriteArrayList<>();

    private MetastoreProxy listeningTo(TestHive hive) {
        MetastoreProxy proxy = new MetastoreProxy(hive);
        if (hive.release() == HiveRelease.HIVE_4_0) {
            proxy.before("add_write_notification_log", call -> {
                WriteNotificationLogRequest request =
                        decode(call, new add_write_notification_log_args()).getRqst();
                events.add(describe("write", request.getPartitionVals(), request.getFileInfo()) + " in "
                        + request.getFileInfo().getSubDirectoryList().stream()
                                .map(WriteEventsIT::withoutNumbers)
                                .toList());
            });
        }
        proxy.before("fire_listener_event", call -> {
            FireEventRequest request =
                    decode(call, new fire_listener_event_args()).getRqst();
            events.add(describe(
                    "insert", request.getPartitionVals(), request.getData().getInsertData()));
        });
        return proxy;
    }

    private static <T extends TSerializable> T decode(byte[] call, T arguments) {
        try {
            TProtocol in = new TBinaryProtocol(new TMemoryInputTransport(call));
            in.readMessageBegin();
            arguments.read(in);
            return arguments;
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String describe(String kind, List<String> partition, InsertEventRequestData data) {
        return "%s %s replace=%s %s %s"
                .formatted(
                        kind,
                        partition,
                        data.isReplace(),
                        data.getFilesAdded().stream()
                                .map(WriteEventsIT::withoutNumbers)
                                .sorted()
                                .toList(),
                        data.getFilesAddedChecksum());
    }

    /** Write ids, attempts and copy numbers are each writer's own. */
    private static String withoutNumbers(String path) {
        return path.replaceAll("_copy_\\d+|(?<=bucket_00000)_\\d+", "").replaceAll("delta_\\d+_\\d+", "delta_W");
    }

    private static Committer committer(TestTable table, HiveSettings settings, Consumer<CommitStep> progress) {
        return new Committer(
                new CommitSettings(settings, table.table, table.staging, false, progress),
                UUID.nameUUIDFromBytes(new byte[0]).toString());
    }

    @ParameterizedTest
    @CsvSource({"HIVE_4_0, true"})
    void anInsertLeavesHivesEvents(HiveRelease release, String transactional) throws Exception {
        TestTable table = new TestTable(TestHive.of(release), transactional);
        table.hive.execute("ALTER TABLE " + table.table.name() + " ADD PARTITION (p='a')");
        try (MetastoreProxy proxy = listeningTo(table.hive)) {
            table.hive.execute(
                    "SET hive.metastore.uris=" + proxy.uri(),
                    "SET " + SETTING + "=true",
                    "INSERT INTO " + table.table.name() + " PARTITION (p='a') VALUES (1)");
            List<String> hives = List.copyOf(events);
            events.clear();

            try (Committer job = committer(table, table.settingsAt(proxy.uri()).with(SETTING, "true"), step -> {})) {
                table.commit(job, table.stage(1, "p=a", 2));
            }

            assertThat(events).hasSize(1).isEqualTo(hives);
            assertThat(table.inSkep()).containsExactly(1, 2);
        }
    }

    @Test
    void aPlainCommitThatACrashCutShortAndATruncationAreReplacements() throws Exception {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0), "false");
        table.hive.execute("ALTER TABLE " + table.table.name() + " ADD PARTITION (p='a')");
        try (MetastoreProxy proxy = listeningTo(table.hive)) {
            HiveSettings settings = table.settingsAt(proxy.uri()).with(SETTING, "true");
            SinkState state;
            AtomicBoolean crashes = new AtomicBoolean();
            try (Committer job = committer(table, settings, step -> {
                if (step == CommitStep.PUBLISHED && crashes.get()) {
                    throw new IllegalStateException("crash");
                }
            })) {
                table.commit(job, table.stage(1, "p=a", 1));
                job.add(table.stage(2, "p=a", 2));
                state = job.checkpoint(2);
                crashes.set(true);
                assertThatThrownBy(() -> job.commitThrough(2)).hasMessage("crash");
            }

            for (int restore = 0; restore < 2; restore++) {
                try (Committer job = committer(table, settings, step -> {})) {
                    job.restore(state);
                }
            }

            Truncation.of(settings, table.table, table.staging, partition -> true);

            String file = table.table.location() + "/p=a/000000_0";
            assertThat(events)
                    .containsExactly(
                            "insert [a] replace=false [%s] []".formatted(file),
                            "insert [a] replace=true [%s, %s] [, ]".formatted(file, file),
                            "insert [a] replace=true [] null");
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"HIVE_3_1, true", "HIVE_3_1, false", "HIVE_4_0, false"})
    void soDoesAnInsertIntoAnotherKindOfTable(HiveRelease release, String transactional) throws Exception {
        anInsertLeavesHivesEvents(release, transactional);
    }
}
