package dev.skep.core.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.SinkState;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Skep as a worker of Hive 4. */
class CompactorTest {
    private final TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
    private final Committer committer = table.committer();
    private final CompactionTarget target = new CompactionTarget(table.table, "p=a", new Path("/unused"), false);

    @BeforeEach
    void writeTwoDeltas() {
        table.hive.excuseCleanerRacesIn(table.table.name().database());
        commit(committer, 1);
        commit(committer, 2);
    }

    @AfterEach
    void close() {
        committer.close();
    }

    private void commit(Committer sink, int number) {
        sink.add(table.stage(number, "p=a", number));
        sink.checkpoint(number);
        sink.commitThrough(number);
    }

    private Compactor.Result compact(MergeRunner runner) {
        try (Compactor compactor = new Compactor(
                table.settings.with(Worker.SETTING, "skep"), table.table, new Path(table.staging.root()), runner)) {
            return compactor.compact("p=a", true).orElseThrow();
        }
    }

    @Test
    void readersAndWritersGoOnDuringACompaction() {
        Compactor.Result result = compact((storage, definition, merges) -> {
            MergeRunner.IN_THIS_THREAD.run(storage, definition, merges);
            commit(committer, 3);
            assertThat(table.inSkep()).containsExactly(1, 2, 3);
        });

        assertThat(result.filesAfter()).isEqualTo(2);
        assertThat(table.inHive()).containsExactly(1, 2, 3);
    }

    @Test
    void aCommitThatIsStillOpenIsNotCompactedAway() {
        SinkState state = committer.checkpoint(3);
        try (Committer slow = table.committer(false, step -> {
            if (step == CommitStep.MARKED) {
                table.hive.execute("INSERT INTO " + table.table.name() + " PARTITION (p='a') VALUES (4)");
                compact(MergeRunner.IN_THIS_THREAD);
            }
        })) {
            slow.restore(state);
            commit(slow, 3);
        }

        assertThat(table.inHive()).containsExactly(1, 2, 3, 4);
        assertThat(table.inSkep()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aFailedCompactionChangesNothingAndDoesNotBlockTheNext() throws IOException {
        assertThatThrownBy(() -> compact((storage, definition, merges) -> {
                    MergeRunner.IN_THIS_THREAD.run(storage, definition, merges);
                    throw new IOException("No space left on device");
                }))
                .hasMessageContaining("No space left on device");

        assertThat(table.storage.exists(new Path(table.staging.root(), "compaction-" + target.pool())))
                .isFalse();
        assertThat(compact(MergeRunner.IN_THIS_THREAD).filesBefore()).isEqualTo(2);
        assertThat(table.inHive()).containsExactly(1, 2);
    }

    @Test
    void aRequestWhoseWorkerDiedIsTakenOver() {
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings);
                HiveTransaction dead = HiveTransaction.forCompacting(metastore, "about to die")) {
            CompactionQueue queue = new CompactionQueue(metastore);
            queue.request(table.table.name(), "p=a", CompactionKind.MAJOR, target.pool());
            assertThat(queue.claim(target.pool(), "skep-txn" + dead.id())).isPresent();
        }

        assertThat(compact(MergeRunner.IN_THIS_THREAD).filesAfter()).isEqualTo(1);
        assertThat(table.inHive()).containsExactly(1, 2);
    }
}
