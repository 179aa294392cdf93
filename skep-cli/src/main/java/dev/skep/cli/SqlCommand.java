package dev.skep.cli;

import dev.skep.sql.SqlSession;
import dev.skep.sql.script.SourceText;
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
    boolean needsOwnProcess() {
        return opensShell() || options.embedded;
    }

    private boolean opensShell() {
        return statements == null && file == null && console().interactive();
    }

    @Override
    void run(CommandContext context) {
        try (SqlSession session = new SqlSession(context.workspace(), options.config(), console())) {
            if (opensShell()) {
                session.connect();
                new Shell(context, session, verbose).run();
                return;
            }
            SourceText script = statements != null
                    ? new SourceText("-e", statements)
                    : file != null
                            ? SourceText.read(console().workingDirectory().resolve(file), file)
                            : SourceText.read(console().in(), "stdin");
            session.execute(script, console(), context.printer()).await();
        }
    }
}
