package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.Staging;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(HiveRelease.class)
class CommitterTest {
    @Parameter
    HiveRelease release;

    private TestTable table;

    @BeforeEach
    void createTable() {
        table = new TestTable(TestHive.of(release));
    }

    private SinkState seal(Committer committer, long checkpoint, int... numbers) {
        committer.add(table.stage(checkpoint, "p=a", numbers));
        return committer.checkpoint(checkpoint);
    }

    @Test
    void replayedCheckpointAddsNoRows() {
        SinkState state;
        try (Committer first = table.committer()) {
            state = seal(first, 7, 1, 2);
            first.commitThrough(7);
        }

        try (Committer second = table.committer()) {
            second.restore(state);
            seal(second, 8, 3);
            second.commitThrough(8);
        }

        assertThat(table.inHive()).containsExactly(1, 2, 3);
    }

    @Test
    void sinksThatStartAtOnceInANewWarehouseAllCommit() {
        HiveSettings unused = table.settings.with(
                HiveSettings.SYSTEM_DATABASE, table.table.name().database() + "_sys");
        CommitSettings settings = new CommitSettings(unused, table.table, table.staging, false, step -> {});

        IntStream.rangeClosed(1, 4)
                .mapToObj(sink -> CompletableFuture.runAsync(
                        () -> {
                            try (Committer committer = new Committer(settings, "sink" + sink)) {
                                committer.start();
                                committer.add(table.stage(Long.MAX_VALUE, "p=new", sink));
                                committer.checkpoint(1);
                                committer.commitThrough(1);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(table.inHive()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aSavepointInAJobWithoutCheckpointsLosesNoRows() {
        try (Committer committer = table.committer()) {
            seal(committer, 1, 1);
            committer.add(table.stage(2, "p=a", 2));

            committer.commitWholeInput();
        }

        assertThat(table.inHive()).containsExactly(1, 2);
    }

    @Test
    void anOlderSavepointIsRefusedUnlessDuplicatesAreAccepted() {
        SinkState savepoint;
        try (Committer first = table.committer()) {
            savepoint = seal(first, 1, 1, 2, 3);
            seal(first, 2, 4, 5, 6);
            first.commitThrough(2);
        }

        try (Committer second = table.committer()) {
            assertThatThrownBy(() -> second.restore(savepoint)).hasMessageContaining("error[STATE_DIVERGED]");
        }
        try (Committer third = table.committer(true, step -> {})) {
            third.restore(savepoint);
            seal(third, 2, 7, 8, 9);
            third.commitThrough(2);
        }

        assertThat(table.inHive()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @Test
    void acceptingDuplicatesNeverAcceptsALoss() {
        SinkState checkpoint;
        SinkState savepoint;
        try (Committer first = table.committer()) {
            checkpoint = seal(first, 6, 1);
            savepoint = seal(first, 7, 2, 3);
        }
        try (Committer afterFailover = table.committer()) {
            afterFailover.restore(checkpoint);
            seal(afterFailover, 8, 2);
            afterFailover.commitThrough(8);
        }

        try (Committer fromSavepoint = table.committer(true, step -> {})) {
            assertThatThrownBy(() -> fromSavepoint.restore(savepoint))
                    .hasMessageContaining("error[STAGED_FILE_MISSING]");
        }
        assertThat(table.inHive()).containsExactly(1, 2);
    }

    @Test
    void aWaitForALockEndsWithTheHoldersName() {
        // Making the ledger takes a lock that other tests may hold.
        try (Committer earlier = new Committer(
                new CommitSettings(table.settings, table.table, table.staging, false, step -> {}), "earlier")) {
            seal(earlier, 1, 0);
            earlier.commitThrough(1);
        }
        HiveSettings impatient = table.settings.with("flink.hive.lock-acquire-timeout", "100ms");
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings);
                HiveTransaction holder = HiveTransaction.forWriting(metastore, "nightly load");
                Committer committer = new Committer(
                        new CommitSettings(impatient, table.table, table.staging, false, step -> {}), "sink")) {
            holder.lock(TableLock.toRemove(table.table.name()));
            seal(committer, 1, 1);

            assertThatThrownBy(() -> committer.commitThrough(1))
                    .hasMessageContainingAll("error[LOCK_TIMEOUT]", "transaction " + holder.id(), "nightly load");
        }
    }

    @Test
    void cleaningRemovesOnlyWhatIsOldAndLeavesTheTableWhole() {
        SinkState abandoned;
        try (Committer committer = table.committer()) {
            seal(committer, 1, 1);
            committer.commitThrough(1);
            abandoned = seal(committer, 2, 2);
        }
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));

        assertThat(sweep(Instant.now().minus(Duration.ofDays(1)), true)).isEmpty();
        assertThat(sweep(tomorrow, false)).containsExactly("staged files", "ledger row");
        assertThat(sweep(tomorrow, true)).containsExactly("staged files", "ledger row");

        assertThat(sweep(tomorrow, false)).isEmpty();
        assertThat(table.inHive()).containsExactly(1);
        try (Committer committer = table.committer()) {
            assertThatThrownBy(() -> committer.restore(abandoned)).hasMessageContaining("error[STATE_DIVERGED]");
        }
        table.hive.execute("DROP TABLE " + table.table.name());
        assertThat(sweep(tomorrow, true)).containsExactly("ledger");
        assertThat(sweep(tomorrow, false)).isEmpty();
    }

    @Test
    void cleaningSparesARunningJobThatHasHadNoRowsForLong() {
        SinkState state;
        try (Committer committer = table.committer()) {
            state = seal(committer, 1, 1);
            committer.commitThrough(1);
        }
        Instant afterLastCommit = Instant.now().plusMillis(1);
        await().until(() -> Instant.now().isAfter(afterLastCommit.plusMillis(20)));
        assertThat(sweep(afterLastCommit, false)).containsExactly("ledger row");

        try (Committer idle = table.committer()) {
            idle.restore(state);
            idle.checkpoint(2);
            idle.commitThrough(2);

            assertThat(sweep(afterLastCommit, false)).isEmpty();
        }
    }

    private List<String> sweep(Instant before, boolean delete) {
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            return new Leftovers(metastore, Staging::besideTable, before, delete)
                    .sweep(table.table.name()::equals).stream()
                            .map(Leftovers.Item::kind)
                            .toList();
        }
    }
}
