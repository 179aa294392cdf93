package dev.skep.ops.materialized;

import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Progress;
import dev.skep.core.table.HiveTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;

/**
 * How far a materialized table had followed its sources at one moment.
 *
 * @param reached the sources' write ids that the table matched; empty if they are not known
 * @param reported when the table's stream or schedule last reported its progress
 */
public record SyncStatus(
        TableLedger.Reading ledger, Optional<Map<String, IdSnapshot>> reached, Optional<Instant> reported) {
    private static final Duration LEAST_SILENCE = Duration.ofSeconds(15);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(300);

    public static SyncStatus of(MaterializedTable table) {
        Optional<Progress> progress = table.progress().latest();
        return of(progress, table.ledger().read(table.definition().id()));
    }

    /** The progress counts only while the ledger names the same commit: a later one has moved the table on. */
    static SyncStatus of(Optional<Progress> progress, TableLedger.Reading ledger) {
        return new SyncStatus(
                ledger,
                progress.filter(last -> last.commit()
                                .equals(ledger.lastCommits().getOrDefault(last.sinkId(), CommitPosition.START)))
                        .map(Progress::sources),
                progress.map(last -> Instant.ofEpochMilli(last.epochMillis())));
    }

    /** Gives a stream that shows signs of life some time to commit what its sources hold now. */
    public static SyncStatus onceCaughtUp(MaterializedTable table, Runnable checkForStop) {
        MaterializedDefinition definition = table.definition();
        SyncStatus status = of(table);
        if (!definition.continuous() || definition.suspended()) {
            return status;
        }
        Map<String, IdSnapshot> goal = table.sourcePositions();
        Instant begun = Instant.now();
        Duration silence = silenceOf(definition);
        Instant deadline = begun.plus(Collections.min(List.of(silence, LONGEST_WAIT)));

        boolean hasPositions = definition.sources().others().isEmpty()
                && definition.canBeRecomputed()
                && table.sources().stream().allMatch(source -> source.kind() == HiveTable.Kind.FULL_ACID);
        while (status.lag(goal).orElse(hasPositions ? 1 : 0) > 0
                && Instant.now().isBefore(deadline)
                && !status.isSilent(table.table(), definition, Instant.now())) {
            checkForStop.run();
            LockSupport.parkNanos(POLL.toNanos());
            status = of(table);
        }
        return status;
    }

    /** How many of these commits the table has yet to follow. */
    public OptionalLong lag(Map<String, IdSnapshot> positions) {
        return reached.map(own -> OptionalLong.of(own.entrySet().stream()
                        .mapToLong(source -> positions
                                .getOrDefault(source.getKey(), source.getValue())
                                .committedSince(source.getValue())
                                .size())
                        .sum()))
                .orElse(OptionalLong.empty());
    }

    /** Whether the table is continuous and {@linkplain #isStalled stalled}. */
    boolean isSilent(HiveTable table, MaterializedDefinition definition, Instant now) {
        return definition.continuous() && isStalled(table, definition, now);
    }

    /** Whether the table's stream or schedule should run, and has reported nothing for three intervals and 15 s. */
    public boolean isStalled(MaterializedTable table) {
        return isStalled(table.table(), table.definition(), Instant.now());
    }

    boolean isStalled(HiveTable table, MaterializedDefinition definition, Instant now) {
        Instant last = reported.orElse(Instant.ofEpochSecond(table.createTime()));
        return !definition.suspended() && now.isAfter(last.plus(silenceOf(definition)));
    }

    private static Duration silenceOf(MaterializedDefinition definition) {
        return LEAST_SILENCE.plus(definition.freshness().multipliedBy(3));
    }
}
