package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.MaterializedDefinition;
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
import dev.skep.jobs.run.KeptRun;
import dev.skep.jobs.run.Runs;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.ops.materialized.Schedule;
import dev.skep.ops.sql.SqlText;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.FlinkOptions;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.engine.GatewayEngine;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.error.StatementException;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.run.Submissions;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;

/** A command's SQL session, which starts the embedded services as its statements turn out to need them. */
final class Session implements AutoCloseable {
    private final Workspace workspace;
    private final Services services;
    private final Caller console;
    private final SessionOptions options;
    private final Site site;
    private final Target target;
    private final Dialect dialect;
    private final Map<String, String> givenHive;
    private final Clusters clusters;
    private final SqlEngine engine;
    private boolean usesKafka;

    Session(Workspace workspace, SessionOptions options, SessionOptions.Mode defaultMode) {
        this(
                workspace,
                new Site(options.embedded ? Environment.NONE : workspace.environment(), workspace.console()),
                options,
                defaultMode);
    }

    private Session(Workspace workspace, Site site, SessionOptions options, SessionOptions.Mode defaultMode) {
        this(workspace, site, options, defaultMode, site.hive(options));
    }

    private Session(
            Workspace workspace,
            Site site,
            SessionOptions options,
            SessionOptions.Mode defaultMode,
            Map<String, String> givenHive) {
        this.workspace = workspace;
        this.services = workspace.services();
        this.console = workspace.caller();
        this.site = site;
        this.options = options;
        this.givenHive = givenHive;

        Map<String, String> given = new HashMap<>(options.settings);
        this.dialect = Optional.ofNullable(given.remove(ScriptReader.DIALECT_KEY))
                .map(ScriptReader::dialectNamed)
                .orElse(options.dialect);
        String mode = given.getOrDefault(
                ExecutionOptions.RUNTIME_MODE.key(),
                Objects.requireNonNullElse(options.mode, defaultMode).name());
        Environment.Jobs jobs = site.environment().jobs(!mode.equalsIgnoreCase(SessionOptions.Mode.BATCH.name()));
        Target named = options.where.in(jobs);
        given.forEach((key, value) -> check(new Step.Setting(key, value), dialect, named));
        site.withSecrets(jobs.options()).forEach(given::putIfAbsent);
        given.put(ExecutionOptions.RUNTIME_MODE.key(), mode);
        given.put(DeploymentOptions.TARGET.key(), "remote");
        Configuration settings = Configuration.fromMap(given);

        this.clusters = site.clusters(services, givenHive, settings);
        this.target = clusters.resolve(named);
        this.engine = new GatewayEngine(
                settings,
                new Connectors(
                        workspace.console().workingDirectory(),
                        target.isLocal(),
                        site::withSecrets,
                        new EmbeddedBroker(
                                () -> services.addressIfRunning(EmbeddedServices.Kind.KAFKA),
                                () -> services.address(Service.KAFKA)),
                        console::progress),
                new Destination(clusters, target));
    }

    private void check(Step.Setting setting, Dialect written, Target where) {
        boolean counts = where.isApplication() && FlinkOptions.isOfTheCluster(setting.key());
        HiveOptions.check(setting, written, counts ? warning -> {} : console::warn);
    }

    /** An open batch session, for a command whose statements are Skep's own. */
    static Session forOperations(Workspace workspace, SessionOptions options) {
        options.mode = SessionOptions.Mode.BATCH;
        options.settings.remove(ExecutionOptions.RUNTIME_MODE.key());
        if (options.where.in(workspace.environment().batch()).isLocal()) {
            workspace.services().start(Service.FLINK);
        }
        return opened(new Session(workspace, options, SessionOptions.Mode.BATCH), List.of());
    }

    /** An open session on the Hive and the target that a table was created with. */
    static Session keeping(Workspace workspace, KeptRun.Charge charge) {
        SessionOptions options = new SessionOptions();
        options.where.target = charge.namedTarget().orElse(null);
        Site site = new Site(ProjectFile.environmentOf(charge), workspace.console());
        return opened(new Session(workspace, site, options, SessionOptions.Mode.BATCH, charge.hive()), List.of());
    }

    /** An open session on the same Hive and target, in which a definition means what it did. A batch also takes this command's -D. */
    Session within(MaterializedDefinition.Surroundings surroundings, SessionOptions.Mode mode) {
        SessionOptions own = new SessionOptions();
        own.where.target = options.where.target == null ? null : target;
        if (mode == SessionOptions.Mode.BATCH) {
            own.settings.putAll(options.settings);
            own.settings
                    .keySet()
                    .removeAll(List.of(ScriptReader.DIALECT_KEY, ExecutionOptions.RUNTIME_MODE.key(), Schedule.ZONE));
        }
        surroundings.options().forEach(own.settings::putIfAbsent);
        List<String> modules =
                surroundings.modules().stream().map(SqlText::name).toList();
        return opened(
                new Session(workspace, site, own, mode, hiveOptions()),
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

    KeptRun.Charge chargeOf(MaterializedDefinition definition) {
        Optional<EnvironmentOrigin> origin = site.environment().origin();
        return new KeptRun.Charge(
                definition.table(),
                definition.id(),
                hiveOptions(),
                origin.isPresent() && options.where.target == null ? "" : target.name(),
                origin.orElse(null));
    }

    /** A script may have replaced the catalog, and the table's stream must find the same Hive without it. */
    private Map<String, String> hiveOptions() {
        return engine.replacedHive().orElse(givenHive);
    }

    /** Waits until no other command has it. */
    KeptRun runOf(TableName table) {
        return KeptRun.open(workspace.home().runs(), table, clusters);
    }

    SqlEngine engine() {
        return engine;
    }

    /** Runs a command that is one statement. Its arguments are variables, so they stay text. */
    static void call(
            Workspace workspace,
            SessionOptions options,
            SourceText statement,
            Map<String, String> arguments,
            BiConsumer<ScriptRunner, Step> how) {
        options.variables.putAll(arguments);
        options.dialect = Dialect.FLINK;
        try (Session session = new Session(workspace, options, SessionOptions.Mode.BATCH)) {
            List<Step> steps = session.draft(statement);
            session.open(steps);
            try (ScriptRunner runner = session.runner()) {
                how.accept(runner, steps.get(0));
            }
        }
    }

    /** Reads a script with stand-ins for the built-in variables, which needs no service. */
    List<Step> draft(SourceText script) {
        return reader(
                        () -> {
                            usesKafka = true;
                            return "kafka:9092";
                        },
                        "draft")
                .read(script);
    }

    ScriptReader reader(String runId) {
        return reader(() -> services.address(Service.KAFKA), runId);
    }

    private ScriptReader reader(Supplier<String> kafka, String runId) {
        return new ScriptReader(site.variables(options, kafka, runId), dialect);
    }

    /** Checks the steps while the services that they need start, and then connects to Hive. */
    void open(List<Step> draft) {
        boolean needsFlink = draft.stream().anyMatch(Step::needsFlink);
        if (givenHive.isEmpty()) {
            services.start(Service.METASTORE);
        }
        if (usesKafka) {
            services.start(Service.KAFKA);
        }
        if (needsFlink && target.isLocal()) {
            services.start(Service.FLINK);
        }
        check(draft);
        if (needsFlink && givenHive.isEmpty() && !services.isHeld()) {
            engine.warmUp();
        }
        engine.useHive(site.catalog(givenHive, target, services));
        site.environment().catalogs().forEach(engine::addCatalog);
        if (needsFlink && !target.isLocal() && !target.isApplication()) {
            clusters.at(target);
        }
    }

    /** Goes through a script without running it. The built-in variables stay as they are written. */
    void rehearse(SourceText script, Consumer<Step> passed, Consumer<StatementException> failed) {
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

    ScriptRunner runner(Journal journal) {
        return runner(journal, true);
    }

    /** For a command that leaves its jobs running, which the embedded services must then outlast. */
    ScriptRunner detachingRunner(Journal journal) {
        if ((target.isLocal() || givenHive.isEmpty() || usesKafka) && !services.isHeld()) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "the embedded services that this script uses would stop with the command",
                    "Run 'skep up' before --detach.");
        }
        return runner(journal, false);
    }

    /** A runner that remembers nothing once the command has ended. */
    ScriptRunner runner() {
        return runner(looseJournal(), false);
    }

    /** The same, for a command that can keep materialized tables while it lasts. */
    ScriptRunner runnerThatStays() {
        return runner(looseJournal(), true);
    }

    private Journal looseJournal() {
        return new Journal(Runs.looseState(workspace.home().runs()));
    }

    private ScriptRunner runner(Journal journal, boolean stays) {
        return new ScriptRunner(
                engine,
                new Destination(clusters, target),
                journal,
                console,
                workspace.results(),
                new MaterializedStatements(workspace, this, stays));
    }

    Clusters clusters() {
        return clusters;
    }

    List<String> complete(String text, String begun) {
        return engine.complete(text, begun);
    }

    @Override
    public void close() {
        try (clusters) {
            engine.close();
        }
    }
}
