package dev.skep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.local.HomeServer;
import dev.skep.local.RunningServer;
import dev.skep.sql.config.SessionConfig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts the server that {@code skep up} keeps beside the embedded services. It has the directory and the variables of the command. */
final class BackgroundServer {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private final CommandContext context;
    private final HomeServer process;

    BackgroundServer(CommandContext context) {
        this.context = context;
        this.process = new HomeServer(context.home());
    }

    /** Does not wait for it to answer. Empty if there is a server already. */
    Optional<Process> launch() {
        if (process.exists()) {
            return Optional.empty();
        }
        List<String> arguments = new ArrayList<>(List.of(
                Skep.class.getName(),
                "serve",
                "--background",
                "--home=" + context.home().root()));
        context.workspace().environment().origin().ifPresent(origin -> arguments.add("--env=" + origin.name()));
        return Optional.of(process.launch(
                context.console().workingDirectory(), context.console().environment(), arguments));
    }

    /** Waits until a server answers. One of another build, or with other settings, is replaced. */
    void start() {
        String own = ProcessFingerprint.ofSettings(
                context.console(), context.workspace().environment(), SessionConfig.HiveLocation.DEFAULT);
        process.running()
                .filter(server -> server.background()
                        && !(server.commands().settings().equals(own)
                                && server.commands().jvm().equals(ProcessFingerprint.ofJvm())))
                .flatMap(server -> ProcessHandle.of(server.pid()))
                .ifPresent(server -> {
                    context.console().progress("Stopping the server, which has another build or other settings");
                    server.destroy();
                    process.awaitEndOfBackground();
                });
        long logged = process.log().toFile().length();
        Optional<Process> launched = launch();
        launched.ifPresent(any -> context.console().progress("Starting the server"));
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (process.running().isEmpty()) {
            if (launched.filter(ended -> !ended.isAlive() && ended.exitValue() != 0)
                            .isPresent()
                    || Instant.now().isAfter(deadline)) {
                throw new SkepException(
                        ErrorCode.SERVICE_FAILED,
                        "the server did not start",
                        errorSince(logged),
                        "Its log is " + process.log() + ". The other services run, and commands work without it.");
            }
            Pause.of(POLL_INTERVAL);
        }
        process.running()
                .map(RunningServer::warning)
                .filter(warning -> !warning.isEmpty())
                .ifPresent(context.console()::warn);
    }

    private String errorSince(long position) {
        try (InputStream log = Files.newInputStream(process.log())) {
            var unused = log.skip(position);
            return new String(log.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("error["))
                    .findFirst()
                    .orElse("It gave no reason.");
        } catch (IOException e) {
            return e.toString();
        }
    }
}
