package dev.skep.sql.session;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.ingest.Connectors;
import dev.skep.ingest.kafka.EmbeddedBroker;
import dev.skep.jobs.Caller;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.EnvironmentOrigin;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunStore;
import dev.skep.jobs.run.Runs;
import dev.skep.ops.materialized.Schedule;
import dev.skep.sql.compat.GatewayEngine;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.FlinkOptions;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.error.StatementException;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.run.Submissions;
import dev.skep.sql.run.TableKeeper;
import dev.skep.sql.script.LocalPaths;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;

/** The parts of a SQL session: its engine, its Hive and its clusters. It starts the embedded services that its statements need. */
public final class Session implements AutoCloseable {
    private final Workspace workspace;
    private final EmbeddedServices services;
    private final Caller caller;
    private final SessionConfig config;
    private final EnvironmentOptions options;
    private final Target target;
    private final Dialect dialect;
    private final Map<String, String> givenHive;
    private final Clusters clusters;
    private final SqlEngine engine;
    private boolean usesKafka;
    private boolean connected;

    public Session(Workspace workspace, SessionConfig config, Caller caller) {
        this(
                config.hive().ignoresEnvironment() ? workspace.with(Environment.NONE) : workspace,
                config,
                caller,
                new EnvironmentOptions(workspace).hive(config));
    }

    private Session(Workspace workspace, SessionConfig config, Caller caller, Map<String, String> givenHive) {
        this.workspace = workspace;
        this.services = workspace.services();
        this.caller = caller;
        this.options = new EnvironmentOptions(workspace);
        this.config = config;
        this.givenHive = givenHive;

        Map<String, String> given = new HashMap<>(config.settings());
        this.dialect = Optional.ofNullable(given.remove(ScriptReader.DIALECT_KEY))
                .map(ScriptReader::dialectNamed)
                .orElse(config.dialect());
        String mode = given.getOrDefault(
                ExecutionOptions.RUNTIME_MODE.key(), config.mode().name());
        Environment.Jobs jobs = workspace.environment().jobs(!mode.equalsIgnoreCase(SessionConfig.Mode.BATCH.name()));
        Target named = config.targetOf(jobs);
        given.forEach((key, value) -> check(new Step.Setting(key, value), dialect, named));
        options.withSecrets(jobs.options()).forEach(given::putIfAbsent);
        given.put(ExecutionOptions.RUNTIME_MODE.key(), mode);
        given.put(DeploymentOptions.TARGET.key(), "remote");
        Configuration settings = Configuration.fromMap(given);

        this.clusters = options.clusters(givenHive, settings);
        this.target = clusters.resolve(named);
        this.engine = new GatewayEngine(
                settings,
                new Connectors(
                        workspace.workingDirectory(),
                        target.isLocal(),
                        options::withSecrets,
                        new EmbeddedBroker(
                                () -> services.addressIfRunning(EmbeddedServices.Kind.KAFKA),
                                () -> services.address(EmbeddedServices.Kind.KAFKA)),
                        caller::progress),
                new Destination(clusters, target),
                new LocalPaths(workspace.workingDirectory()));
        // Such a session's user need not be the one who has stored the passwords.
        if (config.readOnly() || config.hiveClient()) {
            engine.hidePasswords();
        }
    }

    private void check(Step.Setting setting, Dialect written, Target where) {
        boolean counts = where.isApplication() && FlinkOptions.isOfTheCluster(setting.key());
        HiveOptions.check(setting, written, counts ? warning -> {} : caller::warn);
    }

    /** An open session on the Hive and the target that a materialized table was created with. */
    public static Session keeping(Workspace workspace, MaterializedTableRun.Registration registration, Caller caller) {
        SessionConfig config = SessionConfig.of(SessionConfig.Mode.BATCH).withTarget(registration.namedTarget());
        return opened(
                new Session(
                        workspace.with(ProjectFile.environmentOf(registration)), config, caller, registration.hive()),
                List.of());
    }

    /** An open session on the same Hive and target, in which a definition means what it did. A batch also takes this session's settings. */
    public Session within(MaterializedDefinition.Surroundings surroundings, SessionConfig.Mode mode) {
        Map<String, String> settings =
                new LinkedHashMap<>(mode == SessionConfig.Mode.BATCH ? config.settings() : Map.of());
        settings.keySet()
                .removeAll(List.of(ScriptReader.DIALECT_KEY, ExecutionOptions.RUNTIME_MODE.key(), Schedule.ZONE));
        surroundings.options().forEach(settings::putIfAbsent);
        SessionConfig own = SessionConfig.of(mode)
                .withTarget(config.target().map(named -> target))
                .withSettings(settings);
        List<String> modules =
                surroundings.modules().stream().map(SqlText::name).toList();
        return opened(
                new Session(workspace, own, caller, hiveOptions()),
                Stream.concat(
                                modules.stream()
                                        .filter(name -> !name.equals("`core`"))
                                        .map(name -> "LOAD MODULE " + name),
                                Stream.of("USE MODULES " + String.join(", ", modules)))
                        .toList());
    }

    private static Session opened(Session session, List<String> statements) {
        try {
            session.open(List.of());
            statements.forEach(
                    sql -> session.engine.execute(Step.generated(sql, "")).close());
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    public MaterializedTableRun.Registration registrationOf(MaterializedDefinition definition) {
        Optional<EnvironmentOrigin> origin = workspace.environment().origin();
        return new MaterializedTableRun.Registration(
                definition.table(),
                definition.id(),
                hiveOptions(),
                origin.isPresent() && config.target().isEmpty() ? "" : target.name(),
                origin.orElse(null));
    }

    /** A script may have replaced the catalog, and the table's stream must find the same Hive without it. */
    private Map<String, String> hiveOptions() {
        return engine.replacedHive().orElse(givenHive);
    }

    /** Waits until no other command has it. */
    public MaterializedTableRun runOf(TableName table) {
        Target ofStreams = config.targetOf(workspace.environment().streaming());
        return MaterializedTableRun.open(runsFor(ofStreams), table, clusters);
    }

    /** The run of that name. A new one is shared if it needs neither the embedded Flink nor the embedded Hive. */
    public RunDirectory run(String name) {
        return runsFor(target).run(name);
    }

    private RunStore runsFor(Target where) {
        return where.isLocal() || givenHive.isEmpty()
                ? workspace.runs()
                : workspace.runs().forCluster();
    }

    public SqlEngine engine() {
        return engine;
    }

    /** Reads a script with stand-ins for the built-in variables, which needs no service. */
    public List<Step> draft(SourceText script) {
        return reader(
                        () -> {
                            usesKafka = true;
                            return "kafka:9092";
                        },
                        "draft")
                .read(script);
    }

    public ScriptReader reader(String runId) {
        return reader(() -> services.address(EmbeddedServices.Kind.KAFKA), runId);
    }

    private ScriptReader reader(Supplier<String> kafka, String runId) {
        return new ScriptReader(options.variables(config, kafka, runId), dialect, config.hiveClient());
    }

    /** Checks the steps while the services that they need start, and then connects to Hive unless it has. */
    public void open(List<Step> draft) {
        boolean needsFlink = draft.stream().anyMatch(Step::needsFlink);
        if (givenHive.isEmpty()) {
            services.start(EmbeddedServices.Kind.METASTORE);
        }
        if (usesKafka) {
            services.start(EmbeddedServices.Kind.KAFKA);
        }
        if (needsFlink && target.isLocal()) {
            services.start(EmbeddedServices.Kind.FLINK);
        }
        check(draft);
        if (!connected) {
            if (needsFlink && givenHive.isEmpty() && !services.isHeld()) {
                engine.warmUp();
            }
            engine.useHive(options.catalog(givenHive, target));
            workspace.environment().catalogs().forEach(engine::addCatalog);
            connected = true;
        }
        if (needsFlink && !target.isLocal() && !target.isApplication()) {
            // Before the first statement, so that a cluster that is down or of another Flink leaves nothing half done.
            var unused = new Destination(clusters, target).clientOptions();
        }
    }

    /** Goes through a script without running it. The built-in variables stay as they are written. */
    public void rehearse(SourceText script, Consumer<Step> passed, Consumer<StatementException> failed) {
        List<Step> steps = reader(() -> "${" + Variables.KAFKA + "}", "${" + Variables.RUN_ID + "}")
                .read(script, failed);
        open(List.of());
        for (Step written : steps) {
            Step step = written;
            try {
                check(List.of(written));
                step = engine.translate(written);
                engine.rehearse(step);
                if (engine.settings().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH) {
                    Submissions.requireResumableStream(step);
                }
            } catch (RuntimeException e) {
                failed.accept(step.failure(e));
                continue;
            }
            passed.accept(step);
        }
    }

    /** Finds the faults that can be found before the first step runs. */
    void check(List<Step> steps) {
        for (Step step : steps) {
            engine.checkSyntax(step);
            try {
                step.setting()
                        .filter(setting -> !setting.key().equals(ScriptReader.DIALECT_KEY))
                        .ifPresent(setting -> check(setting, step.dialect(), target));
            } catch (SkepException e) {
                throw step.failure(e);
            }
        }
    }

    /** Whether the scripts that have been drafted need one of the embedded services. */
    public boolean usesEmbeddedServices() {
        return target.isLocal() || givenHive.isEmpty() || usesKafka;
    }

    /** Jobs that are left running need the embedded services to outlast this process. */
    public void requireLastingServices() {
        if (usesEmbeddedServices() && !services.isHeld()) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "the embedded services that this script uses would stop with the command")
                    .withAdvice("Run 'skep up' before --detach.");
        }
    }

    public ScriptRunner runner(Journal journal, ResultReceiver results, TableKeeper tables) {
        return new ScriptRunner(
                engine, new Destination(clusters, target), journal, caller, results, tables, options::hideIn);
    }

    /** A runner for statements that Skep has written itself, which show nothing. */
    public ScriptRunner runner(Journal journal) {
        return runner(journal, ResultReceiver.NONE, TableKeeper.NONE);
    }

    public Workspace workspace() {
        return workspace;
    }

    public Caller caller() {
        return caller;
    }

    /** A journal that remembers nothing once the session has ended. */
    public Journal looseJournal() {
        return new Journal(Runs.stateOutsideRuns(workspace.runs()));
    }

    public Clusters clusters() {
        return clusters;
    }

    @Override
    public void close() {
        try (clusters) {
            engine.close();
        }
    }
}
