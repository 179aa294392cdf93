package dev.skep.sql.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunLog;
import dev.skep.jobs.run.Supervision;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.run.TableKeeper;
import dev.skep.sql.script.Step;
import dev.skep.sql.session.Session;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the statements about materialized tables. Flink's gateway would keep their schedules in memory, and
 * refresh by overwriting, which no table above could follow.
 */
public final class MaterializedStatements implements TableKeeper {
    private final Workspace workspace;
    private final ResultReceiver results;
    private final Session session;
    private final Caller caller;
    private final boolean commandStays;
    private @Nullable Keeper keeper;

    /** @param commandStays whether the session lasts long enough to keep the tables current by itself */
    public MaterializedStatements(Session session, ResultReceiver results, boolean commandStays) {
        this.workspace = session.workspace();
        this.results = results;
        this.session = session;
        this.caller = session.caller();
        this.commandStays = commandStays;
    }

    @Override
    public void execute(MaterializedStatement statement) {
        SqlEngine engine = session.engine();
        if (statement instanceof MaterializedStatement.CreateMaterialized create) {
            create(create);
        } else if (statement instanceof MaterializedStatement.DropMaterialized drop) {
            drop(nameOf(engine.qualify(drop.name())), drop.ifPresent());
        } else if (statement instanceof MaterializedStatement.SetSuspended change) {
            setSuspended(get(engine.qualify(change.name())), change.suspended());
        } else if (statement instanceof MaterializedStatement.RefreshMaterialized refresh) {
            refresh(get(engine.qualify(refresh.name())), refresh.partition());
        } else if (statement instanceof MaterializedStatement.ShowMaterialized show) {
            new MaterializedListings(workspace.runs(), engine, results).list(show.database());
        } else if (statement instanceof MaterializedStatement.ShowCreateMaterialized show) {
            new MaterializedListings(workspace.runs(), engine, results).showCreate(engine.qualify(show.name()));
        } else {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "a materialized table can be suspended, resumed and refreshed, and not otherwise altered")
                    .withAdvice(
                            "To change its query or its options, drop it and create it again.",
                            "SHOW CREATE MATERIALIZED TABLE gives its statement.");
        }
    }

    static TableName nameOf(ObjectIdentifier table) {
        if (!table.getCatalogName().equals(SqlEngine.HIVE_CATALOG)) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "materialized tables are kept in the catalog hive, and not in " + table.getCatalogName());
        }
        return new TableName(table.getDatabaseName(), table.getObjectName());
    }

    private MaterializedTable get(ObjectIdentifier table) {
        return MaterializedTable.get(session.engine().metastore(), nameOf(table));
    }

    private void create(MaterializedStatement.CreateMaterialized create) {
        ObjectIdentifier identifier = session.engine().qualify(create.name());
        TableName name = nameOf(identifier);
        NewMaterializedTable wanted =
                new NewMaterializedTable(session, name, session.engine().resolve(create), create.key());
        try (MaterializedTableRun run = session.runOf(name)) {
            if (session.engine().table(identifier).isPresent()) {
                if (!create.ifAbsent()) {
                    throw new SkepException(ErrorCode.INVALID_TABLE, name + " already exists");
                }
                if (!get(identifier).definition().query().equals(wanted.query())) {
                    caller.warn(name + " exists with another query, which stays. To change it, drop the table first.");
                }
            } else {
                store(identifier, wanted, run);
            }
            attend(get(identifier), run);
        }
    }

    private void store(ObjectIdentifier identifier, NewMaterializedTable wanted, MaterializedTableRun run) {
        MaterializedDefinition definition = wanted.definition();
        CatalogTable stored = wanted.table(definition);
        MaterializedTableRun.Registration registration = session.registrationOf(definition);
        if (run.registration()
                .filter(other -> !other.hive().equals(registration.hive()))
                .isPresent()) {
            throw new SkepException(
                            ErrorCode.INVALID_HOME,
                            "this home keeps a table " + definition.table() + " of another Hive")
                    .withAdvice("Give another --home.");
        }
        run.register(registration);
        session.engine().createTable(identifier, stored);
        try {
            check(get(identifier));
        } catch (RuntimeException e) {
            session.engine().dropTable(identifier);
            run.unregister();
            throw ExceptionUtils.getRootCause(e) instanceof SkepException refusal
                            && refusal.code() == ErrorCode.KEY_REQUIRED
                    ? wanted.keyRequired("its query changes its results")
                    : e;
        }
    }

    private void check(MaterializedTable table) {
        // The ledger is also how the table is found.
        var unused = table.ledger();
        if (table.definition().continuous()) {
            try (TableStream stream = new TableStream(session, table)) {
                stream.check();
            }
        }
        if (table.definition().canBeRecomputed()) {
            try (Session batch = session.within(table.definition().session(), SessionConfig.Mode.BATCH)) {
                batch.engine().rehearse(Step.generated(table.definition().query(), ""));
            }
        }
    }

    /** Starts what is due here, where a fault reaches the user, and sees that someone goes on with it. */
    private void attend(MaterializedTable table, MaterializedTableRun run) {
        Optional<MaterializedTableRun.Registration> registration = run.registration()
                .filter(own -> own.definition().equals(table.definition().id()));
        if (registration.isEmpty()) {
            caller.progress(table.name() + " is kept by the home in which it was created.");
            return;
        }
        boolean kept =
                commandStays || workspace.services().isHeld() || run.notes().hasActiveServer();
        boolean outlivesCommand = !TableUpkeep.streamsLocally(registration.get());
        run.notes().startedByPerson();
        run.notes().update(before -> before.started(Supervision.Phase.DUE, Instant.now()));
        if (kept
                || outlivesCommand
                || !table.definition().continuous()
                || table.definition().suspended()) {
            Caller logged = new RunLog(run.notes(), caller);
            try (Session own = Session.keeping(workspace, registration.get(), logged)) {
                TableUpkeep.attend(own, table, run, logged);
            }
        }
        if (!kept && !table.definition().suspended()) {
            String server =
                    TableUpkeep.needsEmbeddedServices(registration.get()) ? "'skep up'" : "'skep up' or 'skep serve'";
            caller.warn(table.name() + " is kept current only under " + server
                    + ", or while 'skep run' runs a script that creates or resumes it.");
        }
    }

    private void setSuspended(MaterializedTable table, boolean suspended) {
        try (MaterializedTableRun run = session.runOf(table.name())) {
            table.setSuspended(suspended);
            attend(MaterializedTable.get(table.metastore(), table.name()), run);
        }
    }

    private void refresh(MaterializedTable table, Map<String, String> partition) {
        List<String> specs = partition.isEmpty()
                ? List.of()
                : List.of(partition.entrySet().stream()
                        .map(key -> key.getKey()
                                + (key.getValue().contains("'") ? "=\"%s\"" : "='%s'").formatted(key.getValue()))
                        .collect(Collectors.joining(",")));
        Refreshes refreshes = new Refreshes(session);
        Refreshes.report(refreshes.refresh(table, PartitionScope.parse(table.table(), specs)), caller);
        refreshes.requireNoneKept();
    }

    private void drop(TableName name, boolean ifPresent) {
        ObjectIdentifier identifier = SqlEngine.identifierOf(name);
        if (ifPresent && session.engine().table(identifier).isEmpty()) {
            return;
        }
        MaterializedTable table = get(identifier);
        List<TableName> above =
                table.downstream().stream().map(MaterializedTable::name).toList();
        if (!above.isEmpty()) {
            throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "cannot drop " + name + ", which feeds " + above)
                    .withAdvice("Drop those first, from the last.");
        }
        try (MaterializedTableRun run = session.runOf(name)) {
            boolean own = run.registration()
                    .filter(registration ->
                            registration.definition().equals(table.definition().id()))
                    .isPresent();
            if (own) {
                run.stop();
            }
            session.engine().dropTable(identifier);
            table.progress().delete();
            if (own) {
                run.unregister();
            }
        }
    }

    @Override
    public void reached(Step step) {
        List<String> name;
        if (step.statement() instanceof MaterializedStatement.CreateMaterialized create) {
            name = create.name();
        } else if (step.statement() instanceof MaterializedStatement.SetSuspended change && !change.suspended()) {
            name = change.name();
        } else {
            return;
        }
        if (workspace.services().isHeld()) {
            workspace.launchKeeper().run();
        } else if (commandStays) {
            keeper = keeper == null ? new Keeper(workspace, caller) : keeper;
            keeper.include(nameOf(session.engine().qualify(name)));
        }
    }

    @Override
    public boolean isKeeping() {
        return keeper != null;
    }

    @Override
    public void keep() {
        if (keeper != null) {
            keeper.round();
        }
    }

    @Override
    public void close() {
        Keeper own = keeper;
        keeper = null;
        if (own != null) {
            own.close();
        }
    }
}
