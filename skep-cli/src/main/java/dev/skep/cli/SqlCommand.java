package dev.skep.cli;

import dev.skep.jobs.run.RunJournal;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.SourceText;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "sql", description = "Runs statements, or opens a shell. Batch mode unless told otherwise.")
final class SqlCommand extends HomeCommand {
    @Option(names = "-e", paramLabel = "SQL", description = "The statements. Without it, they are read from the input.")
    @Nullable
    String statements;

    @Option(
            names = "-f",
            paramLabel = "FILE.sql",
            description = "A file of statements, which is run from its start each time.")
    @Nullable
    String file;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void checkUsage() {
        if (statements != null && file != null) {
            throw wrongUsage("give only one of -e and -f");
        }
    }

    @Override
    void run(Workspace workspace) {
        try (Session session = new Session(workspace, options, SessionOptions.Mode.BATCH)) {
            if (statements == null && file == null && console().interactive()) {
                session.open(List.of());
                new Shell(workspace, session, verbose).run();
                return;
            }
            SourceText script = statements != null
                    ? new SourceText("-e", statements)
                    : file != null
                            ? SourceText.read(console().workingDirectory().resolve(file), file)
                            : SourceText.read(console().in(), "stdin");
            session.open(session.draft(script));
            try (ScriptRunner runner = session.runner()) {
                runner.run(session.reader(RunJournal.newId()).read(script));
            }
        }
    }
}
