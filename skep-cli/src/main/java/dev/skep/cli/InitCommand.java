package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.ErrorReport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "init", description = "Writes a small working project: a skep.yaml and a script.")
final class InitCommand implements Callable<Integer> {
    private static final List<String> FILES = List.of("skep.yaml", "clicks.sql");

    @ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    Skep skep;

    @Parameters(paramLabel = "DIR", arity = "0..1", description = "Default: the current directory.")
    String directory = ".";

    @Override
    public Integer call() {
        try {
            write(skep.console.workingDirectory().resolve(directory).normalize());
        } catch (SkepException e) {
            skep.console.progress(ErrorReport.of(e, false));
            return ExitCode.SOFTWARE;
        }
        skep.console.progress("""
                Wrote skep.yaml and clicks.sql. In their directory, try:
                  skep run clicks.sql
                  skep sql -e "SELECT page, COUNT(*) FROM clicks GROUP BY page\"""");
        return ExitCode.OK;
    }

    private static void write(Path project) {
        FILES.stream().map(project::resolve).filter(Files::exists).findFirst().ifPresent(file -> {
            throw new SkepException(
                    ErrorCode.INVALID_CONFIGURATION,
                    file + " exists already",
                    "Nothing was written. Give another directory.");
        });
        for (String name : FILES) {
            try (InputStream in = Objects.requireNonNull(InitCommand.class.getResourceAsStream("init/" + name))) {
                Files.copy(in, Files.createDirectories(project).resolve(name));
            } catch (IOException e) {
                throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot write to " + project, e.toString());
            }
        }
    }
}
