package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Format;
import dev.skep.cli.output.Printer;
import dev.skep.cli.remote.CommandServer;
import dev.skep.local.Home;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.OutputClosedException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What all commands share: a home, a way to print, and one way to fail. */
abstract class HomeCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec spec;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            description =
                    "Skep's own state, and the embedded warehouse. Default: the environment's, $SKEP_HOME or ./.skep")
    @Nullable
    String home;

    @Option(
            names = "--env",
            paramLabel = "NAME",
            description = "An environment of ./skep.yaml. Default: $SKEP_ENV, else the file's default.")
    @Nullable
    String environment;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv, tsv or json.")
    Format format = Format.TABLE;

    @Option(names = "--no-header", description = "Leaves out the column names.")
    boolean noHeader;

    @Option(names = "--verbose", description = "Adds the trace to an error.")
    boolean verbose;

    @Option(names = "--no-server", description = "Works in this process, also if the home's server runs.")
    boolean noServer;

    /** Whether the server must hand it back, although it runs others of its name. */
    boolean needsOwnProcess() {
        return false;
    }

    /** Checks what picocli cannot, before the home is touched. */
    void checkUsage() {}

    abstract void run(CommandContext context);

    @Override
    public final Integer call() {
        if (home != null && home.isBlank()) {
            throw wrongUsage("--home needs a directory");
        }
        checkUsage();
        Console console = console();
        try {
            OptionalInt elsewhere = elsewhere();
            return elsewhere.isPresent() ? elsewhere.getAsInt() : runHere(console);
        } catch (OutputClosedException e) {
            return ExitCode.OK;
        } catch (RuntimeException | LinkageError | AssertionError | VirtualMachineError e) {
            // Calcite reports some faults in SQL as errors.
            console.progress(ErrorReport.of(e, verbose));
            return ExitCode.SOFTWARE;
        }
    }

    private int runHere(Console console) {
        try (CommandContext context = open(console)) {
            try {
                run(context);
            } catch (RuntimeException e) {
                throw context.services().explain(e);
            }
            return ExitCode.OK;
        }
    }

    /** The exit status, unless the command has to run in this process. */
    private OptionalInt elsewhere() {
        Skep.Place place = ((Skep) spec.root().userObject()).place;
        if (place instanceof Skep.InServer server && !fits(server)) {
            return OptionalInt.of(CommandServer.HANDED_BACK);
        }
        if (place instanceof Skep.OwnProcess own) {
            // Only skep.yaml can name a home that the start of the process has not tried.
            return project(console())
                    .flatMap(ProjectFile::home)
                    .filter(named -> home == null)
                    .map(named -> own.handover().to(console().workingDirectory().resolve(named)))
                    .orElse(OptionalInt.empty());
        }
        return OptionalInt.empty();
    }

    private boolean fits(Skep.InServer server) {
        Optional<ProjectFile> project = project(console());
        if (noServer || needsOwnProcess() || !server.home().isAt(homeDirectory(console(), project))) {
            return false;
        }
        boolean same = server.settings()
                .equals(ProcessFingerprint.ofSettings(
                        console(), project.map(ProjectFile::environment).orElse(Environment.NONE), hiveLocation()));
        if (!same && verbose) {
            console().progress("Not using the server, which has another Hive, login or environment.");
        }
        return same;
    }

    private SessionConfig.HiveLocation hiveLocation() {
        return new SessionConfig.HiveLocation(given("--hive-conf-dir"), given("--metastore"), false);
    }

    private Optional<String> given(String option) {
        return Optional.ofNullable(spec.findOption(option)).map(found -> found.<String>getValue());
    }

    CommandContext open(Console console) {
        Optional<ProjectFile> project = project(console);
        return new CommandContext(
                homeAt(homeDirectory(console, project)),
                project,
                console,
                new Printer(console.out(), format, !noHeader));
    }

    private Path homeDirectory(Console console, Optional<ProjectFile> project) {
        return console.workingDirectory()
                .resolve(Optional.ofNullable(home)
                        .map(Path::of)
                        .or(() -> project.flatMap(ProjectFile::home))
                        .orElseGet(() -> Handover.defaultHome(console)));
    }

    Home homeAt(Path directory) {
        return Home.open(directory);
    }

    Optional<ProjectFile> project(Console console) {
        return ProjectFile.in(
                console.workingDirectory(), Optional.ofNullable(environment).or(() -> console.variable("SKEP_ENV")));
    }

    final Console console() {
        return ((Skep) spec.root().userObject()).console;
    }

    final ParameterException wrongUsage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
