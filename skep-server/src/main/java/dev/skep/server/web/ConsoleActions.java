package dev.skep.server.web;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.Runs;
import dev.skep.jobs.run.SubmittedScript;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** Does what the console asks, as the commands would. */
public record ConsoleActions(Workspace workspace, SessionConfig config, Path logs, Launcher launcher)
        implements Actions {
    /** Starts {@code skep run} in a process of its own. */
    public interface Launcher {
        /** Starts the run, which writes its {@link RunStatus} to the file {@code status}. */
        Process launch(Path script, String name, SessionConfig config, Path log, Path status) throws IOException;
    }

    private static final int MOST_QUOTED = 1000;

    private SessionConfig configFor(Script script) {
        return config.withMode(script.streaming() ? SessionConfig.Mode.STREAMING : SessionConfig.Mode.BATCH)
                .withDialect(script.hive() ? Dialect.HIVE : Dialect.FLINK);
    }

    @Override
    public void execute(Script script, Caller caller, ResultReceiver results) {
        try (SqlSession session = new SqlSession(workspace, configFor(script), caller)) {
            session.execute(new SourceText("the editor", script.sql()), caller, results)
                    .await();
        }
    }

    /** As {@code skep run} in a process of its own, which outlasts the console. */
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
        // The command would refuse too, but only once it had started.
        workspace.runs().run(name).lock().close();
        try {
            Path status = Files.createTempFile(logs, "status-", ".json");
            try {
                launch(SubmittedScript.write(workspace.runs(), name, script.sql()), script, status, caller);
            } finally {
                Files.deleteIfExists(status);
            }
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot submit " + name, e.toString());
        }
    }

    private void launch(SubmittedScript submitted, Script script, Path status, Caller caller) throws IOException {
        // The name's log is another run's until this command has been accepted.
        Path log = logs.resolve("run-" + submitted.name() + ".log");
        Path draft = Files.createTempFile(logs, "submitted-", ".log");
        Process command = launcher.launch(submitted.file(), submitted.name(), configFor(script), draft, status);
        boolean alive = true;
        Optional<RunStatus> told = Optional.empty();
        while (alive
                && !told.equals(Optional.of(RunStatus.UNDER_WAY))
                && !caller.interruption().isRequested()) {
            Pause.of(Duration.ofMillis(300));
            alive = command.isAlive();
            told = RunStatus.readFrom(status);
        }
        String said = FileUtils.readFileToString(draft.toFile(), StandardCharsets.UTF_8);
        if (!alive && command.exitValue() != 0) {
            if (submitted.failed()) {
                FileUtils.writeStringToFile(log.toFile(), said, StandardCharsets.UTF_8, true);
            }
            Files.delete(draft);
            throw told.map(RunStatus::failure)
                    .map(Diagnosis::toException)
                    .orElseGet(() -> new SkepException(
                            ErrorCode.JOB_FAILED,
                            "the command has ended with the status " + command.exitValue(),
                            StringUtils.right(said.strip(), MOST_QUOTED)));
        }
        if (alive && !told.equals(Optional.of(RunStatus.UNDER_WAY))) {
            caller.progress(said + "The command goes on, and its progress is in " + draft + ".");
            return;
        }
        Files.move(draft, log, StandardCopyOption.ATOMIC_MOVE);
        submitted.started();
        caller.progress(said + "The script is " + submitted.file() + ". " + whatFollows(alive, script));
    }

    /** A batch script that has finished runs anew, and adds its rows again. */
    private static String whatFollows(boolean running, Script script) {
        if (!running) {
            return "The command has ended.";
        }
        return script.streaming()
                ? "If it is stopped before its end, submit it under the same name to resume it."
                : "The Jobs page shows how it ends.";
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
