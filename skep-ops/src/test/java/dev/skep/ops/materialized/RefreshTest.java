package dev.skep.ops.materialized;

import static dev.skep.ops.materialized.Definitions.continuous;
import static dev.skep.ops.materialized.Definitions.every;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.TableName;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The order of a refresh's steps, and what it leaves behind. {@link RetentionTest} has the partitions that it keeps. */
class RefreshTest {
    private static final TableName NAME = new TableName("db", "t");
    private static final String FIRST = "dt=2024-05-01";
    private static final String SECOND = "dt=2024-05-02";

    @TempDir
    Path directory;

    private final RuntimeException failure = new IllegalStateException("the job has failed");
    private FakeTable table;

    @BeforeEach
    void streamTwoDays() {
        table = new FakeTable(continuous(), directory);
        table.source.insert("2024-05-01 a", "2024-05-02 b");
        table.stream();
    }

    private void fail() {
        throw failure;
    }

    private Seals.Seal seal() {
        return table.seals().partitions().get(FIRST);
    }

    @Test
    void aRefreshCommitsTheDifferenceAndSealsOnlyItsPartitions() {
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.insert("2024-05-01 late", "2024-05-02 late");

        Refresh.Result result = table.refresh(FIRST);

        assertThat(result.outcomes()).containsExactly(new Refresh.Outcome(NAME, FIRST, 2, 1, true));
        assertThat(table.rows()).containsExactly("2024-05-01 A", "2024-05-01 late", "2024-05-02 b");
        assertThat(table.seals().partitions()).containsOnlyKeys(FIRST);
        assertThat(seal().unfinished()).isFalse();
        assertThat(seal().sources()).isEqualTo(Map.of("db.s", 3L));
    }

    @Test
    void aRangeSealsThePartitionsThatTheTableHasOrTheQueryGives() {
        table.source.insert("2024-05-04 c", "2024-05-09 d");

        table.refresh("dt=2024-05-02..2024-05-05");

        assertThat(table.seals().partitions()).containsOnlyKeys(SECOND, "dt=2024-05-04");
    }

    @Test
    void aDayWithoutRowsIsSealedIfItIsNamed() {
        assertThat(table.refresh("dt=2024-06-01..2024-06-02").outcomes()).isEmpty();
        assertThat(table.refresh("dt=2024-06-01").outcomes())
                .containsExactly(new Refresh.Outcome(NAME, "dt=2024-06-01", 0, 0, true));
    }

    @Test
    void theSourcesAreReadAsOfAMomentBetweenTheSealAndTheCheckForLosses() {
        table.afterSealing = () -> table.source.insert("2024-05-01 before the check");
        table.onCounting = () -> {
            table.onCounting = () -> {};
            table.source.delete("2024-05-01 a");
            table.holdBack(FIRST);
        };

        table.refresh(FIRST);

        assertThat(table.rows()).contains("2024-05-01 a", "2024-05-01 before the check");
        assertThat(seal().uncovered()).isEqualTo(1);
    }

    @Test
    void aRefreshCoversWhatTheStreamHadHeldBack() {
        table.refresh(FIRST);
        table.holdBack(FIRST);

        table.refresh(FIRST);

        assertThat(seal().uncovered()).isZero();
    }

    @Test
    void aQueryThatIsRefusedSealsNothing() {
        table.onValidation = this::fail;
        table.afterSealing = () -> table.holdBack(FIRST);

        assertThatThrownBy(() -> table.refresh(FIRST)).isSameAs(failure);

        assertThat(table.seals().partitions()).isEmpty();
    }

    @Test
    void aFailedRefreshTakesBackItsNewSealsAndRestoresTheOld() {
        table.refresh(FIRST);
        Seals before = table.seals();
        table.beforeCommit = this::fail;

        assertThatThrownBy(table::refresh).isSameAs(failure);

        assertThat(table.seals()).isEqualTo(before);
    }

    @Test
    void theSealStaysIfTheFailedJobHasCommitted() {
        table.source.insert("2024-05-01 late");
        table.afterCommit = this::fail;

        assertThatThrownBy(() -> table.refresh(FIRST)).isSameAs(failure);

        assertThat(seal().unfinished()).isTrue();
    }

    @Test
    void theSealStaysIfTheJobMayStillCommit() {
        table.beforeCommit = () -> {
            throw new IllegalStateException(new SkepException(ErrorCode.FLINK_UNREACHABLE, "no answer"));
        };

        assertThatThrownBy(() -> table.refresh(FIRST)).isInstanceOf(IllegalStateException.class);

        assertThat(seal().unfinished()).isTrue();
    }

    @Test
    void onlyDeletionsFromAFinalPartitionAreVouchedForOnRecord() {
        table.refresh(FIRST);
        table.source.update("2024-05-01 a", "2024-05-01 A");
        table.source.update("2024-05-02 b", "2024-05-02 B");

        Refresh.Result result = table.refresh();

        VouchedWrites vouched = table.progress().vouched();
        assertThat(vouched.partitions()).containsOnlyKeys(FIRST);
        assertThat(vouched.covers(FIRST, table.lastWriteId())).isTrue();
        assertThat(vouched.covers(FIRST, table.lastWriteId() - 1)).isFalse();
        assertThat(result.named().partitions()).isEmpty();
    }

    @Test
    void deletionsFromANamedPartitionAreVouchedForOnlyToTheSameCommand() {
        table.refresh(FIRST);
        table.source.delete("2024-05-01 a");

        Refresh.Result result = table.refreshByName(FIRST);

        assertThat(result.named().covers(FIRST, table.lastWriteId())).isTrue();
        assertThat(table.progress().vouched().partitions()).isEmpty();
    }

    @Test
    void aScheduledRoundTakesTheDaysThatHaveEndedAndSealsNothing() {
        FakeTable daily = new FakeTable(every(Duration.ofDays(1)).timeFormats(Map.of("dt", "yyyy-MM-dd")), directory);
        new Refresh(daily, daily).runScheduled(Instant.parse("2024-05-02T00:05:00Z"));
        daily.source.insert("2024-05-01 a", "2024-05-02 b", "2024-05-03 c");
        Instant now = Instant.parse("2024-05-03T00:05:00Z");

        Refresh.Result result = new Refresh(daily, daily).runScheduled(now);

        assertThat(result.outcomes()).containsExactly(new Refresh.Outcome(NAME, SECOND, 1, 0, false));
        assertThat(daily.seals().partitions()).isEmpty();
        assertThat(daily.schedule().isDueAt(now)).isFalse();
    }

    @Test
    void aRefreshByHandCountsAsARoundOnlyIfItTakesTheWholeTableAndSucceeds() {
        FakeTable daily = new FakeTable(every(Duration.ofDays(1)), directory);
        daily.refresh(FIRST);
        daily.beforeCommit = this::fail;
        assertThatThrownBy(daily::refresh).isSameAs(failure);
        assertThat(daily.progress().latest()).isEmpty();

        daily.beforeCommit = () -> {};
        daily.refresh();

        assertThat(daily.progress().latest().orElseThrow().sources()).isEqualTo(daily.sourcePositions());
    }
}
