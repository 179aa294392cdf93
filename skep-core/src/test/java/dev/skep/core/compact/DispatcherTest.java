package dev.skep.core.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.metastore.CompactionEntry;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive 4.0.1 behind a proxy stands in for a metastore without pools, and for one whose database deadlocks. */
class DispatcherTest {
    private final TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));

    @AutoClose
    private final MetastoreProxy proxy = new MetastoreProxy(table.hive);

    private final HiveSettings settings = table.settingsAt(proxy.uri()).with(Worker.SETTING, "skep");

    @AutoClose
    private final MetastoreConnection direct = new MetastoreConnection(table.settings);

    private final CompactionQueue queue = new CompactionQueue(direct);

    private void writeTwoDeltas(String partition) {
        table.append(partition, 1);
        table.append(partition, 2);
    }

    private Compactor.Result compact(String partition) {
        try (Compactor compactor =
                new Compactor(settings, table.table, new Path(table.staging.root()), MergeRunner.IN_THIS_THREAD)) {
            return compactor.compact(partition, true).orElseThrow();
        }
    }

    /** Gives the field that holds a pool's name an id that the metastore does not know. */
    private void dropPools() {
        proxy.editRequests(call -> call.replaceAll("(?s)\13\0.(\0\0\0\\)skep-)", "\13\177\177$1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"compact2", "lock", "update_compactor_state", "mark_compacted"})
    void aCompactionThatLosesADeadlockIsTriedAgain(String call) {
        writeTwoDeltas("p=a");
        AtomicInteger left = proxy.failCalls(call, 1);

        assertThat(compact("p=a").filesAfter()).isEqualTo(1);

        assertThat(left).hasValue(0);
        assertThat(table.inSkep()).containsExactly(1, 2);
    }

    @Test
    @Tag("long")
    void aMetastoreThatDropsThePoolHasHiveDoTheWork() {
        writeTwoDeltas("p=a");
        dropPools();
        AtomicInteger claims = new AtomicInteger();
        proxy.before("find_next_compact2", call -> claims.incrementAndGet());

        Compactor.Result result = compact("p=a");

        assertThat(claims).hasValue(0);
        assertThat(result.by()).isEqualTo(Worker.HIVE);
        assertThat(table.inHive()).containsExactly(1, 2);
    }

    @Test
    void aMetastoreWithoutPoolsRefusesAPathThatIsNotAscii() {
        proxy.editRequests(call -> call.replace("worker.pool.timeout", "worker.none.timeout"));

        try (MetastoreConnection metastore = new MetastoreConnection(settings)) {
            assertThatThrownBy(() -> new CompactionGuard(metastore, table.table).beforeWriting(Stream.of("/t/p=北京")))
                    .hasMessageContaining("not ASCII");
        }
    }

    @Test
    void aRequestThatIsHandedOutByMistakeIsQueuedAgain() {
        writeTwoDeltas("p=a");
        String own = new CompactionTarget(table.table, "p=a", new Path("/unused"), false).pool();
        String others = new CompactionTarget(table.table, "p=b", new Path("/unused"), false).pool();
        queue.request(table.table.name(), "p=b", CompactionKind.MINOR, others);
        proxy.editRequests(call -> call.contains("find_next_compact2") ? call.replace(own, others) : call);

        assertThatThrownBy(() -> compact("p=a")).hasMessageContaining("another request");

        assertThat(queue.of(table.table.name(), "p=b"))
                .extracting(CompactionEntry::state)
                .containsExactlyInAnyOrder("failed", CompactionQueue.WAITING);
    }

    @Test
    void hivesWorkerFailsWhereItWouldLoseRows() {
        writeTwoDeltas("p=北京");

        // As from ALTER TABLE ... COMPACT, or from an initiator that the database has turned on.
        queue.request(table.table.name(), "p=北京", CompactionKind.MAJOR, null);

        assertThat(ended("p=北京").error()).contains("not ASCII. Use skep compact");
        assertThat(compact("p=北京").filesAfter()).isEqualTo(1);
        assertThat(table.inHive()).containsExactly(1, 2);
    }

    @Test
    void aRequestOfSkepsFailsInHivesWorker() {
        table.hive.execute("INSERT INTO " + table.table.name() + " PARTITION (p='北京') VALUES (1)");
        table.hive.execute("INSERT INTO " + table.table.name() + " PARTITION (p='北京') VALUES (2)");
        // The request then lies where Hive's worker finds it, as it does after 12 hours.
        dropPools();

        assertThatThrownBy(() -> compact("p=北京")).hasMessageContaining("not ASCII");

        assertThat(ended("p=北京").error()).contains("Only Skep can do this compaction");
        assertThat(table.inSkep()).containsExactly(1, 2);
    }

    private CompactionEntry ended(String partition) {
        return await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> queue.of(table.table.name(), partition).get(0),
                        entry -> !List.of(CompactionQueue.WAITING, CompactionQueue.WORKING)
                                .contains(entry.state()));
    }
}
