package dev.skep.core.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.commit.Committer;
import dev.skep.core.concurrent.Pause;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangeStreamTest {
    private static void change(TestTable table, int deleted, int inserted) {
        try (Committer job = table.upserter(step -> {})) {
            table.commit(job, table.stageDeletes(deleted), table.stage(1, "p=a", inserted));
        }
    }

    @ParameterizedTest
    @EnumSource
    void itRidesThroughHivesCompactionsAndAnOverwrite(HiveRelease release) throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 1, 2, 3);
        try (Reading changes = new Reading(table)) {
            assertThat(changes.round()).containsExactly("+1", "+2", "+3");

            table.hive.execute("UPDATE " + table.table.name() + " SET n = 20 WHERE n = 2");
            change(table, 1, 4);
            change(table, 4, 5);
            table.compact("p=a", true);
            // Time for the cleaner, which runs every second, to do what it must not.
            Pause.of(Duration.ofSeconds(3));
            assertThat(changes.round()).containsExactly("-1", "-2", "+20", "+5");
            assertThat(changes.round()).isEmpty();

            changes.stop();
            table.hive.execute("INSERT OVERWRITE TABLE " + table.table.name() + " PARTITION (p = 'a') VALUES (3)");
            assertThat(changes.round()).containsExactly("-3", "-20", "-5", "+3");
        }
    }

    @ParameterizedTest
    @EnumSource
    void whileItIsStoppedAMinorCompactionDoesNoHarmAndAMajorOneIsReported(HiveRelease release) throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 1, 2, 3);
        table.append("p=a", 4);
        try (Reading changes = new Reading(table)) {
            assertThat(changes.upTo(2)).containsExactly("+1", "+2");
            changes.stop();
            change(table, 1, 5);
            change(table, 3, 6);
            table.compact("p=a", false);
            table.awaitDirectories("p=a", 2);

            assertThat(changes.round()).as("the rest of the snapshot").containsExactly("+3", "+4");
            assertThat(changes.round()).containsExactly("-1", "-3", "+5", "+6");

            changes.stop();
            change(table, 2, 7);
            table.compact("p=a", true);
            table.awaitDirectories("p=a", 1);
            assertThatThrownBy(changes::round)
                    .hasMessageContaining("its earlier files are gone")
                    .isInstanceOfSatisfying(
                            SkepException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.HISTORY_GONE));
        }
    }

    @ParameterizedTest
    @EnumSource
    void skepsCompactionKeepsWhatAStoppedStreamNeedsUntilItsClaimRunsOut(HiveRelease release) throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 1, 2);
        table.append("p=a", 3);
        try (Reading changes = new Reading(table)) {
            changes.round();
            changes.claim(Duration.ofDays(1));
            changes.stop();
            change(table, 1, 4);

            table.compact("p=a", true);
            // Hive 4: a base up to the stream's place, and the later change. Hive 3: all merged as deltas.
            table.awaitDirectories("p=a", release == HiveRelease.HIVE_4_0 ? 3 : 2);
            assertThat(table.inHive()).containsExactly(2, 3, 4);
            assertThat(changes.round()).containsExactly("-1", "+4");

            changes.stop();
            change(table, 2, 5);
            changes.claim(Duration.ofSeconds(-1));
            table.compact("p=a", true);
            table.awaitDirectories("p=a", 1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void commitsOutOfTheOrderOfTheirIdsAreAllGivenAndADroppedPartitionIsReported(HiveRelease release)
            throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        try (Reading changes = new Reading(table)) {
            assertThat(changes.round()).isEmpty();
            List<String> meanwhile = new ArrayList<>();
            try (Committer slow = table.committer(false, step -> {
                if (step == CommitStep.OPENED) {
                    table.append("p=a", 2);
                    meanwhile.addAll(assertDoesNotThrow(changes::round));
                }
            })) {
                table.commit(slow, table.stage(1, "p=a", 1));
            }
            assertThat(meanwhile).containsExactly("+2");
            assertThat(changes.round()).containsExactly("+1");

            changes.stop();
            table.hive.execute("ALTER TABLE " + table.table.name() + " DROP PARTITION (p = 'a')");
            assertThatThrownBy(changes::round).hasMessageContaining("p=a has been dropped");
        }
    }
}
