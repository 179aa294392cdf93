package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Format;
import dev.skep.cli.output.Printer;
import dev.skep.cli.remote.CommandClient;
import dev.skep.local.Home;
import dev.skep.local.HomeServer;
import dev.skep.local.RunningServer;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.OutputClosedException;
import java.nio.file.Path;
import java.util.List;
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

    /** Whether the home's server can run it. That takes a command which needs no terminal, and which Ctrl-C can stop. */
    boolean canGoThroughServer() {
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
        try (CommandContext context = open(console)) {
            OptionalInt served = throughServer(context);
            if (served.isPresent()) {
                return served.getAsInt();
            }
            try {
                run(context);
            } catch (RuntimeException e) {
                throw context.services().explain(e);
            }
            return ExitCode.OK;
        } catch (OutputClosedException e) {
            return ExitCode.OK;
        } catch (RuntimeException | LinkageError | AssertionError | VirtualMachineError e) {
            // Calcite reports some faults in SQL as errors.
            console.progress(ErrorReport.of(e, verbose));
            return ExitCode.SOFTWARE;
        }
    }

    /** The exit status, or empty if the command has to run here. */
    private OptionalInt throughServer(CommandContext context) {
        List<String> arguments = spec.root().commandLine().getParseResult().originalArgs();
        // Such files as /dev/stdin and /dev/fd/63 are this process's own.
        if (noServer
                || !((Skep) spec.root().userObject()).ownsProcess
                || !canGoThroughServer()
                || arguments.stream().anyMatch(argument -> argument.matches("(-f|.*=)?/(dev|proc)/.*"))) {
            return OptionalInt.empty();
        }
        HomeServer process = new HomeServer(context.home());
        Optional<RunningServer.CommandPort> port = process.running().map(RunningServer::commands);
        if (port.isEmpty()) {
            return OptionalInt.empty();
        }
        if (!port.get()
                .fingerprint()
                .equals(ProcessFingerprint.of(console(), context.workspace().environment(), hiveLocation()))) {
            if (verbose) {
                console().progress("Not using the server, which has another build, Hive, login or time zone.");
            }
            return OptionalInt.empty();
        }
        return CommandClient.run(port.get(), console(), arguments, process.log());
    }

    private SessionConfig.HiveLocation hiveLocation() {
        return new SessionConfig.HiveLocation(given("--hive-conf-dir"), given("--metastore"), false);
    }

    private Optional<String> given(String option) {
        return Optional.ofNullable(spec.findOption(option)).map(found -> found.<String>getValue());
    }

    CommandContext open(Console console) {
        Optional<ProjectFile> project = project(console);
        Path directory = Optional.ofNullable(home)
                .map(Path::of)
                .or(() -> project.flatMap(ProjectFile::home))
                .orElseGet(() -> Path.of(console.variable("SKEP_HOME").orElse(".skep")));
        return new CommandContext(
                homeAt(console.workingDirectory().resolve(directory)),
                project,
                console,
                new Printer(console.out(), format, !noHeader));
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
