package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.WriteKind;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OverwriteCommitTest {
    static void write(TestTable table, boolean overwrite, String sink, Consumer<CommitStep> progress, int number) {
        WriteKind kind = overwrite ? new WriteKind.Overwrite(0) : new WriteKind.Append(0);
        try (Committer committer = new Committer(
                new CommitSettings(table.settings, table.table, table.staging, false, kind, progress), sink)) {
            committer.startWithoutCheckpoints();
            committer.add(table.stage(0, "p=a", number));
            committer.commitWholeInput();
        }
    }

    /** Runs once, after the other's write id has been allocated and before it has its lock. */
    private static Consumer<CommitStep> overtaking(Runnable work) {
        AtomicBoolean done = new AtomicBoolean();
        return step -> {
            if (step == CommitStep.OPENED && !done.getAndSet(true)) {
                work.run();
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void whicheverCommitsLastComesLast(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        TestTable other = table.withOwnStaging();

        write(table, false, "a", overtaking(() -> write(other, true, "b", step -> {}, 1)), 2);
        assertThat(table.inHive()).containsExactly(1, 2);

        write(table, true, "c", overtaking(() -> write(other, false, "d", step -> {}, 3)), 4);
        assertThat(table.inHive()).containsExactly(4).isEqualTo(table.inSkep());
    }

    @ParameterizedTest
    @EnumSource
    void hivesOverwriteOrTruncateDoesNotHideACommitThatItOvertakes(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        String name = table.table.name().toString();
        write(table, false, "a", step -> {}, 1);

        write(
                table,
                false,
                "b",
                overtaking(
                        () -> table.hive.execute("INSERT OVERWRITE TABLE " + name + " PARTITION (p = 'a') VALUES (2)")),
                3);
        assertThat(table.inHive()).containsExactly(2, 3).isEqualTo(table.inSkep());

        write(table, false, "c", overtaking(() -> table.hive.execute("TRUNCATE TABLE " + name)), 4);
        assertThat(table.inHive()).containsExactly(4).isEqualTo(table.inSkep());
    }

    @Test
    void theNextCommitRemovesTheBaseOfAKilledOverwriteOnHive3() throws IOException {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_3_1));
        Path base = new Path(table.table.location(), "p=a/base_0000001");
        assertThatThrownBy(() -> write(
                        table,
                        true,
                        "killed",
                        step -> {
                            if (step == CommitStep.MARKED) {
                                throw new StackOverflowError();
                            }
                        },
                        1))
                .isInstanceOf(StackOverflowError.class);
        assertThat(table.storage.exists(base)).isTrue();

        write(table, false, "other", step -> {}, 2);

        assertThat(table.storage.exists(base)).isFalse();
        assertThat(table.inHive()).containsExactly(2);
    }

    @ParameterizedTest
    @EnumSource
    void anOverwriteThatFailsLeavesNoBaseForTheCleanerToPrefer(HiveRelease release) throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        write(table, false, "a", step -> {}, 1);

        assertThatThrownBy(() -> write(
                        table,
                        true,
                        "b",
                        step -> {
                            if (step == CommitStep.MARKED) {

                                throw new IllegalStateException("failed");
                            }
                        },
                        2))
                .hasMessage("failed");

        assertThat(table.storage.list(new Path(table.table.location(), "p=a")))
                .extracting(entry -> entry.getPath().getName())
                .containsExactly("delta_0000001_0000001_0000");
        assertThat(table.inHive()).containsExactly(1);

        write(table, true, "b", step -> {}, 2);
        write(table, false, "c", step -> {}, 3);
        write(table, true, "b", step -> {}, 2);
        assertThat(table.inHive()).as("a rerun changes nothing").containsExactly(2, 3);
    }
}
