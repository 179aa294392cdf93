package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.Baselines;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Progress;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import dev.skep.ops.compare.Comparison;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.ops.sql.Scope;
import dev.skep.ops.sql.SqlText;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Recomputes partitions in batch, and commits the difference in one transaction.
 *
 * <p>A stream's partitions are sealed before the table is read, so the stream adds nothing that the difference
 * would repeat. A refresh that fails takes its seals back. After a crash they stay, and are due for another.
 */
public final class Refresh {
    /** Equal rows are ranked with the table's own first. So a surplus is at the one end, and a lack at the other. */
    private static final String DIFFERENCE = """
            SELECT %1$s, `skep$row`, `skep$sign` > 0 AS `skep$inserts` FROM (
              SELECT *, SUM(`skep$sign`) OVER same AS `skep$lack`, COUNT(*) OVER same AS `skep$all`,
                ROW_NUMBER() OVER (PARTITION BY `skep$text` ORDER BY `skep$sign`) AS `skep$rank`
              FROM (
                SELECT *, %2$s AS `skep$text` FROM (
                  SELECT %1$s, `skep$row`, -1 AS `skep$sign` FROM %3$s WHERE %4$s
                  UNION ALL
                  SELECT %5$s, CAST(NULL AS STRING), 1 FROM (%6$s) WHERE %7$s))
              WINDOW same AS (PARTITION BY `skep$text`)
            ) WHERE `skep$rank` <= -`skep$lack` OR `skep$rank` > `skep$all` - `skep$lack`
            """;

    /** What a refresh has done to one partition. A changed row is deleted and inserted. */
    public record Outcome(TableName table, String partition, long inserted, long deleted, boolean sealed) {}

    /**
     * Where the user accepts that the sources have lost rows.
     *
     * @param named the partitions that were asked for by name
     * @param vouched for a source that the same command has refreshed, the writes to its named partitions
     */
    public record Consent(Scope named, Map<TableName, VouchedWrites> vouched) {
        public static final Consent NONE = new Consent(new Scope(List.of()), Map.of());
    }

    /**
     * What a refresh has done.
     *
     * @param kept the partitions that were left as they are because their sources have lost rows, each with the cause
     * @param named its writes to the partitions that were asked for by name
     */
    public record Result(List<Outcome> outcomes, Map<String, String> kept, VouchedWrites named) {}

    private final MaterializedTable table;
    private final MaterializedDefinition definition;
    private final BatchSql sql;
    private final List<Field> columns;
    private final List<Field> computed;
    private final StoredRows stored;

    public Refresh(MaterializedTable table, BatchSql sql) {
        table.definition().requireRecomputable();
        this.table = table;
        this.definition = table.definition();
        this.sql = sql;
        this.columns = sql.describe(table.rowsQuery());
        this.computed = sql.describe(definition.query());
        this.stored = new StoredRows(table, sql, columns, computed);
    }

    public Result run(Scope scope, Consent consent) {
        return definition.continuous()
                ? runBesideStream(scope, consent)
                : runAlone(scope, consent, scope.isAll(), Instant.now());
    }

    /** Does what the schedule of a table in full mode has left undone by this time. */
    public Result runScheduled(Instant now) {
        return runAlone(new Schedule(table).scopeAt(now), Consent.NONE, true, now);
    }

    private Result runAlone(Scope scope, Consent consent, boolean isRound, Instant begun) {
        rehearse(scope, false);
        Map<String, IdSnapshot> positions = table.sourcePositions();
        Schedule schedule = new Schedule(table);
        Retention retention = new Retention(table, sql, computed, stored, consent, positions);
        Predicate<String> isFinal = name -> !definition.timeFormats().isEmpty() && !schedule.willReach(name);
        Map<String, String> kept = retention.toKeep(existingIn(scope), new Seals(definition.id(), Map.of()), isFinal);
        long lastWrite = table.lastWriteId();
        List<Outcome> outcomes = commitDifference(
                kept.isEmpty() ? scope : Scope.of(table.table(), without(partitionsIn(scope), kept)),
                List.of(),
                positions);
        note(retention.measure(without(existingIn(scope), kept)));
        VouchedWrites named = vouch(outcomes, lastWrite, retention, isFinal);
        if (isRound) {
            noteRound(begun, positions);
        }
        return new Result(outcomes, kept, named);
    }

    private Result runBesideStream(Scope scope, Consent consent) {
        List<String> names = scope.names(table.table()).orElseGet(() -> partitionsIn(scope));
        if (names.isEmpty()) {
            return new Result(List.of(), Map.of(), VouchedWrites.NONE);
        }
        Seals before = table.seals();
        rehearse(Scope.of(table.table(), names), !before.partitions().keySet().containsAll(names));
        TableLedger ledger = table.ledger();
        AtomicReference<Seals> replaced = new AtomicReference<>(before);
        Seals atBeginning = ledger.changeSeals(definition.id(), seals -> {
            replaced.set(seals);
            return seals.begun(names);
        });
        Seals earlier = Objects.requireNonNull(replaced.get());
        long lastWrite = table.lastWriteId();
        try {
            // Taken after the seals, so that they include all that the stream has written or held back until then.
            Map<String, IdSnapshot> positions = table.sourcePositions();
            Retention retention = new Retention(table, sql, computed, stored, consent, positions);
            // A day whose windows have closed is final, though nobody has sealed it.
            boolean closed = definition.sources().windowed() && !scope.isAll();
            Predicate<String> isFinal = name -> closed || earlier.partitions().containsKey(name);
            Map<String, String> kept = retention.toKeep(names, earlier, isFinal);
            List<String> taken = without(names, kept);
            Baselines baselines = retention.measure(taken);
            List<Outcome> outcomes =
                    taken.isEmpty() ? List.of() : commitDifference(Scope.of(table.table(), taken), taken, positions);
            note(baselines);
            VouchedWrites named = vouch(outcomes, lastWrite, retention, isFinal);
            Map<String, Long> read = new TreeMap<>();
            positions.forEach((source, writeIds) -> read.put(source, writeIds.firstUndecided() - 1));
            ledger.changeSeals(
                    definition.id(),
                    seals -> seals.finished(taken, atBeginning, read).abandoned(kept.keySet(), earlier, atBeginning));
            return new Result(outcomes, kept, named);
        } catch (RuntimeException e) {
            try {
                if (!mayStillCommit(e) && !wasWrittenSince(lastWrite, names)) {
                    ledger.changeSeals(definition.id(), seals -> seals.abandoned(names, earlier, atBeginning));
                }
            } catch (RuntimeException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    /**
     * What has left a final partition that nobody named was no loss, and that is noted for the tables above.
     *
     * @return the writes to named partitions, which only the same command carries upwards
     */
    private VouchedWrites vouch(List<Outcome> outcomes, long before, Retention retention, Predicate<String> isFinal) {
        List<String> changed = outcomes.stream()
                .filter(outcome -> outcome.deleted() > 0)
                .map(Outcome::partition)
                .toList();
        if (changed.isEmpty() || !table.table().isPartitioned()) {
            return VouchedWrites.NONE;
        }
        VouchedWrites.Span span = new VouchedWrites.Span(before, table.lastWriteId());
        List<String> checked = changed.stream()
                .filter(name -> isFinal.test(name) && !retention.isNamed(name))
                .toList();
        try {
            table.progress().noteVouched(VouchedWrites.of(checked, span));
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
        return writesSince(writeId, names::contains).values().stream()
                .anyMatch(rows -> rows.inserted() + rows.deleted() > 0);
    }

    private Map<String, RecentWrites.Rows> writesSince(long writeId, Predicate<String> partitions) {
        Map<String, RecentWrites.Rows> found = new TreeMap<>();
        try (RecentWrites writes = new RecentWrites(table.metastore().settings(), table.table())) {
            writes.partitions(partitions).forEach(part -> found.put(part.name(), writes.after(writeId, part)));
        }
        return found;
    }

    private static List<String> without(List<String> names, Map<String, String> kept) {
        return names.stream().filter(name -> !kept.containsKey(name)).toList();
    }

    private List<String> existingIn(Scope scope) {
        return table.partitions().stream()
                .filter(name -> scope.contains(table.table(), name))
                .toList();
    }

    /**
     * Refuses a query that repeats a key. A stream keeps the last row of a key; a batch cannot tell which that is.
     *
     * @param wholeRows whether to compute every value too, so that a query that fails does so before anything is sealed
     */
    private void rehearse(Scope scope, boolean wholeRows) {
        List<String> names = table.key();
        List<Field> key = computed.stream()
                .filter(column -> names.contains(column.name()))
                .toList();
        if (key.isEmpty() && !wholeRows) {
            return;
        }
        // No length is negative. Asking keeps the planner from leaving the values out.
        String query = """
                SELECT k FROM (SELECT %s AS k, CHAR_LENGTH(%s) AS n FROM (%s) WHERE %s)
                GROUP BY k HAVING %s MIN(n) < 0 LIMIT 1""".formatted(
                        SqlText.rowText(key),
                        SqlText.rowText(wholeRows ? computed : key),
                        definition.query(),
                        scope.toSql(computed),
                        key.isEmpty() ? "" : "COUNT(*) > 1 OR");
        sql.query(query, JobRole.NONE).stream().findFirst().ifPresent(row -> {
            throw new SkepException(
                    ErrorCode.NOT_RECOMPUTABLE,
                    "%s cannot be recomputed: its query gives several rows for the key %s"
                            .formatted(table.name(), row.get(0)),
                    "Nothing was changed. Correct the source, or have the query choose one row, as ROW_NUMBER() can.");
        });
    }

    private void note(Baselines baselines) {
        try {
            table.progress().noteBaselines(baselines);
        } catch (IOException e) {
            throw Storage.failed("note the refresh of " + table.name(), e);
        }
    }

    private void noteRound(Instant time, Map<String, IdSnapshot> positions) {
        try {
            table.progress().publish(new Progress("", CommitPosition.START, positions, time.toEpochMilli()));
        } catch (IOException e) {
            throw Storage.failed("note the refresh of " + table.name(), e);
        }
    }

    /** Those that the table has, and those that it should. */
    private List<String> partitionsIn(Scope scope) {
        List<Field> keys = computed.subList(table.table().columns().size(), computed.size());
        String query = "SELECT %s FROM (SELECT DISTINCT %s FROM (%s) WHERE %s)"
                .formatted(SqlText.rowText(keys), SqlText.list(keys), definition.query(), scope.toSql(computed));
        return Stream.concat(
                        Stream.concat(table.partitions().stream(), table.seals().partitions().keySet().stream())
                                .filter(name -> scope.contains(table.table(), name)),
                        sql.query(query, JobRole.NONE).stream()
                                .map(row -> table.partitionOf(Comparison.cells(row.get(0)))))
                .distinct()
                .sorted()
                .toList();
    }

    /** The sources are read as of the positions, so a DELETE that comes during the refresh does not reach it. */
    private List<Outcome> commitDifference(Scope scope, List<String> sealed, Map<String, IdSnapshot> positions) {
        long before = table.lastWriteId();
        sql.edit(
                table.name(),
                DIFFERENCE.formatted(
                        SqlText.list(columns),
                        SqlText.rowText(columns),
                        sql.withIds(table.name()),
                        scope.toSql(columns),
                        columns.stream().map(stored::asStored).collect(Collectors.joining(", ")),
                        definition.query(),
                        scope.toSql(computed)),
                new JobRole(null, true, positions));
        Map<String, Outcome> outcomes = new TreeMap<>();
        sealed.forEach(name -> outcomes.put(name, new Outcome(table.name(), name, 0, 0, true)));
        writesSince(before, name -> scope.contains(table.table(), name))
                .forEach((name, rows) -> outcomes.put(
                        name, new Outcome(table.name(), name, rows.inserted(), rows.deleted(), !sealed.isEmpty())));
        return List.copyOf(outcomes.values());
    }
}
