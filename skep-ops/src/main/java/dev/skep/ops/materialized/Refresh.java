package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.Baselines;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Progress;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.PartitionScope;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Recomputes partitions in batch, and commits the difference in one transaction.
 *
 * <p>A stream's partitions are sealed before the table is read, so the stream adds nothing that the difference
 * would repeat. A refresh that fails takes its seals back. After a crash the seals stay, and
 * their partitions are due for another refresh.
 */
public final class Refresh {
    /** What a refresh has done to one partition. A changed row is deleted and inserted. */
    public record Outcome(TableName table, String partition, long inserted, long deleted, boolean sealed) {}

    /**
     * Where the user accepts that the sources have lost rows.
     *
     * @param named the partitions that were asked for by name
     * @param vouched for a source that the same command has refreshed, the writes to its named partitions
     */
    public record Consent(PartitionScope named, Map<TableName, VouchedWrites> vouched) {
        public static final Consent NONE = new Consent(new PartitionScope(List.of()), Map.of());
    }

    /**
     * What a refresh has done.
     *
     * @param kept the partitions that were left as they are because their sources have lost rows, each with the cause
     * @param named its writes to the partitions that were asked for by name
     */
    public record Result(List<Outcome> outcomes, Map<String, String> kept, VouchedWrites named) {}

    private final TableStore store;
    private final HiveTable table;
    private final MaterializedDefinition definition;
    private final RefreshJobs jobs;

    public Refresh(MaterializedTable table, BatchSql sql) {
        this(new HiveTableStore(table), new SqlRefreshJobs(table, sql));
    }

    Refresh(TableStore store, RefreshJobs jobs) {
        this.store = store;
        this.table = store.table();
        this.definition = store.definition();
        this.jobs = jobs;
    }

    public Result run(PartitionScope scope, Consent consent) {
        return definition.continuous()
                ? runBesideStream(scope, consent)
                : runAlone(scope, consent, scope.isAll(), Instant.now());
    }

    /** Does what the schedule of a table in full mode has left undone by this time. */
    public Result runScheduled(Instant now) {
        return runAlone(store.schedule().scopeAt(now), Consent.NONE, true, now);
    }

    private Result runAlone(PartitionScope scope, Consent consent, boolean isRound, Instant begun) {
        jobs.validate(scope, false);
        Map<String, IdSnapshot> positions = store.sourcePositions();
        Schedule schedule = store.schedule();
        Retention retention = new Retention(store, jobs, consent, positions);
        Predicate<String> isFinal = name -> !definition.timeFormats().isEmpty() && !schedule.willReach(name);
        Map<String, String> kept = retention.toKeep(existingIn(scope), new Seals(definition.id(), Map.of()), isFinal);
        long lastWrite = store.lastWriteId();
        List<Outcome> outcomes = commitDifference(
                kept.isEmpty() ? scope : PartitionScope.of(table, without(partitionsIn(scope), kept)),
                List.of(),
                positions);
        note(retention.measure(without(existingIn(scope), kept)));
        VouchedWrites named = vouch(outcomes, lastWrite, retention, isFinal);
        if (isRound) {
            noteRound(begun, positions);
        }
        return new Result(outcomes, kept, named);
    }

    private Result runBesideStream(PartitionScope scope, Consent consent) {
        List<String> names = scope.names(table).orElseGet(() -> partitionsIn(scope));
        if (names.isEmpty()) {
            return new Result(List.of(), Map.of(), VouchedWrites.NONE);
        }
        Seals before = store.seals();
        jobs.validate(
                PartitionScope.of(table, names), !before.partitions().keySet().containsAll(names));
        AtomicReference<Seals> replaced = new AtomicReference<>(before);
        Seals atBeginning = store.changeSeals(seals -> {
            replaced.set(seals);
            return seals.begun(names);
        });
        Seals earlier = Objects.requireNonNull(replaced.get());
        long lastWrite = store.lastWriteId();
        try {
            // Taken after the seals, so that they include all that the stream has written or held back until then.
            Map<String, IdSnapshot> positions = store.sourcePositions();
            Retention retention = new Retention(store, jobs, consent, positions);
            // A day whose windows have closed is final, though nobody has sealed it.
            boolean closed = definition.sources().windowed() && !scope.isAll();
            Predicate<String> isFinal = name -> closed || earlier.partitions().containsKey(name);
            Map<String, String> kept = retention.toKeep(names, earlier, isFinal);
            List<String> taken = without(names, kept);
            Baselines baselines = retention.measure(taken);
            List<Outcome> outcomes =
                    taken.isEmpty() ? List.of() : commitDifference(PartitionScope.of(table, taken), taken, positions);
            note(baselines);
            VouchedWrites named = vouch(outcomes, lastWrite, retention, isFinal);
            Map<String, Long> read = new TreeMap<>();
            positions.forEach((source, writeIds) -> read.put(source, writeIds.firstUndecided() - 1));
            store.changeSeals(
                    seals -> seals.finished(taken, atBeginning, read).abandoned(kept.keySet(), earlier, atBeginning));
            return new Result(outcomes, kept, named);
        } catch (RuntimeException e) {
            try {
                if (!mayStillCommit(e) && !wasWrittenSince(lastWrite, names)) {
                    store.changeSeals(seals -> seals.abandoned(names, earlier, atBeginning));
                }
            } catch (RuntimeException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    /**
     * Records that this refresh's deletions from final partitions were no loss, so that downstream tables follow them.
     * A partition that the user has named may have lost rows, so its deletions are not recorded.
     *
     * @return the writes to named partitions, which only the same command passes downstream
     */
    private VouchedWrites vouch(List<Outcome> outcomes, long before, Retention retention, Predicate<String> isFinal) {
        List<String> changed = outcomes.stream()
                .filter(outcome -> outcome.deleted() > 0)
                .map(Outcome::partition)
                .toList();
        if (changed.isEmpty() || !table.isPartitioned()) {
            return VouchedWrites.NONE;
        }
        VouchedWrites.Span span = new VouchedWrites.Span(before, store.lastWriteId());
        List<String> checked = changed.stream()
                .filter(name -> isFinal.test(name) && !retention.isNamed(name))
                .toList();
        try {
            store.progress().noteVouched(VouchedWrites.of(checked, span));
        } catch (IOException e) {
            throw Storage.failed("note the refresh of " + table.name(), e);
        }
        return VouchedWrites.of(changed.stream().filter(retention::isNamed).toList(), span);
    }

    private static boolean mayStillCommit(RuntimeException failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause ->
                        cause instanceof SkepException expected && expected.code() == ErrorCode.FLINK_UNREACHABLE);
    }

    private boolean wasWrittenSince(long writeId, List<String> names) {
        return store.writesAfter(writeId, names::contains).values().stream()
                .anyMatch(rows -> rows.inserted() + rows.deleted() > 0);
    }

    private static List<String> without(List<String> names, Map<String, String> kept) {
        return names.stream().filter(name -> !kept.containsKey(name)).toList();
    }

    private List<String> existingIn(PartitionScope scope) {
        return store.partitions().stream()
                .filter(name -> scope.contains(table, name))
                .toList();
    }

    private void note(Baselines baselines) {
        try {
            store.progress().noteBaselines(baselines);
        } catch (IOException e) {
            throw Storage.failed("note the refresh of " + table.name(), e);
        }
    }

    private void noteRound(Instant time, Map<String, IdSnapshot> positions) {
        try {
            store.progress().publish(new Progress("", CommitPosition.START, positions, time.toEpochMilli()));
        } catch (IOException e) {
            throw Storage.failed("note the refresh of " + table.name(), e);
        }
    }

    /** The partitions in the scope that exist, are sealed, or get rows from the query. */
    private List<String> partitionsIn(PartitionScope scope) {
        return Stream.concat(
                        Stream.concat(store.partitions().stream(), store.seals().partitions().keySet().stream())
                                .filter(name -> scope.contains(table, name)),
                        jobs.partitionsIn(scope).stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The sources are read as of the positions, so a DELETE that comes during the refresh does not reach it. */
    private List<Outcome> commitDifference(
            PartitionScope scope, List<String> sealed, Map<String, IdSnapshot> positions) {
        long before = store.lastWriteId();
        jobs.commitDifference(positions, scope);
        Map<String, Outcome> outcomes = new TreeMap<>();
        sealed.forEach(name -> outcomes.put(name, new Outcome(table.name(), name, 0, 0, true)));
        store.writesAfter(before, name -> scope.contains(table, name))
                .forEach((name, rows) -> outcomes.put(
                        name, new Outcome(table.name(), name, rows.inserted(), rows.deleted(), !sealed.isEmpty())));
        return List.copyOf(outcomes.values());
    }
}
