package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.KeptRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.Runs;
import dev.skep.jobs.run.SubmittedScript;
import dev.skep.local.Home;
import dev.skep.local.ServiceLauncher;
import dev.skep.ops.sql.SqlText;
import dev.skep.server.web.Actions;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ExecutionOptions;

/** Does what the console asks, as the commands would. */
record ConsoleActions(Workspace workspace, SessionOptions options, boolean readOnly) implements Actions {
    private static final Pattern UNDER_WAY = Pattern.compile("(?m): running|^Keeping the materialized");
    private static final int MOST_QUOTED = 1000;

    private SessionOptions optionsFor(Script script) {
        SessionOptions own = options.copy();
        own.mode = script.streaming() ? SessionOptions.Mode.STREAMING : SessionOptions.Mode.BATCH;
        own.dialect = script.hive() ? Dialect.HIVE : Dialect.FLINK;
        own.settings.keySet().removeAll(List.of(ScriptReader.DIALECT_KEY, ExecutionOptions.RUNTIME_MODE.key()));
        return own;
    }

    @Override
    public void execute(Script script, Caller console, ResultReceiver printer) {
        SourceText text = new SourceText("the editor", script.sql());
        try (Session session =
                new Session(workspace.with(console, printer), optionsFor(script), SessionOptions.Mode.BATCH)) {
            List<Step> draft = session.draft(text);
            draft.stream()
                    .filter(step -> readOnly && !step.onlyReads())
                    .findFirst()
                    .ifPresent(step -> {
                        throw step.failure(new SkepException(
                                ErrorCode.UNSUPPORTED_OPERATION,
                                "this console is read-only",
                                "It takes USE, SHOW, DESCRIBE, EXPLAIN, and queries without hints."));
                    });
            session.open(draft);
            try (ScriptRunner runner = session.runner()) {
                runner.run(session.reader(RunJournal.newId()).read(text));
            }
        } catch (RuntimeException e) {
            throw workspace.services().explain(e);
        }
    }

    /** As {@code skep run} in a process of its own, which outlasts the console. */
    @Override
    public void submit(String name, Script script, Caller console) {
        if (!RunDirectory.isName(name)) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "'" + name + "' cannot be a job's name",
                    "Give a short one, with no slash and no leading dot.");
        }
        Home home = workspace.home();
        KeptRun.tableOf(home.runs(), name).ifPresent(table -> {
            throw new SkepException(
                    ErrorCode.RUN_NAME_TAKEN,
                    "the name " + name + " belongs to the materialized table " + table,
                    "Give the job another name.");
        });
        // The command would refuse too, but only once it had started.
        new RunDirectory(home.runs(), name).lock().close();
        try {
            SubmittedScript submitted = SubmittedScript.write(home.runs(), name, script.sql());
            List<String> arguments = new ArrayList<>(
                    List.of("run", submitted.file().toString(), "--name=" + name, "--home=" + home.root()));
            workspace.environment().origin().ifPresent(origin -> arguments.add("--env=" + origin.name()));
            arguments.addAll(optionsFor(script).arguments());
            // The name's log is another run's until this command has been accepted.
            Path log = home.logs().resolve("run-" + name + ".log");
            Path draft = Files.createTempFile(home.logs(), "submitted-", ".log");
            Process command = ServiceLauncher.launchCommand(
                    draft, workspace.console().workingDirectory(), Skep.class, arguments.toArray(String[]::new));
            String said = "";
            boolean alive = true;
            while (alive
                    && !UNDER_WAY.matcher(said).find()
                    && !console.interruption().isRequested()) {
                Pause.of(Duration.ofMillis(300));
                alive = command.isAlive();
                said = FileUtils.readFileToString(draft.toFile(), StandardCharsets.UTF_8);
            }
            if (!alive && command.exitValue() != 0) {
                if (submitted.failed()) {
                    FileUtils.writeStringToFile(log.toFile(), said, StandardCharsets.UTF_8, true);
                }
                Files.delete(draft);
                throw said.contains("error[")
                        ? new IllegalStateException(said.substring(said.indexOf("error[")))
                        : new SkepException(
                                ErrorCode.JOB_FAILED,
                                "the command has ended with the status " + command.exitValue(),
                                StringUtils.right(said.strip(), MOST_QUOTED));
            }
            if (alive && !UNDER_WAY.matcher(said).find()) {
                console.progress(said + "The command goes on, and its progress is in " + draft + ".");
                return;
            }
            Files.move(draft, log, StandardCopyOption.ATOMIC_MOVE);
            submitted.started();
            console.progress(said + "The script is " + submitted.file() + ". " + whatFollows(alive, script));
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot submit " + name, e.toString());
        }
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
    public void stop(String name, Caller console) {
        Optional<TableName> kept = KeptRun.tableOf(workspace.home().runs(), name);
        if (kept.isPresent()) {
            execute(
                    new Script("ALTER MATERIALIZED TABLE " + SqlText.name(kept.get()) + " SUSPEND", false, false),
                    console,
                    workspace.printer());
            return;
        }
        try (Clusters clusters = Checking.clusters(workspace, options)) {
            new Runs(workspace.home().runs(), clusters)
                    .stop(name, options.where.ofStreams(workspace, clusters), console::progress);
        }
    }
}
