package dev.skep.ops.materialized;

import static dev.skep.ops.TestTables.partitionedBy;
import static dev.skep.ops.materialized.Definitions.continuous;
import static dev.skep.ops.materialized.Definitions.every;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Progress;
import dev.skep.core.table.HiveTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SyncStatusTest {
    private static final HiveTable TABLE = partitionedBy("t");
    private static final CommitPosition COMMIT = new CommitPosition(7, "token");
    private static final Instant REPORTED = Instant.ofEpochSecond(1000);
    private static final Map<String, IdSnapshot> READ =
            Map.of("db.a", new IdSnapshot(5, List.of(4L), List.of()), "db.b", IdSnapshot.upTo(2));

    private static TableLedger.Reading ledgerAt(CommitPosition commit) {
        return new TableLedger.Reading(IdSnapshot.upTo(9), Map.of("sink", commit), new Seals("id", Map.of()));
    }

    private static SyncStatus withLedgerAt(CommitPosition commit) {
        return SyncStatus.of(
                Optional.of(new Progress("sink", COMMIT, READ, REPORTED.toEpochMilli())), ledgerAt(commit));
    }

    @Test
    void theLagCountsEachCommitOfEachSourceButNoAbortedOrOpenWrite() {
        Map<String, IdSnapshot> now =
                Map.of("db.a", new IdSnapshot(8, List.of(7L), List.of(6L)), "db.b", IdSnapshot.upTo(3));

        assertThat(withLedgerAt(COMMIT).lag(READ)).hasValue(0);
        assertThat(withLedgerAt(COMMIT).lag(now)).hasValue(3);
    }

    @Test
    void theLagIsUnknownOnceTheLedgerHasAnotherCommit() {
        SyncStatus movedOn = withLedgerAt(new CommitPosition(8, "next"));

        assertThat(movedOn.lag(READ)).isEmpty();
        assertThat(movedOn.reported()).contains(REPORTED);
    }

    @Test
    void aTableIsStalledAfterThreeIntervalsAndFifteenSeconds() {
        MaterializedDefinition stream = continuous().build();
        SyncStatus status = withLedgerAt(COMMIT);

        assertThat(status.isStalled(TABLE, stream, REPORTED.plusSeconds(45))).isFalse();
        assertThat(status.isStalled(TABLE, stream, REPORTED.plusSeconds(46))).isTrue();
        assertThat(status.isStalled(TABLE, stream.withSuspended(true), REPORTED.plusSeconds(46)))
                .isFalse();
    }

    @Test
    void aTableThatHasNeverReportedCountsFromItsCreation() {
        MaterializedDefinition scheduled = every(Duration.ofMinutes(1)).build();
        SyncStatus status = SyncStatus.of(Optional.empty(), ledgerAt(COMMIT));
        Instant created = Instant.ofEpochSecond(TABLE.createTime());

        assertThat(status.isStalled(TABLE, scheduled, created.plusSeconds(195))).isFalse();
        assertThat(status.isStalled(TABLE, scheduled, created.plusSeconds(196))).isTrue();
        assertThat(status.isSilent(TABLE, scheduled, created.plusSeconds(196))).isFalse();
    }
}
