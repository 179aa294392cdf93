package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.remote.CommandClient;
import dev.skep.local.HomeServer;
import dev.skep.local.RunningServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Offers a command to its home's server. That is tried before the arguments are parsed, which would take longer than
 * a small query does. So the home is a guess, and the server hands back a command that is not its own.
 */
record Handover(Console console, List<String> arguments) {
    private static final String HOME = "--home";

    /** The others examine or manage processes, or cannot be stopped except by ending theirs. */
    private static final Set<String> COMMANDS =
            Set.of("sql", "run", "start", "stop", "jobs", "logs", "refresh", "reconcile", "check", "translate");

    static Path defaultHome(Console console) {
        return Path.of(console.variable("SKEP_HOME").orElse(".skep"));
    }

    /** Returns the exit status, or empty if the command has not run. */
    OptionalInt toLikelyHome() {
        Path home = defaultHome(console);
        for (int at = 1; at < arguments.size(); at++) {
            if (arguments.get(at - 1).equals(HOME)) {
                home = Path.of(arguments.get(at));
            } else if (arguments.get(at).startsWith(HOME + "=")) {
                home = Path.of(arguments.get(at).substring(HOME.length() + 1));
            }
        }
        return to(console.workingDirectory().resolve(home));
    }

    /** The same, for the server of that home. */
    OptionalInt to(Path home) {
        if (arguments.isEmpty()
                || !COMMANDS.contains(arguments.get(0))
                || arguments.stream().anyMatch(Handover::bindsToThisProcess)) {
            return OptionalInt.empty();
        }
        HomeServer server = HomeServer.at(home);
        Optional<RunningServer> running = server.running();
        if (running.isEmpty()) {
            return OptionalInt.empty();
        }
        RunningServer.CommandPort port = running.get().commands();
        if (port.jvm().equals(ProcessFingerprint.ofJvm())) {
            return CommandClient.run(port, console, arguments, server.log());
        }
        if (arguments.contains("--verbose")) {
            console.progress("Not using the server, which has another build, user, time zone or locale.");
        }
        return OptionalInt.empty();
    }

    /** Such files as /dev/stdin and /dev/fd/63 differ from process to process. */
    private static boolean bindsToThisProcess(String argument) {
        return argument.equals("--no-server") || argument.matches("(-f=?)?/(dev/(std|fd/|tty)|proc/).*");
    }
}
