package dev.skep.cli;

import dev.skep.jobs.run.FreshRequest;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunJournal.StartMode;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.script.SourceText;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs a script, or resumes it after a stop or a crash. Streaming mode unless told otherwise.")
final class RunCommand extends HomeCommand {
    private static final String EXTENSION = ".sql";

    @Parameters(paramLabel = "FILE.sql", description = "The script.")
    String file = "";

    @Option(names = "--name", paramLabel = "NAME", description = "The run's name. Default: the file's, without .sql")
    @Nullable
    String name;

    @Option(names = "--fresh", description = "Starts from the beginning, and drops the last run's state.")
    boolean fresh;

    @Option(names = "--resume", description = "Completes the last run, even if its input has changed since.")
    boolean resume;

    @Option(
            names = "--dry-run",
            description = "Lists what would not run, in the script or in a folder of them. Changes nothing.")
    boolean dryRun;

    @Option(
            names = "--detach",
            description = "Ends once the last statement has begun, and leaves the jobs to the server.")
    boolean detach;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void checkUsage() {
        if (fresh && resume) {
            throw wrongUsage("give only one of --fresh and --resume");
        }
        if (!dryRun && !RunDirectory.isName(runName())) {
            throw wrongUsage("'" + runName() + "' cannot be a run's name. Give a short --name, with no slash"
                    + " and no leading dot.");
        }
    }

    private String runName() {
        String base = file.substring(file.lastIndexOf('/') + 1);
        int stem = base.length() - EXTENSION.length();
        return name != null
                ? name
                : base.regionMatches(true, stem, EXTENSION, 0, EXTENSION.length()) ? base.substring(0, stem) : base;
    }

    @Override
    void run(CommandContext context) {
        if (dryRun) {
            new DryRun(context, options.config(SessionConfig.Mode.STREAMING)).list(file);
            return;
        }
        Path path = console().workingDirectory().resolve(file);
        RunJournal.Request request = new RunJournal.Request(
                context.workspace().environment().name(),
                path,
                console().workingDirectory(),
                name != null,
                !options.variables.isEmpty(),
                fresh ? StartMode.FRESH : resume ? StartMode.RESUME : StartMode.CHECKED,
                detach);
        RunDirectory directory = context.workspace().runs().run(runName());
        new FreshRequest(directory, request).note();
        SourceText script = SourceText.read(path, file);
        try (SqlSession session =
                new SqlSession(context.workspace(), options.config(SessionConfig.Mode.STREAMING), console())) {
            session.run(script, runName(), request, console(), context.printer())
                    .await();
        }
    }
}
