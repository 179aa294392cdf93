package dev.skep.server.web;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.KeptScript;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.Runs;
import dev.skep.jobs.run.SubmittedScript;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Does what the console asks, as the commands would. */
public final class ConsoleActions implements Actions, AutoCloseable {

    private static final Duration FOR_SUBMISSIONS = Duration.ofSeconds(10);

    private final Workspace workspace;
    private final SessionConfig config;
    private final Set<ConsoleSubmission> submissions = ConcurrentHashMap.newKeySet();

    public ConsoleActions(Workspace workspace, SessionConfig config) {
        this.workspace = workspace;
        this.config = config;
    }

    private SessionConfig configFor(Script script) {
        return config.withMode(script.streaming() ? SessionConfig.Mode.STREAMING : SessionConfig.Mode.BATCH)
                .withDialect(script.hive() ? Dialect.HIVE : Dialect.FLINK);
    }

    @Override
    public Actions readOnly() {
        return new ConsoleActions(workspace, config.withReadOnly(true));
    }

    @Override
    public void execute(Script script, Caller caller, ResultReceiver results) {
        try (SqlSession session = new SqlSession(workspace, configFor(script), caller)) {
            session.execute(new SourceText("the editor", script.sql()), caller, results)
                    .await();
        }
    }

    /** As {@code skep run --detach}. */
    @Override
    public void submit(String name, Script script, Caller caller) {
        if (!RunDirectory.isName(name)) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "'" + name + "' cannot be a job's name")
                    .withAdvice("Give a short one, with no slash and no leading dot.");
        }

        MaterializedTableRun.tableOf(workspace.runs(), name).ifPresent(table -> {
            throw new SkepException(
                            ErrorCode.RUN_NAME_TAKEN,
                            "the name " + name + " belongs to the materialized table " + table)
                    .withAdvice("Give the job another name.");
        });
        ConsoleSubmission submission = new ConsoleSubmission(caller);
        submissions.removeIf(earlier -> earlier.done().isDone());
        submissions.add(submission);
        submission.carryOut(name, own -> detach(name, script, own));
        caller.progress(whatFollows(name));
    }

    private void detach(String name, Script script, Caller caller) {
        SubmittedScript submitted;
        try {
            submitted = SubmittedScript.write(workspace.runs(), name, script.sql());
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot submit " + name, e.toString());
        }
        RunJournal.Request request = new RunJournal.Request(
                workspace.environment().name(),
                submitted.file(),
                workspace.workingDirectory(),
                true,
                !config.variables().isEmpty(),
                RunJournal.StartMode.CHECKED,
                true);
        try (SqlSession session = new SqlSession(workspace, configFor(script), caller)) {
            session.submit(new SourceText("the editor", script.sql()), name, request, caller)
                    .await();
        } catch (RuntimeException e) {
            var unused = submitted.failed();
            throw e;
        }
        submitted.started();
    }

    private String whatFollows(String name) {
        boolean endsWithServer = !workspace.services().isHeld()
                && new RunNotes(workspace.runs().run(name))
                        .script()
                        .filter(KeptScript::embedded)
                        .isPresent();
        return "The Jobs page shows how it goes on, and 'skep logs " + name + "' prints its log."
                + (endsWithServer ? " Without 'skep up' it stops with this server, and is not supervised." : "");
    }

    /** Leaves the scripts that are not yet detached to the next server, as a crash would. */
    @Override
    public void close() {
        submissions.forEach(submission -> submission.interruption().abandon());
        CompletableFuture.allOf(
                        submissions.stream().map(ConsoleSubmission::done).toArray(CompletableFuture[]::new))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, FOR_SUBMISSIONS.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void stop(String name, Caller caller) {
        Optional<TableName> kept = MaterializedTableRun.tableOf(workspace.runs(), name);
        if (kept.isPresent()) {
            execute(
                    new Script("ALTER MATERIALIZED TABLE " + SqlText.name(kept.get()) + " SUSPEND", false, false),
                    caller,
                    ResultReceiver.NONE);
            return;
        }
        EnvironmentOptions options = new EnvironmentOptions(workspace);
        try (Clusters clusters = options.clusters(config)) {
            new Runs(workspace.runs(), clusters)
                    .stop(name, options.targetOfStreams(config, clusters), caller::progress);
        }
    }
}
