package dev.skep.sql.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.materialized.LateArrivals;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.Reconciliation;
import dev.skep.ops.materialized.Refresh;
import dev.skep.ops.materialized.SyncStatus;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.ops.survey.Humanize;
import dev.skep.sql.session.Session;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Refreshes that a user has asked for. Each first lets the table's stream catch up, which would otherwise count as late. */
public final class Refreshes {
    private static final int MOST_NAMED = 10;

    private final Session session;
    private final Caller caller;
    private final Map<TableName, VouchedWrites> vouched = new HashMap<>();
    private final List<String> kept = new ArrayList<>();

    public Refreshes(Session session) {
        this.session = session;
        this.caller = session.caller();
    }

    public SyncStatus caughtUp(MaterializedTable table) {
        return SyncStatus.onceCaughtUp(table, () -> {
            if (caller.interruption().isRequested()) {
                throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
            }
        });
    }

    /** Of the partitions that the user has named, or of all. */
    public List<Refresh.Outcome> refresh(MaterializedTable table, PartitionScope scope) {
        return refresh(table, scope, scope);
    }

    /**
     * Refreshes the partitions of a scope.
     *
     * @param named those among them that the user has named, which alone may lose what their sources have lost
     */
    public List<Refresh.Outcome> refresh(MaterializedTable table, PartitionScope scope, PartitionScope named) {
        table.definition().requireRecomputable();
        if (table.definition().continuous() && scope.isAll()) {
            caller.warn(
                    table.table().isPartitioned()
                            ? "this seals every partition of " + table.name() + ", also one that is still filling."
                            : table.name()
                                    + " has no partitions, so it is sealed whole. From now on, batch refreshes keep it current.");
        }
        var unused = caughtUp(table);
        // The keeper refreshes such tables too.
        boolean takesTurns = !table.definition().continuous() || !table.table().isPartitioned();
        try (MaterializedTableRun turn = takesTurns ? session.runOf(table.name()) : null;
                SessionBatchSql sql = SessionBatchSql.of(session, table)) {
            Refresh.Result result = new Refresh(table, sql).run(scope, new Refresh.Consent(named, vouched));
            kept.addAll(describeKept(table, result));
            vouched.merge(table.name(), result.named(), VouchedWrites::and);
            return result.outcomes();
        }
    }

    static List<String> describeKept(MaterializedTable table, Refresh.Result result) {
        return result.kept().entrySet().stream()
                .map(partition -> "%s %s was not refreshed: %s."
                        .formatted(table.name(), partition.getKey(), partition.getValue()))
                .toList();
    }

    /** A sentence for each partition that was left as it is, since its sources have lost rows. */
    public List<String> kept() {
        return List.copyOf(kept);
    }

    public void requireNoneKept() {
        if (!kept.isEmpty()) {
            List<String> lines = new ArrayList<>(kept.subList(0, Math.min(kept.size(), MOST_NAMED)));
            lines.add("To recompute one from the rows that are left, name it: skep refresh TABLE --partition SPEC.");
            lines.add(
                    "If those rows have only expired, give skep refresh --skip-expired. All other partitions were refreshed.");
            throw new SkepException(
                    ErrorCode.NOT_RECOMPUTABLE,
                    "a refresh would erase rows of " + Humanize.count(kept.size(), "partition")
                            + ", whose sources no longer hold them",
                    lines.toArray(String[]::new));
        }
    }

    /** The partitions that have had arrivals since they were sealed. */
    private PartitionScope due(MaterializedTable table) {
        return PartitionScope.of(
                table.table(),
                LateArrivals.of(table, caughtUp(table).ledger().seals()).keySet());
    }

    /** Those, and all that differ after their windows have closed. No count tells where a dropped row belongs. */
    public PartitionScope late(MaterializedTable table) {
        PartitionScope due = due(table);
        if (!table.definition().continuous() || !table.definition().sources().windowed()) {
            return due;
        }
        try (SessionBatchSql sql = SessionBatchSql.of(session, table)) {
            ComparisonOptions exactly = new ComparisonOptions(List.of(), List.of(), BigDecimal.ZERO, 0);
            return due.or(PartitionScope.of(
                    table.table(),
                    new Reconciliation(table, sql, exactly, caughtUp(table))
                            .run(PartitionScope.ALL).stream()
                                    .filter(verdict -> verdict.state() == Verdict.State.DIFFERENT)
                                    .map(Verdict::partition)
                                    .toList()));
        }
    }

    /** In a table above one whose named partitions have just been refreshed. */
    public List<Refresh.Outcome> follow(MaterializedTable above, PartitionScope below) {
        return follow(above, below, below, false);
    }

    /** In a table above one that has just been refreshed: the like partitions, and those that are due or late. */
    public List<Refresh.Outcome> follow(
            MaterializedTable above, PartitionScope below, PartitionScope named, boolean late) {
        if (!above.definition().canBeRecomputed()) {
            caller.warn(above.name() + " cannot be recomputed, and is left to its stream.");
            return List.of();
        }
        PartitionScope like = below.isAll() && above.table().isPartitioned() ? below : below.carriedTo(above.table());
        // Without a seal to say so, any partition may have been built on the old rows.
        PartitionScope scope =
                above.definition().continuous() ? like.or(late ? late(above) : due(above)) : PartitionScope.ALL;
        if (scope.boxes().isEmpty()) {
            caller.progress(above.name() + " has no such partitions, and is left to its stream.");
            return List.of();
        }
        return refresh(above, scope, named.carriedTo(above.table()));
    }

    public static void report(List<Refresh.Outcome> outcomes, Caller caller) {
        outcomes.stream()
                .filter(outcome -> outcome.inserted() + outcome.deleted() > 0)
                .forEach(outcome -> caller.progress(String.format(
                        Locale.ROOT,
                        "%s: inserted %,d, deleted %,d",
                        (outcome.table() + " " + outcome.partition()).strip(),
                        outcome.inserted(),
                        outcome.deleted())));
    }
}
