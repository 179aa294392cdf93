package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.ops.compare.Comparison;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.ComparisonResult;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.PartitionScope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Compares a materialized table with its definition, partition by partition. Lag is no difference: what a stream
 * writes is compared with the sources as they were at the positions that it has reached. A sealed partition claims
 * to be final, and is compared with the sources as they are.
 */
public final class Reconciliation {
    /** The job that compares the table with its query. */
    interface Comparer {
        /** The findings by partition, with the table and its sources read as of these write ids. */
        Map<String, ComparisonResult> compare(PartitionScope scope, Map<String, IdSnapshot> asOf);
    }

    private final TableStore store;
    private final HiveTable table;
    private final MaterializedDefinition definition;
    private final Comparer comparer;
    private final SyncStatus status;
    private final Set<String> sealed;

    public Reconciliation(MaterializedTable table, BatchSql sql, ComparisonOptions rules, SyncStatus status) {
        this(new HiveTableStore(table), comparerOf(table, sql, rules), status);
    }

    Reconciliation(TableStore store, Comparer comparer, SyncStatus status) {
        this.store = store;
        this.table = store.table();
        this.definition = store.definition();
        this.comparer = comparer;
        this.status = status;
        this.sealed = status.ledger().seals().partitions().keySet();
    }

    private static Comparer comparerOf(MaterializedTable table, BatchSql sql, ComparisonOptions rules) {
        table.definition().requireRecomputable();
        Comparison comparison = new Comparison(
                Comparison.Side.of(sql, table.name().qualified(), table.rowsQuery()),
                Comparison.Side.of(sql, "its definition", table.definition().query()),
                table.table().partitionKeys().stream().map(Column::name).toList(),
                new ComparisonOptions(
                        rules.key().isEmpty() ? table.key() : rules.key(),
                        rules.ignored(),
                        rules.tolerance(),
                        rules.samples()),
                true);
        return (scope, asOf) -> {
            Map<String, ComparisonResult> findings = new TreeMap<>();
            comparison
                    .run(sql, scope, new JobRole(null, false, asOf))
                    .forEach((values, found) -> findings.put(table.partitionOf(values), found));
            return findings;
        };
    }

    public List<Verdict> run(PartitionScope scope) {
        Map<String, IdSnapshot> now = store.sourcePositions();
        long lag = status.lag(now).orElse(-1);
        List<Verdict> verdicts = new ArrayList<>();
        if (lag > 0 && status.isSilent(table, definition, Instant.now())) {
            verdicts.add(
                    Verdict.of(table.name(), Verdict.State.FAILED, "its stream does not run; commits behind: " + lag));
        }
        boolean asOfStream = lag > 0 && definition.continuous() && sourcesCanBeReadAsReached();
        Map<String, IdSnapshot> positions = new TreeMap<>(now);
        if (asOfStream) {
            positions.putAll(status.reached().orElseThrow());
        }
        Map<String, ComparisonResult> findings = compare(scope, positions);
        List<String> finals =
                sealed.stream().filter(name -> scope.contains(table, name)).toList();
        if (asOfStream && !finals.isEmpty()) {
            findings.keySet().removeAll(sealed);
            findings.putAll(compare(PartitionScope.of(table, finals), now));
        }
        finals.forEach(name -> findings.putIfAbsent(name, ComparisonResult.NONE));
        if (findings.isEmpty()) {
            verdicts.add(
                    asOfStream
                            ? Verdict.of(table.name(), Verdict.State.LIVE, "no rows yet; commits behind: " + lag)
                            : scope.isAll()
                                    ? Verdict.of(table.name(), Verdict.State.EQUAL, "no rows")
                                    : Verdict.of(
                                            table.name(), Verdict.State.FAILED, "neither side has such a partition"));
        }
        Function<String, Optional<String>> whyLive =
                definition.continuous() ? behindStream(lag == 0 || asOfStream) : behindSchedule(lag == 0);
        Map<String, Long> late = store.lateArrivals(status.ledger().seals());
        findings.forEach((name, found) -> {
            boolean isSealed = sealed.contains(name);
            Optional<String> live = found.agree() || isSealed ? Optional.empty() : whyLive.apply(name);
            verdicts.add(new Verdict(
                    table.name(),
                    name,
                    found.agree()
                            ? Verdict.State.EQUAL
                            : live.isPresent() ? Verdict.State.LIVE : Verdict.State.DIFFERENT,
                    found,
                    late.getOrDefault(name, 0L),
                    live.orElse(
                            isSealed
                                    ? "sealed"
                                    : asOfStream ? "as far as the stream has read; commits behind: " + lag : "")));
        });
        return verdicts;
    }

    private boolean sourcesCanBeReadAsReached() {
        Map<String, IdSnapshot> reached = status.reached().orElseThrow();
        return store.sources().stream().allMatch(source -> {
            IdSnapshot earlier = reached.get(source.table().name().qualified());
            return earlier == null || source.canBeReadAsOf(earlier);
        });
    }

    private Map<String, ComparisonResult> compare(PartitionScope scope, Map<String, IdSnapshot> sources) {
        Map<String, IdSnapshot> asOf = new TreeMap<>(sources);
        asOf.put(table.name().qualified(), status.ledger().writeIds());
        return new TreeMap<>(comparer.compare(scope, asOf));
    }

    private Function<String, Optional<String>> behindStream(boolean positionsKnown) {
        if (!positionsKnown) {
            return name -> Optional.of(
                    status.reported().isEmpty()
                            ? "its stream has not committed yet"
                            : "the sources cannot be read as its stream last saw them");
        }
        Predicate<String> open = definition.sources().windowed() ? openWindows() : name -> false;
        return name -> Optional.of("it may have open windows").filter(reason -> open.test(name));
    }

    /** Windows close in the order of time, so the open ones are in the newest day that has any rows, or later. */
    private Predicate<String> openWindows() {
        if (!table.isPartitioned()) {
            return name -> true;
        }
        Column key = table.partitionKeys().get(0);
        List<String> days = store.partitions().stream()
                .map(name -> PartitionNames.valuesOf(name).get(0))
                .filter(value -> !value.equals(PartitionNames.DEFAULT_VALUE))
                .toList();
        if (days.isEmpty() || !days.stream().allMatch(DateKeys.DATE)) {
            return name -> true;
        }
        String newest = Collections.max(days, (one, other) -> PartitionScope.order(key, one, other));
        return name -> PartitionScope.order(key, PartitionNames.valuesOf(name).get(0), newest) >= 0;
    }

    private Function<String, Optional<String>> behindSchedule(boolean level) {
        boolean unchanged = level
                && definition.sources().others().isEmpty()
                && store.sources().stream().allMatch(source -> source.table().isTransactional());
        Schedule schedule = store.schedule();
        return name -> Optional.of("its next refresh is still to come")
                .filter(reason -> !unchanged && schedule.willReach(name));
    }
}
