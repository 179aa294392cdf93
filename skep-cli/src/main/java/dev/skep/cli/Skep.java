package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.core.SkepException;
import dev.skep.jobs.Interruption;
import dev.skep.local.Home;
import dev.skep.sql.error.ErrorReport;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code skep} command. It exits with 0 for success, 1 for a failure and 2 for wrong usage. */
@Command(
        name = "skep",
        description = "Streams into Hive's transactional tables with Flink, exactly once and in place.",
        footer = "%nTry 'skep demo' first. 'skep COMMAND --help' lists a command's options.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DemoCommand.class,
            InitCommand.class,
            SqlCommand.class,
            RunCommand.class,
            TranslateCommand.class,
            JobsCommand.class,
            StartCommand.class,
            StopCommand.class,
            LogsCommand.class,
            RefreshCommand.class,
            ReconcileCommand.class,
            CheckCommand.class,
            DoctorCommand.class,
            ServeCommand.class,
            CompactCommand.class,
            CleanCommand.class,
            ServiceCommands.Up.class,
            ServiceCommands.Down.class,
            ServiceCommands.Status.class
        })
public final class Skep {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    @CommandLine.Option(names = "--version", versionHelp = true, description = "Shows Skep's version.")
    boolean version;

    final Console console;

    final Place place;

    /** Where a command runs. */
    sealed interface Place {}

    /** In the process that it was given to. */
    record OwnProcess(Handover handover) implements Place {}

    /** In the server of that home, which has those {@link ProcessFingerprint#ofSettings settings}. */
    record InServer(Home home, String settings) implements Place {}

    /** In a program that has called {@link Skep#run}. */
    record InProgram() implements Place {}

    private Skep(Console console, Place place) {
        this.console = console;
        this.place = place;
    }

    @SuppressWarnings("SystemConsoleNull") // The launcher picks the console that is null without a terminal.
    public static void main(String[] arguments) {
        System.setProperty("log4j2.configurationFile", "classpath:dev/skep/cli/log4j2.properties");
        Console console = new Console(
                System.in,
                utf8(FileDescriptor.out),
                new PrintWriter(utf8(FileDescriptor.err), true),
                System.console() != null,
                Path.of("").toAbsolutePath(),
                System.getenv(),
                new Interruption());
        // Whatever a library prints is not a result.
        System.setOut(System.err);
        for (String signal : List.of("INT", "TERM")) {
            Signals.handle(signal, () -> {
                if (!console.interruption().request()) {
                    // Leases and locks end with the process, and the journal is always up to date.
                    console.progress("Interrupted.");
                    Runtime.getRuntime().halt(1);
                }
            });
        }
        Handover handover = new Handover(console, List.of(arguments));
        OptionalInt served;
        try {
            served = handover.toLikelyHome();
        } catch (SkepException e) {
            console.progress(ErrorReport.of(e, false));
            served = OptionalInt.of(CommandLine.ExitCode.SOFTWARE);
        }
        System.exit(
                served.isPresent() ? served.getAsInt() : run(new Skep(console, new OwnProcess(handover)), arguments));
    }

    private static Writer utf8(FileDescriptor stream) {
        return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), StandardCharsets.UTF_8));
    }

    /** Runs one command in this process, and returns its exit status. */
    public static int run(Console console, String... arguments) {
        return run(new Skep(console, new InProgram()), arguments);
    }

    static int run(InServer server, Console console, List<String> arguments) {
        return run(new Skep(console, server), arguments.toArray(String[]::new));
    }

    private static int run(Skep root, String... arguments) {
        Console console = root.console;
        CommandLine commands = new CommandLine(root)
                .setOut(new PrintWriter(console.out(), true))
                .setErr(console.err())
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28)
                .setParameterExceptionHandler(Skep::wrongUsage);
        commands.getCommandSpec().version("skep " + Skep.class.getPackage().getImplementationVersion());
        return commands.execute(arguments);
    }

    private static int wrongUsage(ParameterException wrong, String[] arguments) {
        CommandLine command = wrong.getCommandLine();
        PrintWriter err = command.getErr();
        if (arguments.length == 0) {
            command.usage(err);
        } else {
            err.println("error[USAGE]: " + wrong.getMessage());
            UnmatchedArgumentException.printSuggestions(wrong, err);
            err.println("  See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        err.flush();
        return CommandLine.ExitCode.USAGE;
    }
}
