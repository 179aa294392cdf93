package dev.skep.sql.engine;

import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.flink.compat.overflow.OverflowChecks;
import dev.skep.flink.compat.planner.CheckingPlannerConfig;
import dev.skep.flink.input.StartOffsets;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.compat.PlannerCorrections;
import dev.skep.ingest.Connectors;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.JobPlan;
import dev.skep.sql.script.MaterializedSyntax;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.context.SessionContext;
import org.apache.flink.table.gateway.service.operation.OperationExecutor;
import org.apache.flink.table.gateway.service.result.ResultFetcher;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.resource.ResourceManager;
import org.jspecify.annotations.Nullable;

/** A session of Flink's SQL Gateway in this process, which submits its jobs to a cluster's REST address. */
public final class GatewayEngine implements SqlEngine {
    private static final String OWN_MODULE = "skep";

    private final SessionContext session;
    private final HiveDialect hiveDialect;
    private final Rehearsal rehearsal;
    private final UserFunctions userFunctions;
    private final CatalogManager catalogs;
    private final SessionCatalogs registry;
    private final Connectors connectors;
    private final Destination destination;
    private volatile @Nullable TableEnvironmentInternal latestPlanner;

    public GatewayEngine(Configuration settings, Connectors connectors, Destination destination) {
        this.connectors = connectors;
        this.destination = destination;
        this.session = SessionContext.create(
                new DefaultContext(settings, List.of()),
                SessionHandle.create(),
                SessionEnvironment.newBuilder()
                        .setSessionEndpointVersion(SqlGatewayRestAPIVersion.getDefaultVersion())
                        .registerModuleAtHead(OWN_MODULE, ConnectorFactory.asModule(connectors, this::catalog))
                        .build(),
                Executors.newCachedThreadPool());
        this.catalogs = session.getSessionState().catalogManager;
        this.userFunctions =
                new UserFunctions(session.getSessionState().functionCatalog, session.getSessionState().resourceManager);
        this.rehearsal = new Rehearsal(catalogs, session.getSessionState().functionCatalog, userFunctions);
        this.hiveDialect = new HiveDialect(
                this::planner, () -> Objects.requireNonNull(latestPlanner), session.getSessionState().functionCatalog);
        this.registry = new SessionCatalogs(session, connectors, hiveDialect, rehearsal, userFunctions);
    }

    @Override
    public void checkSyntax(Step step) {
        if (step.isAboutSettings()
                || step.merges()
                || step.isHiveQl()
                || (step.materialized().isPresent() && step.kind() == Step.Kind.DESCRIPTION)) {
            return;
        }
        try {
            // Flink parses the whole text, and then turns two statements down before it looks up any name.
            planner()
                    .getParser()
                    .parse("SHOW JOBS;\n"
                            + step.materialized()
                                    .map(MaterializedSyntax::flinkSql)
                                    .orElse(step.sql()));
        } catch (SqlParserException e) {
            throw step.failure(e, 1);
        } catch (IllegalArgumentException wellFormed) {
            // The answer hoped for.
        }
    }

    @Override
    public Step translate(Step step) {
        hiveDialect.speak(step.isHiveQl());
        return step.isHiveQl() ? step.translated(hiveDialect.translate(step.sql())) : step;
    }

    @Override
    public void rehearse(Step step) {
        if (step.kind() == Step.Kind.SESSION) {
            execute(step).close();
        } else if (step.analyzes()) {
            analysis(step);
        } else if (!step.managesJobs()) {
            Configuration job = settings();
            if (step.changesRows() || isConstant(step)) {
                job.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
            } else if (!job.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
                // A run gives it some interval, and which one makes no difference to a plan.
                job.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMinutes(1));
            }
            rehearsal.check((TableEnvironmentImpl) planner(job), step);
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
        return reader.of((TableEnvironmentImpl) planner(options), step.sql());
    }

    @Override
    public Versions versions() {
        return new SessionVersions(catalogs, connectors, registry::metastoreOf, this::zone);
    }

    @Override
    public void warmUp() {
        planner().explainSql("SELECT n + 1 FROM (VALUES (1), (2)) AS t (n) WHERE n > 1");
    }

    @Override
    public void useHive(Map<String, String> catalogOptions) {
        registry.useHive(catalogOptions);
    }

    @Override
    public void addCatalog(String name, Map<String, String> options) {
        registry.add(name, options);
    }

    private Optional<Catalog> catalog(String name) {
        return catalogs.getCatalog(name);
    }

    @Override
    public Configuration settings() {
        return new Configuration(session.getSessionConf());
    }

    @Override
    public Rows execute(Step step) {
        if (step.kind() == Step.Kind.QUERY) {
            return new Whereabouts(catalogs).explaining(() -> query(step));
        }
        boolean clientOnly = step.setting()
                .filter(setting -> setting.key().equals(ScriptReader.DIALECT_KEY))
                .isPresent();
        if (clientOnly
                || (step.createsTemporaryFunction() && userFunctions.registers(parse(planner(), step.sql())))
                || (step.createsCatalog()
                        && registry.registersOwnFactory((CreateCatalogOperation) parse(step.sql())))) {
            return Rows.NONE;
        }
        Configuration options =
                step.managesJobs() ? destination.clientOptionsFor(!step.analyzes()) : new Configuration();
        OperationExecutor executor = executor(step, scan -> Optional.empty(), (graph, bounded) -> {});
        if (step.analyzes()) {
            options.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
            Optional<Analysis> analysis = analysis(step);
            if (analysis.isPresent()) {
                analysis.get().run(executor.getTableEnvironment(session.getSessionState().resourceManager, options));
                return Rows.NONE;
            }
        }
        Runnable protectPlan = PlanFile.protection(step, this::metastore);
        ResultFetcher result = executor.executeStatement(OperationHandle.create(), options, step.sql());
        keepOwnModule();
        protectPlan.run();
        return new GatewayRows(result, false, zone(), ended -> {});
    }

    private Optional<Analysis> analysis(Step step) {
        return Analysis.of(step.sql(), planner().getCatalogManager(), registry::metastoreOf);
    }

    /** USE MODULES turns off every module that it does not name. */
    private void keepOwnModule() {
        ModuleManager modules = session.getSessionState().moduleManager;
        if (!modules.listModules().contains(OWN_MODULE)) {
            modules.useModules(Stream.concat(Stream.of(OWN_MODULE), modules.listModules().stream())
                    .toArray(String[]::new));
        }
    }

    private Rows query(Step step) {
        String sql = step.sql();
        AtomicReference<JobID> job = new AtomicReference<>();
        connectors.beginJob(new StartOffsets(Map.of()), Set.of());
        try {
            boolean updating = isUpdating(sql);
            Set<String> dirty = new TreeSet<>();
            ResultFetcher result = executor(
                            step,
                            scan -> {
                                dirty.add(scan.table().getObjectName());
                                return Optional.empty();
                            },
                            (graph, bounded) -> job.set(graph.getJobID()))
                    .executeStatement(OperationHandle.create(), sql);
            dirty.forEach(table -> connectors.warn(
                    "a SELECT passes over the dirty records of " + table + ", and does not keep them."));
            return new GatewayRows(
                    result,
                    updating,
                    zone(),
                    ended -> Optional.ofNullable(job.get()).ifPresent(id -> {
                        if (!ended) {
                            destination.clusterOf(id, settings()).ifPresent(cluster -> cluster.cancel(id));
                        } else if (!dirty.isEmpty()) {
                            destination
                                    .clusterOf(id, settings())
                                    .flatMap(cluster -> cluster.deadRecordsAtEnd(id))
                                    .ifPresent(count -> connectors.report(
                                            String.format(Locale.ROOT, "Dirty records passed over: %,d", count)));
                        }
                    }));
        } finally {
            connectors.endJob();
        }
    }

    /** Only the plan's text tells this before the first row arrives. Its top operator is the result. */
    private boolean isUpdating(String sql) {
        if (settings().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
            return false;
        }
        String plan = planner().explainSql(sql, ExplainDetail.CHANGELOG_MODE);
        int top = plan.indexOf("changelogMode=[", plan.indexOf("== Optimized Physical Plan =="));
        return !plan.startsWith("changelogMode=[I]", top);
    }

    @Override
    public Optional<JobPlan> submit(
            Step step, Configuration options, Retry earlier, Consumer<JobPlan> beforeSubmission) {
        AtomicReference<JobPlan> planned = new AtomicReference<>();
        Runnable protectPlan = PlanFile.protection(step, this::metastore);
        connectors.beginJob(earlier.startOffsets(), earlier.savedOrigins());
        try (ResourceManager resources =
                session.getSessionState().resourceManager.copy()) {
            Configuration job = settings();
            job.addAll(options);
            job.addAll(earlier.deadLetterOptions());
            DeadLetterTables deadLetters = new DeadLetterTables(catalogs, job);
            OperationExecutor executor = executor(step, scan -> Optional.of(deadLetters.of(scan)), (graph, bounded) -> {
                protectPlan.run();
                JobPlan plan = OperatorNames.assign(graph, connectors.inputs(), bounded);

                beforeSubmission.accept(plan);
                planned.set(plan);
            });
            TableEnvironmentImpl planner = (TableEnvironmentImpl) executor.getTableEnvironment(resources, options);
            step.editedTable()
                    .ifPresentOrElse(
                            table -> edit(planner, table, step.sql()),
                            () -> new Writes(catalogs).start(planner, step.sql()));
            return Optional.ofNullable(planned.get());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            connectors.endJob();
            protectPlan.run();
        }
    }

    @Override
    public boolean createsExistingTable(Step step) {
        return step.createsTableFromQuery()
                && parse(planner(), step.sql()) instanceof CreateTableASOperation create
                && new Writes(catalogs).exists(create);
    }

    private Operation parse(TableEnvironmentInternal planner, String sql) {
        return new Whereabouts(catalogs)
                .explaining(() -> planner.getParser().parse(sql).get(0));
    }

    private void edit(TableEnvironmentImpl planner, TableName name, String query) {
        try (EditedTable table = new EditedTable(catalogs, catalogs.getTableOrError(identifierOf(name)))) {
            planner.executeInternal(List.of(table.insert(planner.sqlQuery(query))));
        }
    }

    private static ObjectIdentifier identifierOf(TableName name) {
        return ObjectIdentifier.of(HIVE_CATALOG, name.database(), name.table());
    }

    @Override
    public String withIds(TableName table) {
        return EditedTable.withIds(identifierOf(table)).asSerializableString();
    }

    @Override
    public void set(String key, String value) {
        session.set(key, value);
    }

    @Override
    public List<String> modules() {
        return session.getSessionState().moduleManager.listModules().stream()
                .filter(name -> !name.equals(OWN_MODULE))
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
    public Operation parse(String sql) {
        return parse(planner(), sql);
    }

    @Override
    public List<Column> columnsOf(String query) {
        return ((QueryOperation) parse(query)).getResolvedSchema().getColumns();
    }

    @Override
    public List<ObjectIdentifier> tablesOf(String query) {
        return connectors.namedDuring(() -> parse(query));
    }

    @Override
    public String planOf(String query) {
        String plans = planner().explainSql(query);
        return plans.substring(plans.indexOf("== Optimized Physical Plan =="));
    }

    @Override
    public Optional<ContextResolvedTable> table(ObjectIdentifier name) {
        return catalogs.getTable(name);
    }

    @Override
    public void createTable(ObjectIdentifier name, CatalogTable table) {
        planner().getCatalogManager().createTable(table, name, false);
    }

    @Override
    public void dropTable(ObjectIdentifier name) {
        catalogs.dropTable(name, true);
    }

    private OperationExecutor executor(
            Step step, Function<Scan, Optional<DeadLetterTable>> deadLetterTables, JobEnvironment.Gate gate) {
        return new OperationExecutor(
                session,
                (settings, loader) -> new JobEnvironment(
                        settings,
                        loader,
                        deadLetterTables,
                        connectors::warn,
                        destination,
                        step.dialect() == Dialect.HIVE ? OverflowChecks.DECIMALS : OverflowChecks.ALL,
                        gate)) {
            @Override
            public TableEnvironmentInternal getTableEnvironment(ResourceManager resources, Configuration options) {
                TableEnvironmentInternal made =
                        PlannerCorrections.install(super.getTableEnvironment(resources, options));
                CheckingPlannerConfig.install(made.getConfig());
                latestPlanner = made;
                return made;
            }
        };
    }

    private TableEnvironmentInternal planner() {
        return planner(new Configuration());
    }

    private TableEnvironmentInternal planner(Configuration options) {
        TableEnvironmentInternal made = PlannerCorrections.install(
                session.createOperationExecutor(options).getTableEnvironment());
        latestPlanner = made;
        return made;
    }

    private ZoneId zone() {
        String zone = settings().get(TableConfigOptions.LOCAL_TIME_ZONE);
        return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                ? ZoneId.systemDefault()
                : ZoneId.of(zone);
    }

    @Override
    public Object inMemoryObjects() {
        return registry.inMemoryObjects();
    }

    @Override
    public List<String> complete(String text, String begun) {
        return new Completions(planner().getCatalogManager()).after(text, begun);
    }

    @Override
    public void close() {
        session.close();
    }
}
