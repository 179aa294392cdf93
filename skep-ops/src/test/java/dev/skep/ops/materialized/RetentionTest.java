package dev.skep.ops.materialized;

import static dev.skep.ops.TestTables.partitionedBy;
import static dev.skep.ops.materialized.Definitions.continuous;
import static dev.skep.ops.materialized.Definitions.every;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.skep.core.ledger.Seals;
import dev.skep.core.table.HiveTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which partitions a refresh leaves alone. The cases are those of docs/stream-and-batch.md. */
class RetentionTest {
    private static final String FIRST = "dt=2024-05-01";
    private static final String SECOND = "dt=2024-05-02";
    private static final Duration DAY = Duration.ofDays(1);
    private static final HiveTable BY_DAY = partitionedBy("s", "dt string");
    private static final HiveTable UNPARTITIONED = partitionedBy("s");

    @TempDir
    Path directory;

    private FakeTable withThreeDays(Definitions definition, HiveTable source) {
        FakeTable table = new FakeTable(definition, source, directory);
        table.source.insert(
                "2024-05-01 a", "2024-05-01 b", "2024-05-02 a", "2024-05-02 b", "2024-05-03 a", "2024-05-03 b");
        return table;
    }

    private FakeTable refreshed(Definitions definition, HiveTable source) {
        FakeTable table = withThreeDays(definition, source);
        table.refresh();
        return table;
    }

    @Test
    void aFinalPartitionIsKeptFromADeleteWhileTheOthersAreRefreshed() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        Seals.Seal seal = table.seals().partitions().get(FIRST);
        table.source.delete("2024-05-01 a");
        table.source.insert("2024-05-01 late", "2024-05-02 late");

        assertThat(table.refresh().kept()).containsOnly(entry(FIRST, "db.s has lost 1 row"));
        assertThat(table.rows()).contains("2024-05-01 a", "2024-05-02 late").doesNotContain("2024-05-01 late");
        assertThat(table.seals().partitions()).containsEntry(FIRST, seal);
        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
    }

    @Test
    void aFinalPartitionIsKeptFromAPartitionThatWasDroppedAndMadeAgain() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.source.dropPartition(FIRST);
        table.source.insert("2024-05-01 x", "2024-05-01 y");

        assertThat(table.refresh().kept()).containsOnly(entry(FIRST, "a partition of db.s has been dropped"));
    }

    @Test
    void namingAPartitionAcceptsItsLossOnce() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.source.delete("2024-05-01 a");

        assertThat(table.refreshByName(FIRST).kept()).isEmpty();
        assertThat(table.rows()).doesNotContain("2024-05-01 a");
        assertThat(table.refresh().kept()).isEmpty();

        table.source.delete("2024-05-01 b");
        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
    }

    @Test
    void anUpdateAndAVouchedDeleteAreNoLoss() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.deleteVouched("2024-05-02 a");

        assertThat(table.refresh().kept()).isEmpty();
        assertThat(table.rows()).contains("2024-05-01 A").doesNotContain("2024-05-01 a", "2024-05-02 a");
    }

    @Test
    void aDayThatIsNotFinalFollowsDeletionsUnlessItWouldBecomeEmpty() {
        FakeTable table = refreshed(every(DAY), BY_DAY);
        table.source.dropPartition(FIRST);
        table.source.delete("2024-05-02 a");
        table.source.delete("2024-05-02 b");
        table.source.delete("2024-05-03 a");

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST, SECOND);
        assertThat(table.rows()).hasSize(5).doesNotContain("2024-05-03 a");
    }

    @Test
    void aQueryThatReadsTheClockLosesItsOldDays() {
        FakeTable table = refreshed(every(DAY).query("SELECT * FROM db.s WHERE dt > CURRENT_DATE - 7"), BY_DAY);
        table.source.dropPartition(FIRST);

        assertThat(table.refresh().kept()).isEmpty();
        assertThat(table.rows()).hasSize(4);
    }

    @Test
    void aDayIsFinalOnceItsScheduleHasPassedIt() {
        FakeTable table = refreshed(every(DAY).timeFormats(Map.of("dt", "yyyy-MM-dd")), BY_DAY);
        table.source.delete("2024-05-01 a");

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
    }

    @Test
    void aDayOfClosedWindowsIsFinalBeforeItIsSealed() {
        FakeTable table = withThreeDays(continuous().windowed(), BY_DAY);
        table.stream();
        table.source.delete("2024-05-01 a");

        assertThat(table.refresh(FIRST).kept()).containsOnlyKeys(FIRST);
        assertThat(table.seals().partitions()).isEmpty();
    }

    @Test
    void withoutTheDateKeyOnlyTheDaysThatADeleteChangesAreKept() {
        FakeTable table = refreshed(continuous(), UNPARTITIONED);
        table.source.delete("2024-05-02 a");
        table.source.update("2024-05-01 a", "2024-05-01 A");

        assertThat(table.refresh().kept()).containsOnlyKeys(SECOND);
        assertThat(table.rows()).contains("2024-05-01 A", "2024-05-02 a");
    }

    @Test
    void withoutTheDateKeyACompactionThatLeavesEveryRowKeepsNothing() {
        FakeTable table = refreshed(continuous(), UNPARTITIONED);
        table.source.insert("2024-05-01 late");
        table.source.compact();

        assertThat(table.refresh().kept()).isEmpty();
    }

    @Test
    void withoutTheDateKeyFewerRowsAfterACompactionKeepEveryDayThatWouldChange() {
        FakeTable table = refreshed(continuous(), UNPARTITIONED);
        table.source.delete("2024-05-02 a");
        table.source.update("2024-05-03 a", "2024-05-03 A");
        table.source.compact();

        assertThat(table.refresh().kept()).containsOnlyKeys(SECOND, "dt=2024-05-03");
    }

    @Test
    void withoutTheDateKeyAsManyRowsAfterACompactionKeepTheDaysBeforeTheFirstIntactOne() {
        FakeTable table = refreshed(continuous(), UNPARTITIONED);
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.update("2024-05-03 a", "2024-05-03 A");
        table.source.compact();

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
        assertThat(table.rows()).contains("2024-05-01 a", "2024-05-03 A");
    }

    @Test
    void aCompactionOfTheOldestDayCountsAsExpiryButNotOfALaterOne() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.update("2024-05-03 a", "2024-05-03 A");
        table.source.compact();

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
    }

    @Test
    void inASourceWithAKeyACompactedUpdateIsFollowedWhileAnOldRowIsLeft() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.source.addKey();
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.compact();

        assertThat(table.refresh().kept()).isEmpty();
    }

    @Test
    void aQueryThatLooksAtOtherDaysIsRefreshedWhereTheOldWritesStillGiveItsRows() {
        FakeTable table = withThreeDays(continuous(), BY_DAY);
        table.readsOnlyTheSameDay = false;
        table.refresh();
        table.source.dropPartition(FIRST);
        table.source.update("2024-05-02 a", "2024-05-02 A");

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST);
        assertThat(table.rows()).contains("2024-05-01 a", "2024-05-02 A");
    }

    @Test
    void aQueryThatLooksAtOtherDaysIsKeptWhereACompactionHidesTheOldWrites() {
        FakeTable table = withThreeDays(continuous(), BY_DAY);
        table.readsOnlyTheSameDay = false;
        table.refresh();
        table.source.dropPartition(FIRST);
        table.source.insert("2024-05-02 late");
        table.source.compact();

        assertThat(table.refresh().kept()).containsOnlyKeys(FIRST, SECOND);
    }

    @Test
    void withoutABaselineAPartitionIsKeptUnlessTheWritesOfItsSealStillGiveItsRows() {
        FakeTable table = refreshed(continuous(), BY_DAY);
        table.progress().delete();
        table.source.dropPartition(FIRST);
        table.source.insert("2024-05-01 b");
        table.source.update("2024-05-02 a", "2024-05-02 A");

        assertThat(table.refresh().kept())
                .containsOnly(
                        entry(FIRST, "nothing records what db.s held for it, and a partition may have been dropped"));
    }

    @Test
    void afterRandomChangesEachFinalDayIsKeptIfItHasLostARowAndEqualsItsSourceIfNot() {
        for (int seed = 0; seed < 10; seed++) {
            Random random = new Random(seed);
            FakeTable table =
                    new FakeTable(continuous(), seed % 2 == 0 ? BY_DAY : UNPARTITIONED, directory.resolve("" + seed));
            List<String> live = new ArrayList<>();
            for (int row = 0; row < 30; row++) {
                live.add("2024-05-0%d row%d".formatted(1 + row % 6, row));
            }
            table.source.insert(live.toArray(String[]::new));
            table.refresh();
            List<String> before = table.rows();
            Set<String> lost = new HashSet<>();
            for (int change = 0; change < 8; change++) {
                String row = live.remove(random.nextInt(live.size()));
                switch (random.nextInt(3)) {
                    case 0 -> table.source.insert(row + " late");
                    case 1 -> table.source.update(row, row + " changed");
                    default -> {
                        table.source.delete(row);
                        lost.add(FakeTable.dayOf(row));
                    }
                }
            }
            List<String> expected = new ArrayList<>(table.source.rowsAsOf(table.source.position()));
            expected.removeIf(row -> lost.contains(FakeTable.dayOf(row)));
            before.stream().filter(row -> lost.contains(FakeTable.dayOf(row))).forEach(expected::add);

            assertThat(table.refresh().kept().keySet()).as("seed %d", seed).isEqualTo(lost);
            assertThat(table.rows()).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(expected);
        }
    }
}
