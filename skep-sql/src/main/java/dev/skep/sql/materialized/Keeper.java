package dev.skep.sql.materialized;

import dev.skep.core.SkepException;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.ops.materialized.LateArrivals;
import dev.skep.ops.materialized.MaterializedFaults;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.Refresh;
import dev.skep.ops.materialized.Schedule;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.session.Session;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps a home's materialized tables as their definitions ask: it restarts streams, and refreshes on schedule. It
 * holds nothing that matters in memory, and works on a table only under its run's lock, so any number may run.
 */
public final class Keeper implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    /** The pause doubles with each fault, until there has been no fault for a while. */
    private record Backoff(Instant time, Duration pause) {}

    private final Workspace workspace;
    private final Caller caller;
    private final Map<List<Object>, Session> sessions = new HashMap<>();
    private final Map<String, Backoff> backoffs = new HashMap<>();
    private Instant nextRound = Instant.MIN;

    public Keeper(Workspace workspace, Caller caller) {
        this.workspace = workspace;
        this.caller = caller;
    }

    /** Skips the round if the previous one has only just run. One table's fault is reported, and holds up no other table. */
    public void round() {
        if (Instant.now().isBefore(nextRound)) {
            return;
        }
        for (MaterializedTableRun.Registration registration : MaterializedTableRun.registrations(workspace.runs())) {
            Backoff last = backoffs.get(registration.definition());
            if (caller.interruption().isRequested()
                    || (last != null && Instant.now().isBefore(last.time().plus(last.pause())))) {
                continue;
            }
            try {
                visit(registration);
            } catch (RuntimeException | AssertionError e) {
                noteFault(registration, e);
                // Its connection may be to a service that has died.
                Optional.ofNullable(sessions.remove(placeOf(registration))).ifPresent(Session::close);
            }
        }
        nextRound = Instant.now().plus(INTERVAL);
    }

    private static List<Object> placeOf(MaterializedTableRun.Registration registration) {
        return List.of(registration.hive(), registration.target(), Optional.ofNullable(registration.environment()));
    }

    private void visit(MaterializedTableRun.Registration registration) {
        Session session = sessions.computeIfAbsent(
                placeOf(registration), place -> Session.keeping(workspace, registration, caller));
        MaterializedTableRun.tryOpen(workspace.runs(), registration.table(), session.clusters())
                .ifPresent(opened -> {
                    try (MaterializedTableRun run = opened) {
                        if (run.registration().equals(Optional.of(registration))) {
                            visit(session, registration, run);
                        }
                    }
                });
    }

    private void visit(Session session, MaterializedTableRun.Registration registration, MaterializedTableRun run) {
        Optional<MaterializedTable> table = MaterializedTable.find(
                        session.engine().metastore(), registration.table())
                .filter(found -> found.definition().id().equals(registration.definition()));
        if (table.isEmpty()) {
            Optional<TableName> newName = MaterializedFaults.newNameOf(
                    session.engine().metastore(), registration.table(), registration.definition());
            if (newName.isPresent()) {
                // Its state is kept, for when it gets its name back.
                var unused = run.stop();
                throw MaterializedFaults.renamed(registration.table(), newName.get());
            }
            caller.progress(registration.table() + " has been dropped, and is no longer kept.");
            run.unregister();
            return;
        }
        if (!table.get().definition().suspended()) {
            run.failure().ifPresent(failure -> {
                noteFault(registration, failure);
                publishFault(table.get(), failure);
            });
        }
        try {
            attend(session, table.get(), run, caller);
        } catch (RuntimeException | AssertionError e) {
            publishFault(table.get(), e);
            throw e;
        }
    }

    /** Beside the table, where SHOW MATERIALIZED TABLES and the checks of any home find it. */
    private void publishFault(MaterializedTable table, Throwable fault) {
        try {
            if (!caller.interruption().isRequested()) {
                table.progress().noteFailure(ErrorReport.brief(fault));
            }
        } catch (IOException | SkepException e) {
            caller.warn("could not record the failure of " + table.name() + ": " + ErrorReport.brief(e));
        }
    }

    private void noteFault(MaterializedTableRun.Registration registration, Throwable fault) {
        Instant now = Instant.now();
        Duration pause = Optional.ofNullable(backoffs.get(registration.definition()))
                .filter(last -> now.isBefore(last.time().plus(LONGEST_PAUSE.multipliedBy(2))))
                .map(last -> Collections.min(List.of(last.pause().multipliedBy(2), LONGEST_PAUSE)))
                .orElse(INTERVAL);
        backoffs.put(registration.definition(), new Backoff(now, pause));
        caller.progress("%s %s will be tried again:%n%s"
                .formatted(now.truncatedTo(ChronoUnit.SECONDS), registration.table(), ErrorReport.of(fault, false)));
    }

    /** Does what is due for one table. */
    static void attend(Session session, MaterializedTable table, MaterializedTableRun run, Caller caller) {
        MaterializedDefinition definition = table.definition();
        Instant now = Instant.now();
        if (definition.suspended()) {
            if (run.stop()) {
                caller.progress(table.name() + ": suspended");
            }
        } else if (!definition.continuous()) {
            if (new Schedule(table).isDueAt(now)) {
                try (SessionBatchSql sql = SessionBatchSql.of(session, table)) {
                    Refresh.Result result = new Refresh(table, sql).runScheduled(now);
                    Refreshes.report(result.outcomes(), caller);
                    Refreshes.describeKept(table, result).forEach(caller::warn);
                }
            }
        } else {
            if (run.needsJob()) {
                try (TableStream stream = new TableStream(session, table)) {
                    stream.start(run);
                }
            }
            if (!table.table().isPartitioned()) {
                refreshIfSealedWhole(session, table, caller);
            }
        }
    }

    /** The stream has no part of such a table left, so only refreshes can keep it current. */
    private static void refreshIfSealedWhole(Session session, MaterializedTable table, Caller caller) {
        Seals seals = table.seals();
        boolean due = seals.partitions().values().stream()
                .anyMatch(seal -> Instant.now()
                        .isAfter(Instant.ofEpochMilli(seal.epochMillis())
                                .plus(table.definition().freshness())));
        if (due && !LateArrivals.of(table, seals).isEmpty()) {
            try (SessionBatchSql sql = SessionBatchSql.of(session, table)) {
                Refreshes.report(
                        new Refresh(table, sql)
                                .run(PartitionScope.ALL, Refresh.Consent.NONE)
                                .outcomes(),
                        caller);
            }
        }
    }

    /** Stops the streams with savepoints. */
    @Override
    public void close() {
        sessions.values().forEach(Session::close);
        for (MaterializedTableRun.Registration registration : MaterializedTableRun.registrations(workspace.runs())) {
            try (Clusters clusters = new EnvironmentOptions(workspace.with(ProjectFile.environmentOf(registration)))
                            .clusters(SessionConfig.of(SessionConfig.Mode.STREAMING));
                    MaterializedTableRun run =
                            MaterializedTableRun.open(workspace.runs(), registration.table(), clusters)) {
                if (run.stop()) {
                    caller.progress(registration.table() + ": stopped");
                }
            } catch (SkepException e) {
                caller.warn("could not stop the stream of " + registration.table() + ": " + e.getMessage());
            }
        }
    }
}
