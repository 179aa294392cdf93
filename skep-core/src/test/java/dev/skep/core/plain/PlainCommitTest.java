package dev.skep.core.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.skep.core.SkepException;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.SinkState;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlainCommitTest {
    private static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0), "false");

    private SinkState sealTwoPartitions(Committer committer) {
        committer.start();
        committer.add(table.stage(1, "p=a", 1));
        committer.add(table.stage(1, "p=a", 2));
        committer.add(table.stage(1, "p=b", 3));
        return committer.checkpoint(1);
    }

    private List<Integer> rows() {
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            TargetTable.load(metastore, table.table.name()).create(List.of("p=a", "p=b"));
        }
        return table.inHive();
    }

    @ParameterizedTest
    @EnumSource(names = {"REGISTERED", "STAMPED", "MARKED", "PUBLISHED", "COMMITTED", "CLEANED"})
    void aCrashAtAnyStepLeavesEachRowOnce(CommitStep step) {
        SinkState state;
        try (Committer crashing = table.committer(false, reached -> {
            if (reached == step) {
                throw new Crash();
            }
        })) {
            state = sealTwoPartitions(crashing);
            assertThatThrownBy(() -> crashing.commitThrough(1)).isInstanceOf(Crash.class);
        }
        try (Committer successor = table.committer()) {
            successor.restore(state);
            successor.add(table.stage(2, "p=a", 4));
            successor.checkpoint(2);
            successor.commitThrough(2);
        }

        assertThat(rows()).containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @EnumSource(names = {"REGISTERED", "STAMPED", "MARKED", "PUBLISHED"})
    void aCommitterThatWakesAfterItsSuccessorAddsNothing(CommitStep step) {
        AtomicReference<SinkState> state = new AtomicReference<>();
        try (Committer zombie = table.committer(false, reached -> {
            SinkState checkpoint = reached == step ? state.getAndSet(null) : null;
            if (checkpoint != null) {
                try (Committer successor = table.committer()) {
                    successor.restore(checkpoint);
                    successor.add(table.stage(2, "p=b", 4));
                    successor.checkpoint(2);
                    successor.commitThrough(2);
                }
            }
        })) {
            state.set(sealTwoPartitions(zombie));
            Throwable failure = catchThrowable(() -> zombie.commitThrough(1));
            // Once its own commit is the one that was decided, it may never learn of the successor.
            if (step != CommitStep.PUBLISHED) {
                assertThat(failure).isInstanceOf(SkepException.class);
            }
        }

        assertThat(rows()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void theNextBatchJobFinishesAnOverwriteThatStoppedHalfway() {
        try (Committer first = table.committer()) {
            sealTwoPartitions(first);
            first.commitThrough(1);
        }
        CommitSettings crashing = new CommitSettings(
                table.settings, table.table, table.staging, false, new WriteKind.Overwrite(0), step -> {
                    if (step == CommitStep.PUBLISHED) {
                        throw new Crash();
                    }
                });
        try (Committer overwrite = new Committer(crashing, "overwrite");
                Committer next = table.withOwnStaging().committer()) {
            overwrite.add(table.stage(0, "p=a", 10));
            overwrite.add(table.stage(0, "p=b", 30));
            assertThatThrownBy(overwrite::commitWholeInput).isInstanceOf(Crash.class);
            next.startWithoutCheckpoints();
        }

        assertThat(rows()).containsExactly(10, 30);
    }

    @Test
    void anOlderSavepointIsRefused() {
        try (Committer first = table.committer();
                Committer second = table.committer()) {
            SinkState older = sealTwoPartitions(first);
            first.add(table.stage(2, "p=a", 4));
            first.checkpoint(2);
            first.commitThrough(2);

            assertThatThrownBy(() -> second.restore(older)).hasMessageContaining("STATE_DIVERGED");
        }
        assertThat(rows()).containsExactly(1, 2, 3, 4);
    }

    /** Users' staging directories hold records in this form: if this fails, migrate them. */
    @Test
    void theRecordOfACommitInTheFirstFormatOpensWhole() throws IOException {
        byte[] kept = Files.readAllBytes(Paths.get("src", "test", "resources", "stored", "manifest-v1.json"));

        assertThat(PlainCommits.Manifest.FORM.read(kept))
                .isEqualTo(new PlainCommits.Manifest(
                        1_700_000_000, "h", Map.of("0", "file:/t/p=a"), Map.of("file:/t/p=a/old", 1000L)));
    }
}
