package dev.skep.sql.compat;

import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.statement.Analyze;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.ingest.Connectors;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.JobPlan;
import dev.skep.ops.sql.Field;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.Rows;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.engine.Versions;
import dev.skep.sql.script.LocalPaths;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.context.SessionContext;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;

/** A session of Flink's SQL Gateway in this process, which submits its jobs to a cluster's REST address. */
public final class GatewayEngine implements SqlEngine {

    private final SessionContext session;
    private final HiveDialect hiveDialect;
    private final Rehearsal rehearsal;
    private final CatalogManager catalogs;
    private final SessionCatalogs registry;
    private final Connectors connectors;
    private final Planners planners;
    private final StatementHandlers handlers;
    private final WriteJobs writes;
    private final LocalPaths paths;

    public GatewayEngine(Configuration settings, Connectors connectors, Destination destination, LocalPaths paths) {
        this.paths = paths;
        this.connectors = connectors;

        this.session = SessionContext.create(
                new DefaultContext(settings, List.of()),
                SessionHandle.create(),
                SessionEnvironment.newBuilder()
                        .setSessionEndpointVersion(SqlGatewayRestAPIVersion.getDefaultVersion())
                        .registerModuleAtHead(
                                ConnectorFactory.MODULE,
                                ConnectorFactory.asModule(
                                        connectors, name -> catalogs().getCatalog(name)))
                        .build(),
                SharedThreads.group("skep-gateway", Integer.MAX_VALUE));
        this.catalogs = session.getSessionState().catalogManager;
        this.planners = new Planners(session, connectors, destination);
        UserFunctions userFunctions =
                new UserFunctions(session.getSessionState().functionCatalog, session.getSessionState().resourceManager);
        this.rehearsal = new Rehearsal(catalogs, session.getSessionState().functionCatalog, userFunctions);
        this.hiveDialect = new HiveDialect(planners::next, planners::latest, session.getSessionState().functionCatalog);
        this.registry = new SessionCatalogs(session, connectors, hiveDialect, rehearsal, userFunctions);
        this.handlers = new StatementHandlers(
                planners,
                registry,
                userFunctions,
                session.getSessionState().moduleManager,
                new QueryJobs(planners, connectors, destination),
                new CatalogContents(planners, registry, session.getSessionState().functionCatalog));
        this.writes = new WriteJobs(planners, connectors, registry);
    }

    private CatalogManager catalogs() {
        return catalogs;
    }

    @Override
    public void checkSyntax(Step step) {
        try {
            // Flink parses the whole text, and then turns two statements down before it looks up any name.
            forFlinksParser(step).ifPresent(sql -> planners.next().getParser().parse("SHOW JOBS;\n" + sql));
        } catch (SqlParserException e) {
            throw step.failure(e, 1);
        } catch (IllegalArgumentException wellFormed) {
            // The answer hoped for.
        }
    }

    /** Empty for a statement that Flink's parser does not know. */
    private static Optional<String> forFlinksParser(Step step) {
        Statement statement = step.statement();
        if (statement instanceof MaterializedStatement.CreateMaterialized create) {
            return Optional.of(create.flinkSql());
        }
        boolean unknown = step.hiveQl().isPresent()
                || statement instanceof HiveListing
                || statement instanceof SessionStatement.SetOption
                || statement instanceof SessionStatement.ShowOptions
                || statement instanceof SessionStatement.ResetOption
                || (statement instanceof RowChange change && change.source() != null)
                || (statement instanceof MaterializedStatement && step.kind() == Step.Kind.DESCRIPTION);
        return unknown ? Optional.empty() : Optional.of(step.sql());
    }

    @Override
    public Step translate(Step step) {
        hiveDialect.speak(step.hiveQl().isPresent());
        return paths.resolve(step.hiveQl()
                .map(command -> hiveDialect.translate(step.sql(), command))
                .map(flink -> step.translated(flink.sql(), flink.resultTypes()))
                .orElse(step));
    }

    @Override
    public Rows execute(Step step) {
        return handlers.execute(paths.resolveLoad(step));
    }

    @Override
    public Optional<JobPlan> submit(
            Step step, Configuration options, Retry earlier, Consumer<JobPlan> beforeSubmission) {
        return writes.submit(step, options, earlier, beforeSubmission);
    }

    @Override
    public boolean createsExistingTable(Step step) {
        return writes.createsExistingTable(step);
    }

    @Override
    public boolean hasTakenEffect(Step step) {
        return new CrashRecovery(planners.next()).hasTakenEffect(step);
    }

    @Override
    public void rehearse(Step step) {
        if (step.kind() == Step.Kind.SESSION) {
            execute(step).close();
        } else if (step.statement() instanceof Analyze analyze) {
            handlers.analysisOf(analyze);
        } else if (!step.managesJobs()) {
            Configuration job = settings();
            if (step.changesRows() || isConstant(step)) {
                job.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
            } else if (!job.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
                // A run gives it some interval, and which one makes no difference to a plan.
                job.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMinutes(1));
            }
            rehearsal.check(planners.next(job), step);
        }
    }

    private boolean isConstant(Step step) {
        try {
            return step.kind() == Step.Kind.WRITE && factsOf(step).constant();
        } catch (RuntimeException reportedByTheRehearsal) {
            return false;
        }
    }

    @Override
    public PlanFacts factsOf(Step step) {
        PlanReader reader = new PlanReader(catalogs, connectors);
        if (step.kind() != Step.Kind.WRITE && step.kind() != Step.Kind.QUERY) {
            return reader.ofChange(step);
        }
        Configuration options = new Configuration();
        if (step.changesRows()) {
            options.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
        }
        return reader.of(planners.next(options), step);
    }

    @Override
    public Versions versions() {
        return new SessionVersions(catalogs, connectors, registry::metastoreOf, planners::zone, paths);
    }

    @Override
    public void hidePasswords() {
        handlers.hidePasswords();
    }

    @Override
    public void warmUp() {
        planners.next().explainSql("SELECT n + 1 FROM (VALUES (1), (2)) AS t (n) WHERE n > 1");
    }

    @Override
    public void useHive(Map<String, String> catalogOptions) {
        registry.useHive(catalogOptions);
    }

    @Override
    public void addCatalog(String name, Map<String, String> options) {
        registry.add(name, options);
    }

    @Override
    public Configuration settings() {
        return planners.settings();
    }

    @Override
    public String withIds(TableName table) {
        return EditedTable.withIds(SqlEngine.identifierOf(table)).asSerializableString();
    }

    @Override
    public void set(String key, String value) {
        session.set(key, value);
    }

    @Override
    public void reset(String key) {
        session.reset(key);
    }

    @Override
    public List<String> modules() {
        return session.getSessionState().moduleManager.listModules().stream()
                .filter(name -> !name.equals(ConnectorFactory.MODULE))
                .toList();
    }

    @Override
    public MetastoreConnection metastore() {
        return registry.metastore();
    }

    @Override
    public Optional<Map<String, String>> replacedHive() {
        return registry.replacedHive();
    }

    @Override
    public List<ObjectIdentifier> tablesOf(String query) {
        return connectors.namedDuring(() -> planners.parse(query));
    }

    @Override
    public List<Field> columnsOf(String query) {
        return ((QueryOperation) planners.parse(query))
                .getResolvedSchema().getColumns().stream().map(Fields::of).toList();
    }

    @Override
    public boolean keepsToTheDay(String query, Map<String, String> day, TableName source, List<String> tablesRead) {
        return new DayPlan(PlanText.optimized(planners.next(), query), day).keepsToTheDayOf(source, tablesRead);
    }

    @Override
    public PlanFacts.Optimized optimizedFactsOf(String query) {
        return PlanText.factsOf(planners.next(), query);
    }

    /** In batch mode, Flink would refuse a query over an endless table. */
    @Override
    public ResolvedCatalogMaterializedTable resolve(MaterializedStatement.CreateMaterialized create) {
        Configuration streaming =
                new Configuration().set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
        return ((CreateMaterializedTableOperation) Planners.parse(planners.next(streaming), create.flinkSql()))
                .getCatalogMaterializedTable();
    }

    @Override
    public ObjectIdentifier qualify(List<String> name) {
        return catalogs.qualifyIdentifier(UnresolvedIdentifier.of(name));
    }

    @Override
    public Optional<FoundTable> table(ObjectIdentifier name) {
        return planners.resolvingCatalogs()
                .getTable(name)
                .map(found -> new FoundTable(found.getTable(), found.isTemporary()));
    }

    @Override
    public void createTable(ObjectIdentifier name, CatalogTable table) {
        planners.next().getCatalogManager().createTable(table, name, false);
    }

    @Override
    public void dropTable(ObjectIdentifier name) {
        planners.resolvingCatalogs().dropTable(name, true);
    }

    @Override
    public Object inMemoryObjects() {
        return registry.inMemoryObjects();
    }

    @Override
    public List<String> complete(String text, String begun) {
        return new Completions(planners.next().getCatalogManager()).after(text, begun);
    }

    @Override
    public void close() {
        session.close();
    }
}
