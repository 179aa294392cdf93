package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.ops.compare.Comparison;
import dev.skep.ops.compare.Findings;
import dev.skep.ops.compare.Rules;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Scope;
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
    private final MaterializedTable table;
    private final MaterializedDefinition definition;
    private final BatchSql sql;
    private final Standing standing;
    private final Set<String> sealed;
    private final Comparison comparison;

    public Reconciliation(MaterializedTable table, BatchSql sql, Rules rules, Standing standing) {
        table.definition().requireRecomputable();
        this.table = table;
        this.definition = table.definition();
        this.sql = sql;
        this.standing = standing;
        this.sealed = standing.ledger().seals().partitions().keySet();
        this.comparison = new Comparison(
                Comparison.Side.of(sql, table.name().toString(), table.rowsQuery()),
                Comparison.Side.of(sql, "its definition", definition.query()),
                table.table().partitionKeys().stream().map(Column::name).toList(),
                new Rules(
                        rules.key().isEmpty() ? table.key() : rules.key(),
                        rules.ignored(),
                        rules.tolerance(),
                        rules.samples()),
                true);
    }

    public List<Verdict> run(Scope scope) {
        Map<String, IdSnapshot> now = table.sourcePositions();
        long lag = standing.lag(now).orElse(-1);
        List<Verdict> verdicts = new ArrayList<>();
        if (lag > 0 && standing.isSilent(table)) {
            verdicts.add(
                    Verdict.of(table.name(), Verdict.State.FAILED, "its stream does not run; commits behind: " + lag));
        }
        boolean goesBack = lag > 0 && definition.continuous() && sourcesKeepTheirPast();
        Map<String, IdSnapshot> positions = new TreeMap<>(now);
        if (goesBack) {
            positions.putAll(standing.reached().orElseThrow());
        }
        Map<String, Findings> findings = compare(scope, positions);
        List<String> finals = sealed.stream()
                .filter(name -> scope.contains(table.table(), name))
                .toList();
        if (goesBack && !finals.isEmpty()) {
            findings.keySet().removeAll(sealed);
            findings.putAll(compare(Scope.of(table.table(), finals), now));
        }
        finals.forEach(name -> findings.putIfAbsent(name, Findings.NONE));
        if (findings.isEmpty()) {
            verdicts.add(
                    goesBack
                            ? Verdict.of(table.name(), Verdict.State.LIVE, "no rows yet; commits behind: " + lag)
                            : scope.isAll()
                                    ? Verdict.of(table.name(), Verdict.State.EQUAL, "no rows")
                                    : Verdict.of(
                                            table.name(), Verdict.State.FAILED, "neither side has such a partition"));
        }
        Function<String, Optional<String>> whyLive =
                definition.continuous() ? behindStream(lag == 0 || goesBack) : behindSchedule(lag == 0);
        Map<String, Long> late = LateArrivals.of(table, standing.ledger().seals());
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
                                    : goesBack ? "as far as the stream has read; commits behind: " + lag : "")));
        });
        return verdicts;
    }

    private boolean sourcesKeepTheirPast() {
        Map<String, IdSnapshot> reached = standing.reached().orElseThrow();
        return table.sources().stream().allMatch(source -> {
            IdSnapshot earlier = reached.get(source.name().toString());
            if (earlier == null) {
                return true;
            }
            try (RecentWrites writes = new RecentWrites(table.metastore().settings(), source)) {
                return writes.keeps(earlier);
            }
        });
    }

    private Map<String, Findings> compare(Scope scope, Map<String, IdSnapshot> sources) {
        Map<String, IdSnapshot> asOf = new TreeMap<>(sources);
        asOf.put(table.name().toString(), standing.ledger().writeIds());
        Map<String, Findings> findings = new TreeMap<>();
        comparison
                .run(sql, scope, new JobRole(null, false, asOf))
                .forEach((values, found) -> findings.put(table.partitionOf(values), found));
        return findings;
    }

    private Function<String, Optional<String>> behindStream(boolean positionsKnown) {
        if (!positionsKnown) {
            return name -> Optional.of(
                    standing.reported().isEmpty()
                            ? "its stream has not committed yet"
                            : "the sources cannot be read as its stream last saw them");
        }
        Predicate<String> open = definition.sources().windowed() ? openWindows() : name -> false;
        return name -> Optional.of("it may have open windows").filter(reason -> open.test(name));
    }

    /** Windows close in the order of time, so the open ones are in the newest day that has any rows, or later. */
    private Predicate<String> openWindows() {
        if (!table.table().isPartitioned()) {
            return name -> true;
        }
        Column key = table.table().partitionKeys().get(0);
        List<String> days = table.partitions().stream()
                .map(name -> PartitionNames.valuesOf(name).get(0))
                .filter(value -> !value.equals(PartitionNames.DEFAULT_VALUE))
                .toList();
        if (days.isEmpty() || !days.stream().allMatch(Days.DATE)) {
            return name -> true;
        }
        String newest = Collections.max(days, (one, other) -> Scope.order(key, one, other));
        return name -> Scope.order(key, PartitionNames.valuesOf(name).get(0), newest) >= 0;
    }

    private Function<String, Optional<String>> behindSchedule(boolean level) {
        boolean unchanged = level
                && definition.sources().others().isEmpty()
                && table.sources().stream().allMatch(HiveTable::isTransactional);
        Schedule schedule = new Schedule(table);
        return name -> Optional.of("its next refresh is still to come")
                .filter(reason -> !unchanged && schedule.willReach(name));
    }
}
