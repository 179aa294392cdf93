package dev.skep.sql.compat;

import dev.skep.hiveql.statement.Analyze;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.jobs.cluster.Destination;
import dev.skep.sql.engine.Rows;
import dev.skep.sql.layout.HiveLayout;
import dev.skep.sql.layout.TextRows;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.service.operation.OperationExecutor;
import org.apache.flink.table.gateway.service.result.ResultFetcher;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.ShowCreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;

/** Carries out the statements that write no rows. A kind of statement without a handler goes to Flink as it is. */
final class StatementHandlers {
    private final Map<Class<? extends Statement>, Function<Step, Rows>> handlers = new HashMap<>();
    private final Planners planners;
    private final SessionCatalogs catalogs;
    private final UserFunctions functions;
    private final ModuleManager modules;
    private final Destination destination;
    private final CatalogContents contents;

    StatementHandlers(
            Planners planners,
            SessionCatalogs catalogs,
            UserFunctions functions,
            ModuleManager modules,
            QueryJobs queries,
            CatalogContents contents) {
        this.planners = planners;
        this.catalogs = catalogs;
        this.functions = functions;
        this.modules = modules;
        this.contents = contents;
        this.destination = queries.destination();
        on(Statement.Query.class, (query, step) -> queries.start(step));
        on(SessionStatement.SetOption.class, (set, step) -> setOption(step));
        on(SessionStatement.UseModules.class, (use, step) -> keepingOwnModule(step));
        on(SessionStatement.OtherSessionCommand.class, (command, step) -> keepingOwnModule(step));
        on(ObjectStatement.Create.class, this::create);
        on(Statement.CompilePlan.class, (plan, step) -> compilePlan(step));
        on(Statement.JobCommand.class, (command, step) -> inFlink(step, destination.clientOptionsFor(true)));
        on(
                Call.class,
                (call, step) ->
                        inFlink(step, call.mayStartJob() ? destination.clientOptionsFor(true) : new Configuration()));
        on(Analyze.class, this::analyze);
        for (Class<?> kind : HiveListing.class.getPermittedSubclasses()) {
            on(kind.asSubclass(HiveListing.class), (listing, step) -> new HiveLayout(contents).answer(listing));
        }
    }

    private <S extends Statement> void on(Class<S> kind, BiFunction<S, Step, Rows> handler) {
        handlers.put(kind, step -> handler.apply(kind.cast(step.statement()), step));
    }

    /** Flink's SHOW CREATE TABLE prints a table's options as the catalog has filled them in. */
    void hidePasswords() {
        on(
                Statement.Description.class,
                (description, step) -> maskedDdl(step)
                        .<Rows>map(ddl -> TextRows.ofColumn("result", Stream.of(ddl)))
                        .orElseGet(() -> inFlink(step)));
    }

    private Optional<String> maskedDdl(Step step) {
        return step.words().contains("create") && planners.parse(step.sql()) instanceof ShowCreateTableOperation show
                ? contents.ddlOf(show.getTableIdentifier())
                : Optional.empty();
    }

    Rows execute(Step step) {
        return handlers.getOrDefault(step.statement().getClass(), this::inFlink).apply(step);
    }

    /** The script's reader follows the dialect, and Flink knows only its own. */
    private Rows setOption(Step step) {
        return step.setting()
                        .filter(setting -> setting.key().equals(ScriptReader.DIALECT_KEY))
                        .isPresent()
                ? Rows.NONE
                : inFlink(step);
    }

    /** USE MODULES turns off every module that it does not name, and Skep's must stay. */
    private Rows keepingOwnModule(Step step) {
        Rows rows = inFlink(step);
        if (!modules.listModules().contains(ConnectorFactory.MODULE)) {
            modules.useModules(Stream.concat(Stream.of(ConnectorFactory.MODULE), modules.listModules().stream())
                    .toArray(String[]::new));
        }
        return rows;
    }

    private Rows create(ObjectStatement.Create create, Step step) {
        boolean done =
                switch (create.kind()) {
                    case FUNCTION -> create.temporary() && functions.registers(planners.parse(step.sql()));
                    case CATALOG -> catalogs.registersOwnFactory((CreateCatalogOperation) planners.parse(step.sql()));
                    default -> false;
                };
        return done ? Rows.NONE : inFlink(step);
    }

    private Rows compilePlan(Step step) {
        Runnable protectPlan = PlanFile.protection(step, catalogs::metastore);
        Rows rows = inFlink(step);
        protectPlan.run();
        return rows;
    }

    private Rows analyze(Analyze statement, Step step) {
        Configuration options = destination.clientOptionsFor(false);
        options.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
        Optional<Analysis> analysis = analysisOf(statement);
        analysis.ifPresent(own -> own.run(executor(step).getTableEnvironment(planners.resources(), options)));
        return analysis.isPresent() ? Rows.NONE : inFlink(step, options);
    }

    /** Empty for a table that is left to Flink. Fails if the table or a column is missing. */
    Optional<Analysis> analysisOf(Analyze statement) {
        return Analysis.of(statement, planners.next().getCatalogManager(), catalogs::metastoreOf);
    }

    private Rows inFlink(Step step) {
        return inFlink(step, new Configuration());
    }

    private Rows inFlink(Step step, Configuration options) {
        ResultFetcher result = executor(step).executeStatement(OperationHandle.create(), options, step.sql());
        return new GatewayRows(
                result,
                new ResultHeader(result.getResultSchema(), false, false, planners.zone(), Optional.empty()),
                ended -> {});
    }

    private OperationExecutor executor(Step step) {
        return planners.executor(step, scan -> Optional.empty(), (graph, bounded) -> {});
    }
}
