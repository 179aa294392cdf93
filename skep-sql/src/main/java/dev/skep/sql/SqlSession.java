package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunNotes;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.sql.config.HarmlessSettings;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.StatementException;
import dev.skep.sql.materialized.MaterializedStatements;
import dev.skep.sql.materialized.Reconciler;
import dev.skep.sql.materialized.Refreshes;
import dev.skep.sql.materialized.SessionBatchSql;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.session.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A SQL session: the way into Skep's engine for the command, the console and any other program.
 *
 * <ul>
 *   <li>It prints nothing. Rows and progress go to an {@link Operation}, or to the receivers that it is given.
 *   <li>Its settings, variables, temporary objects and current database are its own, so many run in one process. They
 *       share only what Hadoop and Flink keep for a whole JVM: the login, and the settings of file systems.
 *   <li>It runs one operation at a time, in order, in the background. Its other methods work on the caller's
 *       thread, and are for times when no operation runs.
 * </ul>
 */
public final class SqlSession implements AutoCloseable {
    private final Workspace workspace;
    private final SessionConfig config;
    private final CurrentOutput output;
    private final Session session;
    private final ScriptReader reader;
    private final Set<Operation> unfinished = new HashSet<>();
    private final ExecutorService thread = SharedThreads.group("skep-session", 1);
    private volatile boolean hasRead;
    private volatile @Nullable ScriptRunner interactive;

    /**
     * Checks the settings. Hive and Flink are not asked before the first statement.
     *
     * @param owner gets the progress of all that is not part of an operation
     */
    public SqlSession(Workspace workspace, SessionConfig config, Caller owner) {
        this.workspace = workspace;
        this.config = config;
        this.output = new CurrentOutput(owner);
        this.session = new Session(workspace, config, output);
        this.reader = session.reader(RunJournal.newId());
    }

    /** A batch session that is connected to Hive, for refreshes, comparisons and checks. */
    public static SqlSession forBatchJobs(Workspace workspace, SessionConfig config, Caller owner) {
        if (config.targetOf(workspace.environment().batch()).isLocal()) {
            workspace.services().start(EmbeddedServices.Kind.FLINK);
        }
        SqlSession opened = new SqlSession(workspace, config.withMode(SessionConfig.Mode.BATCH), owner);
        try {
            opened.connect();
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    /** Connects to Hive now, if that has not been done. */
    public void connect() {
        session.open(List.of());
    }

    /** Runs a script until its last job has ended. The operation holds the rows and the progress. */
    public Operation execute(SourceText script) {
        BufferedOutput buffer = new BufferedOutput();
        return start(() -> runWhole(script), buffer, buffer, buffer);
    }

    /** The same, for rows and progress that are wanted as they arrive. The script waits for its receivers. */
    public Operation execute(SourceText script, Caller caller, ResultReceiver results) {
        return start(() -> runWhole(script), caller, results, new BufferedOutput());
    }

    /**
     * Runs statements as a prompt does. An endless job goes on after them, and materialized tables are kept current,
     * until the session is closed.
     */
    public Operation executeInteractively(SourceText statements, Caller caller, ResultReceiver results) {
        return start(() -> runInteractively(statements), caller, results, new BufferedOutput());
    }

    /**
     * Runs statements for a client of the server, which can take one result: only the last statement may have one. An
     * endless job goes on by itself, also once the session is closed.
     */
    public Operation executeForClient(SourceText statements, Caller caller, ResultReceiver results) {
        return executeForClient(statements, Map.of(), caller, results);
    }

    /** The same, with some settings that hold for these statements alone. */
    public Operation executeForClient(
            SourceText statements, Map<String, String> overlay, Caller caller, ResultReceiver results) {
        ClientSettings settings = new ClientSettings(session.engine(), config);
        return start(
                () -> settings.during(overlay, output::warn, () -> runForClient(statements)),
                caller,
                results,
                new BufferedOutput());
    }

    /** That of the next statement. It may be asked while an operation runs. */
    public Dialect dialect() {
        return reader.dialect();
    }

    /** The settings that a client may see, without secrets. They may be asked while an operation runs. */
    public Map<String, String> shownSettings() {
        return new ClientSettings(session.engine(), config).shown(dialect());
    }

    /** Gives a variable a value for the later statements, as a SET in Hive's dialect does. It sets no option. */
    public synchronized void define(String key, String value) {
        thread.execute(() -> reader.define(key, value));
    }

    /** Runs a script as the run of that name, or resumes that run. The operation holds the rows and the progress. */
    public Operation run(SourceText script, String name, RunJournal.Request request) {
        BufferedOutput buffer = new BufferedOutput();
        return start(
                () -> runByName(script, name, request, RunTry.Origin.COMMAND, buffer, buffer), buffer, buffer, buffer);
    }

    /** The same, for rows and progress that are wanted as they arrive. */
    public Operation run(
            SourceText script, String name, RunJournal.Request request, Caller caller, ResultReceiver results) {
        return start(
                () -> runByName(script, name, request, RunTry.Origin.COMMAND, caller, results),
                caller,
                results,
                new BufferedOutput());
    }

    /** Detaches a run for a server, which supervises it from its first job on, and keeps the embedded services running. */
    public Operation submit(SourceText script, String name, RunJournal.Request request, Caller caller) {
        ResultReceiver none = ResultReceiver.NONE;
        return start(
                () -> runByName(script, name, request, RunTry.Origin.CONSOLE, caller, none),
                caller,
                none,
                new BufferedOutput());
    }

    /** For a run whose lock the caller holds. */
    Operation resume(SourceText script, RunJournal.Request request, RunTry attempt, ResultReceiver results) {
        return start(
                () -> runLocked(script, draftOfRun(script), request, attempt), attempt, results, new BufferedOutput());
    }

    private synchronized Operation start(Runnable work, Caller caller, ResultReceiver results, BufferedOutput buffer) {
        AtomicBoolean waiting = new AtomicBoolean(true);
        CompletableFuture<?> done = CompletableFuture.runAsync(
                () -> {
                    try {
                        if (waiting.getAndSet(false)) {
                            output.redirectDuring(work, caller, results);
                        } else {
                            throw Operation.withdrawn();
                        }
                    } catch (RuntimeException e) {
                        throw session.workspace().services().explain(e);
                    }
                },
                thread);
        Operation operation = new Operation(done, waiting, caller.interruption(), buffer);
        unfinished.removeIf(Operation::isDone);
        unfinished.add(operation);
        return operation;
    }

    private void runWhole(SourceText script) {
        List<Step> steps = read(script);
        try (ScriptRunner runner =
                session.runner(session.looseJournal(), output, new MaterializedStatements(session, output, false))) {
            runner.run(steps);
        }
    }

    private void runInteractively(SourceText statements) {
        List<Step> steps = read(statements);
        ScriptRunner runner = interactive;
        if (runner == null) {
            runner = session.runner(session.looseJournal(), output, new MaterializedStatements(session, output, true));
            interactive = runner;
        }
        runner.runTyped(steps);
    }

    private void runForClient(SourceText statements) {
        List<Step> steps = read(statements);
        steps.stream()
                .limit(Math.max(0, steps.size() - 1))
                .filter(step -> step.kind() == Step.Kind.QUERY || step.kind() == Step.Kind.DESCRIPTION)
                .findFirst()
                .ifPresent(step -> {
                    throw step.failure(new SkepException(
                                    ErrorCode.UNSUPPORTED_OPERATION,
                                    "only the last statement of a request can have a result")
                            .withAdvice("Send the statements one at a time."));
                });
        try (ScriptRunner runner =
                session.runner(session.looseJournal(), output, new MaterializedStatements(session, output, false))) {
            runner.runTyped(steps);
            if (runner.leaveJobs()) {
                output.progress(
                        "The job goes on until 'skep stop' with its id. For one that is resumed after a crash, use 'skep run --detach'.");
            }
        }
    }

    /**
     * The first script is drafted first, so that its mistakes show while the services are still starting. A later one
     * may use the dialect and the variables that earlier ones have set, which only the session's reader knows.
     */
    private List<Step> read(SourceText script) {
        if (!hasRead) {
            List<Step> draft = permitted(session.draft(script));
            session.open(draft);
            hasRead = true;
            return reader.reread(script, draft);
        }
        List<Step> steps = permitted(reader.read(script));
        session.open(steps);
        return steps;
    }

    /** A run's script is read by itself, so that its statements have the same keys in every session. */
    private List<Step> draftOfRun(SourceText script) {
        List<Step> draft = permitted(session.draft(script));
        if (draft.isEmpty()) {
            throw new SkepException(ErrorCode.INVALID_SQL, script.name() + " holds no statement");
        }
        return draft;
    }

    private void runByName(
            SourceText script,
            String name,
            RunJournal.Request request,
            RunTry.Origin origin,
            Caller caller,
            ResultReceiver results) {
        List<Step> draft = draftOfRun(script);
        RunDirectory directory = session.run(name);
        try (RunDirectory.Lock lock = new RunNotes(directory).lockForCommand()) {
            RunTry attempt = new RunTry(directory, origin, request.detach(), caller);
            output.redirectDuring(
                    () -> attempt.carryOut(() -> runLocked(script, draft, request, attempt)), attempt, results);
        }
    }

    private void runLocked(SourceText script, List<Step> draft, RunJournal.Request request, RunTry attempt) {
        if (request.detach() && attempt.origin() == RunTry.Origin.COMMAND) {
            session.requireLastingServices();
        }
        try (RunJournal journal = RunJournal.openLocked(
                attempt.directory(),
                draft,
                request,
                attempt.origin().onlyResumes(),
                session.clusters(),
                output::progress)) {
            attempt.accept(
                    journal, KeptCommand.keep(script, request, workspace, config, session.usesEmbeddedServices()));
            try (ScriptRunner runner =
                    session.runner(journal, output, new MaterializedStatements(session, output, !request.detach()))) {
                session.open(draft);
                List<Step> steps = session.reader(journal.id()).reread(script, draft);
                if (request.detach()) {
                    detach(runner, steps, attempt.origin().onlyResumes());
                    attempt.warnUnlessServed(session.workspace().services());
                } else {
                    runner.run(steps);
                }
            }
        }
    }

    /** One job that cannot be resumed is no reason to stop the run's others. */
    private static void detach(ScriptRunner runner, List<Step> steps, boolean resumed) {
        try {
            runner.detach(steps);
        } finally {
            if (resumed) {
                var unused = runner.leaveJobs();
            }
        }
    }

    private List<Step> permitted(List<Step> steps) {
        steps.stream()
                .filter(step -> config.readOnly() && !step.onlyReads() && !HarmlessSettings.allow(step))
                .findFirst()
                .ifPresent(step -> {
                    throw step.failure(
                            new SkepException(
                                    ErrorCode.UNSUPPORTED_OPERATION,
                                    "this session is read-only",
                                    "It takes USE, SHOW, DESCRIBE, EXPLAIN, queries without hints, and SET of a variable, the dialect, the mode or the time zone."));
                });
        return steps;
    }

    /** Reports on the jobs that interactive statements have left running, and throws if one has failed. */
    public void checkJobs() {
        Optional.ofNullable(interactive).ifPresent(ScriptRunner::checkJobs);
    }

    /**
     * Goes through a script without running it. The session is good for nothing else afterwards.
     *
     * @param passed gets each statement that would run, in Flink SQL
     */
    public void rehearse(SourceText script, Consumer<Step> passed, Consumer<StatementException> failed) {
        session.rehearse(script, passed, failed);
    }

    /** Whether the text ends at the end of a statement, so that a prompt need not wait for more. */
    public boolean isComplete(String text) {
        return reader.isComplete(text);
    }

    /** Candidates for a word that has been begun, after some text. */
    public List<String> complete(String text, String begun) {
        return session.engine().complete(text, begun);
    }

    /** A query of the session's dialect, in Flink SQL. Empty unless the text is exactly one query. */
    public Optional<String> translateQuery(SourceText query) {
        List<Step> steps = reader.read(query);
        return steps.size() == 1 && steps.get(0).kind() == Step.Kind.QUERY
                ? Optional.of(session.engine().translate(steps.get(0)).sql())
                : Optional.empty();
    }

    /** That of the session's Hive, once it is connected. */
    public MetastoreConnection metastore() {
        return session.engine().metastore();
    }

    public Refreshes refreshes() {
        return new Refreshes(session);
    }

    public Reconciler reconciler(ComparisonOptions options) {
        return new Reconciler(session, options);
    }

    /** For queries that Skep writes itself. */
    public SessionBatchSql batchSql() {
        return SessionBatchSql.in(session);
    }

    /** Cancels the operations that have not ended, and stops the jobs that interactive statements have left running. */
    @Override
    public synchronized void close() {
        if (thread.isShutdown()) {
            return;
        }
        unfinished.stream().filter(operation -> !operation.isDone()).forEach(Operation::cancel);
        CompletableFuture<?> idle = CompletableFuture.runAsync(() -> {}, thread);
        thread.shutdown();
        idle.join();
        try (session) {
            Optional.ofNullable(interactive).ifPresent(ScriptRunner::close);
        }
    }
}
