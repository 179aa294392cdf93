package dev.skep.ops.check;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.materialized.MaterializedFaults;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.TableReader;
import dev.skep.ops.survey.TableReading;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads the warehouse's tables, keeps the readings, and checks them. For one thread. */
public final class TableChecks {
    public static final int USUAL_DELTAS = 200;
    public static final int USUAL_FILES = 5000;

    private static final long QUIET_AFTER = Duration.ofDays(1).toMillis();
    private static final long QUIET_INTERVAL = Duration.ofMinutes(1).toMillis();

    private final MetastoreConnection metastore;
    private final TableReader reader;
    private final HistoryDatabase history;
    private final CheckPlan plan;
    private final Clock clock;
    private final Function<Throwable, String> explanation;
    private final Map<TableName, Long> visited = new HashMap<>();
    private final Set<TableName> busy = new HashSet<>();

    public TableChecks(
            MetastoreConnection metastore,
            HistoryDatabase history,
            CheckPlan plan,
            Clock clock,
            Function<Throwable, String> explanation) {
        this.metastore = metastore;
        this.reader = new TableReader(metastore);
        this.history = history;
        this.plan = plan;
        this.clock = clock;
        this.explanation = explanation;
    }

    /** Runs every check once. */
    public CheckRound all() {
        return run(check -> true, plan.defaults(), Duration.ofDays(1));
    }

    /**
     * Checks the tables that the plan names or that are busy. The other tables then take turns for a limited time, so a
     * large warehouse delays no alert.
     */
    public CheckRound next(Predicate<Check<?>> due, Duration forOthers) {
        return run(due, true, forOthers);
    }

    private CheckRound run(Predicate<Check<?>> due, boolean everyTable, Duration forOthers) {
        List<TableName> existing = everyTable ? TableReader.names(metastore) : List.of();
        CompactionBacklog backlog =
                CompactionBacklog.read(metastore, history.get(CompactionBacklog.LATEST, ""), clock.millis());
        history.put(CompactionBacklog.LATEST, "", backlog);
        Set<TableName> others = existing.stream()
                .filter(name -> !plan.ignored().test(name.toString()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        Set<TableName> first = new LinkedHashSet<>();
        plan.ofTables().forEach(check -> first.add(TableName.parse(check.subject(), "default")));
        others.stream()
                .filter(name -> busy.contains(name) || !backlog.of(name).isEmpty())
                .forEach(first::add);
        boolean someHaveGone = visited.keySet().removeIf(name -> !others.contains(name) && !first.contains(name));
        if (everyTable && (someHaveGone || visited.isEmpty())) {
            history.all(TableReading.LATEST).stream()
                    .map(TableReading::name)
                    .filter(name -> !others.contains(name) && !first.contains(name))
                    .forEach(name -> history.remove(TableReading.LATEST, name.toString()));
        }
        others.removeAll(first);

        List<CheckRound.Entry> entries = new ArrayList<>();
        first.forEach(name -> entries.addAll(visit(name, backlog, due)));
        long deadline = clock.millis() + forOthers.toMillis();
        Set<String> unvisited = new HashSet<>();
        for (TableName name : others.stream()
                .sorted(Comparator.comparing(other -> visited.getOrDefault(other, 0L)))
                .toList()) {
            if (clock.millis() < deadline && clock.millis() - visited.getOrDefault(name, 0L) > QUIET_INTERVAL) {
                entries.addAll(visit(name, backlog, due));
            } else {
                unvisited.add(name.toString());
            }
        }
        // While a table cannot be read, nothing is known of its other checks.
        entries.stream()
                .map(CheckRound.Entry::result)
                .filter(result -> result.status() == CheckResult.Status.ERROR
                        && result.kind().equals("readable"))
                .forEach(result -> unvisited.add(result.subject()));
        return new CheckRound(
                entries,
                last -> unvisited.contains(last.subject())
                        || plan.ofTables().stream()
                                .anyMatch(check -> check.name().equals(last.check())));
    }

    private List<CheckRound.Entry> visit(TableName name, CompactionBacklog backlog, Predicate<Check<?>> due) {
        long now = clock.millis();
        visited.put(name, now);
        List<Check<TableRule>> named = plan.ofTables().stream()
                .filter(check -> check.subject().equals(name.toString()))
                .toList();
        List<Check<TableRule>> checks = new ArrayList<>(named);
        Function<TableRule, RuleOutcome> judge;
        try {
            Optional<TableDefinition> stored = new Tables(metastore).find(name);
            Optional<HiveTable> table = stored.flatMap(found -> TableReader.withFiles(found, metastore.version()));
            if (table.isEmpty()) {
                busy.remove(name);
                judge = rule -> new RuleOutcome(
                        CheckResult.Status.ERROR,
                        name
                                + (stored.isEmpty()
                                        ? " does not exist"
                                        : " is a view, or a table whose files Skep does not read"));
            } else {
                TableReading reading = reader.read(
                        stored.orElseThrow(), table.get(), history.get(TableReading.LATEST, name.toString()), now);
                reading.keepIn(history);
                if (now - Math.max(reading.lastWrite(), table.get().createTime() * 1000L) < QUIET_AFTER) {
                    busy.add(name);
                } else {
                    busy.remove(name);
                }
                usual(reading).stream()
                        .filter(check ->
                                named.stream().noneMatch(own -> own.kind().equals(check.kind())))
                        .forEach(checks::add);
                materializedCheck(name, stored.orElseThrow()).ifPresent(checks::add);
                judge = rule -> rule.judge(new Known(reading, table.get(), backlog));
            }
        } catch (RuntimeException e) {
            if (e instanceof SkepException expected && expected.code() == ErrorCode.METASTORE_UNREACHABLE) {
                throw e;
            }
            RuleOutcome failure = new RuleOutcome(CheckResult.Status.ERROR, explanation.apply(e));
            judge = rule -> failure;
            plan.<TableRule>usual(name.toString(), "readable", "", facts -> failure)
                    .filter(any -> plan.defaults())
                    .ifPresent(checks::add);
        }
        List<CheckRound.Entry> entries = new ArrayList<>();
        for (Check<TableRule> check : checks) {
            if (due.test(check)) {
                entries.add(new CheckRound.Entry(check.run(judge, explanation, now), check.sustain()));
            }
        }
        return entries;
    }

    private List<Check<TableRule>> usual(TableReading table) {
        Map<String, TableRule> rules = new LinkedHashMap<>();
        if (table.partitions() > 0) {
            rules.put("latest-partition", TableRule.latestPartition());
        }
        rules.put("max-files", TableRule.maxFiles(USUAL_FILES));
        if (table.kind() != HiveTable.Kind.PLAIN) {
            rules.put("max-deltas", TableRule.maxDeltas(USUAL_DELTAS));
            rules.put(TableRule.COMPACTION, TableRule.compaction(CompactionBacklog.USUAL_LIMIT));
        }
        return rules.entrySet().stream()
                .filter(any -> plan.defaults())
                .flatMap(rule -> plan.usual(table.name().toString(), rule.getKey(), "", rule.getValue()).stream())
                .toList();
    }

    /** The check that a materialized table is kept current. A table that has been renamed gets it too. */
    private Optional<Check<TableRule>> materializedCheck(TableName name, TableDefinition stored) {
        TableRule rule = facts -> MaterializedFaults.faultOf(metastore, stored)
                .map(fault -> RuleOutcome.of(false, fault))
                .orElse(RuleOutcome.of(true, "no failure is on record"));
        return plan.usual(name.toString(), "materialized", "", rule)
                .filter(any -> plan.defaults() && stored.parameters().containsKey(MaterializedDefinition.PARAMETER));
    }

    private final class Known implements TableRule.Facts {
        private final TableReading reading;
        private final HiveTable table;
        private final CompactionBacklog backlog;

        Known(TableReading reading, HiveTable table, CompactionBacklog backlog) {
            this.reading = reading;
            this.table = table;
            this.backlog = backlog;
        }

        @Override
        public TableReading reading() {
            return reading;
        }

        @Override
        public List<TableReading.Sample> series(long from) {
            return reading.series(history, from);
        }

        @Override
        public List<TableReading.Part> partsWith(Map<String, String> values) {
            PartitionScope scope = PartitionScope.parse(
                    table,
                    List.of(values.entrySet().stream().map(Object::toString).collect(Collectors.joining("/"))));
            return reader.parts(
                    table,
                    reader.partitions(table).stream()
                            .filter(name -> scope.contains(table, name))
                            .limit(TableReader.NEWEST_PARTITIONS)
                            .toList());
        }

        @Override
        public CompactionBacklog backlog() {
            return backlog;
        }
    }
}
