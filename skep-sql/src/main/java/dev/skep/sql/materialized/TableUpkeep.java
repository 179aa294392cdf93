package dev.skep.sql.materialized;

import dev.skep.core.SkepException;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJobs;
import dev.skep.jobs.run.RunLog;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.Supervision;
import dev.skep.jobs.run.Supervision.Phase;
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
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.error.RunFailure;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.session.Session;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one materialized table as its definition asks: it restarts the stream, and refreshes on schedule. It holds
 * nothing that matters in memory, and changes the table only under its run's lock, so any number may run.
 *
 * <p>A stream whose failure needs a person stays down. A refresh is always tried again, since it reads its input anew.
 */
public final class TableUpkeep implements AutoCloseable {

    private final Workspace workspace;
    private final RunDirectory directory;
    private final RunNotes notes;
    private final Registration registration;
    private final Caller owner;
    private final Caller caller;
    private @Nullable Session session;

    public TableUpkeep(Workspace workspace, RunDirectory directory, Registration registration, Caller owner) {
        this.workspace = workspace;
        this.directory = directory;
        this.notes = new RunNotes(directory);
        this.registration = registration;
        this.owner = owner;
        this.caller = new RunLog(notes, owner);
    }

    /** As {@code ALTER MATERIALIZED TABLE ... RESUME}, in the table's own Hive and environment. */
    public static void resume(Workspace workspace, Registration registration, Caller caller) {
        TableName table = registration.table();
        try (Session session = Session.keeping(workspace, registration, caller)) {
            new MaterializedStatements(session, ResultReceiver.NONE, false)
                    .execute(new MaterializedStatement.SetSuspended(
                            SqlEngine.identifierOf(table).toList(), false));
        }
    }

    /** Whether the table is in the embedded Hive, or its stream runs on the embedded Flink. */
    public static boolean needsEmbeddedServices(Registration registration) {
        return registration.hive().isEmpty() || streamsLocally(registration);
    }

    static boolean streamsLocally(Registration registration) {
        return registration
                .namedTarget()
                .or(() -> ProjectFile.environmentOf(registration)
                        .streaming()
                        .target()
                        .map(Target::parse))
                .orElse(Target.LOCAL)
                .isLocal();
    }

    /** Connections for questions about the table's job. */
    public Clusters clusters() {
        return new EnvironmentOptions(workspace.with(ProjectFile.environmentOf(registration)))
                .clusters(registration.hive(), SessionConfig.of(SessionConfig.Mode.STREAMING));
    }

    /** Does what is due, and records a failure. It takes the lock only if there is something to do. */
    public void round() {
        if (notes.supervision().isPausedAt(Instant.now())) {
            return;
        }
        try {
            Session own = session == null ? Session.keeping(workspace, registration, caller) : session;
            session = own;
            if (hasWork(own)) {
                MaterializedTableRun.tryOpen(directory, own.clusters()).ifPresent(opened -> {
                    try (MaterializedTableRun run = opened) {
                        if (run.registration().equals(Optional.of(registration))) {
                            visit(own, run);
                        }
                    }
                });
            }
        } catch (RuntimeException | AssertionError e) {
            // Its connection may be to a service that has died.
            close();
            if (!caller.interruption().isRequested() && !RunFailure.isTakeover(e)) {
                noteUnlessHalted(e);
            }
        }
    }

    private void noteUnlessHalted(Throwable failure) {
        directory.tryLock().ifPresent(lock -> {
            try (lock) {
                if (notes.supervision().phase() != Phase.HALTED
                        && MaterializedTableRun.registrationOf(directory).equals(Optional.of(registration))) {
                    new RunFailure(notes, failure).retry();
                    report(failure);
                }
            }
        });
    }

    private Optional<MaterializedTable> find(Session own) {
        return MaterializedTable.find(own.engine().metastore(), registration.table())
                .filter(found -> found.definition().id().equals(registration.definition()));
    }

    private boolean hasWork(Session own) {
        Optional<MaterializedTable> found = find(own);
        Phase phase = notes.supervision().phase();
        if (found.isEmpty() || phase == Phase.DUE) {
            return true;
        }
        MaterializedTable table = found.get();
        RunJobs jobs = new RunJobs(directory, own.clusters());
        if (table.definition().suspended()) {
            return phase != Phase.OFF || jobs.allRun();
        }
        if (phase == Phase.HALTED) {
            return false;
        }
        return table.definition().continuous()
                ? !(jobs.allRun() || jobs.allHaveFinished()) || isSealedWholeAndDue(table)
                : new Schedule(table).isDueAt(Instant.now());
    }

    private void visit(Session own, MaterializedTableRun run) {
        Optional<MaterializedTable> found = find(own);
        if (found.isEmpty()) {
            forgetOrAwait(own, run);
            return;
        }
        MaterializedTable table = found.get();
        Phase phase = notes.supervision().phase();
        boolean suspended = table.definition().suspended();
        if (phase == Phase.HALTED && !suspended) {
            return;
        }
        Optional<Throwable> crash = phase == Phase.DUE || suspended ? Optional.empty() : run.failure();
        if (crash.isPresent()) {
            streamFailed(table, crash.get());
            return;
        }
        boolean starts = table.definition().continuous() && !suspended && run.needsJob();
        try {
            attend(own, table, run, caller);
        } catch (RuntimeException | AssertionError e) {
            if (starts && run.needsJob() && !caller.interruption().isRequested() && !RunFailure.isTakeover(e)) {
                streamFailed(table, e);
                close();
                return;
            }
            publishFault(table, e);
            throw e;
        }
    }

    private void forgetOrAwait(Session own, MaterializedTableRun run) {
        Optional<TableName> newName =
                MaterializedFaults.newNameOf(own.engine().metastore(), registration.table(), registration.definition());
        if (newName.isPresent()) {
            // Its state is kept, for when it gets its name back.
            var unused = run.stop();
            throw MaterializedFaults.renamed(registration.table(), newName.get());
        }
        caller.progress(registration.table() + " has been dropped, and is no longer kept.");
        run.unregister();
    }

    private void streamFailed(MaterializedTable table, Throwable failure) {
        new RunFailure(notes, failure).retryOrHalt();
        report(failure);
        publishFault(table, failure);
    }

    private void report(Throwable failure) {
        owner.progress("%s: %s%n%s"
                .formatted(
                        registration.table(),
                        RunFailure.outlook(directory.name(), notes.supervision())
                                .orElse("failed"),
                        ErrorReport.of(failure, false)));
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

    /** Does what is due for one table, whatever has failed before. */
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
        } else if (run.needsJob()) {
            try (TableStream stream = new TableStream(session, table)) {
                stream.start(run);
            }
        } else if (isSealedWholeAndDue(table)) {
            try (SessionBatchSql sql = SessionBatchSql.of(session, table)) {
                Refreshes.report(
                        new Refresh(table, sql)
                                .run(PartitionScope.ALL, Refresh.Consent.NONE)
                                .outcomes(),
                        caller);
            }
        }
        Phase next = definition.suspended() ? Phase.OFF : Phase.WATCHED;
        run.notes().update(before -> isSettledIn(before, next) ? before : before.started(next, Instant.now()));
    }

    private static boolean isSettledIn(Supervision supervision, Phase phase) {
        return supervision.phase() == phase && supervision.currentError().isEmpty();
    }

    /** The stream has no part of such a table left, so only refreshes can keep it current. */
    private static boolean isSealedWholeAndDue(MaterializedTable table) {
        if (table.table().isPartitioned()) {
            return false;
        }
        Seals seals = table.seals();
        boolean due = seals.partitions().values().stream()
                .anyMatch(seal -> Instant.now()
                        .isAfter(Instant.ofEpochMilli(seal.epochMillis())
                                .plus(table.definition().freshness())));
        return due && !LateArrivals.of(table, seals).isEmpty();
    }

    /** Stops the stream with a savepoint, once no other command has the table. A failure is only reported. */
    public void stopStream() {
        try (Clusters clusters = clusters();
                MaterializedTableRun run = MaterializedTableRun.open(directory, clusters)) {
            if (run.stop()) {
                caller.progress(registration.table() + ": stopped");
            }
        } catch (SkepException e) {
            owner.warn("could not stop the stream of " + registration.table() + ": " + e.getMessage());
        }
    }

    /** Leaves the stream running. Another round connects again. */
    @Override
    public void close() {
        Session own = session;
        session = null;
        if (own != null) {
            own.close();
        }
    }
}
