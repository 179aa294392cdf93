package dev.skep.cli;

import dev.skep.cli.remote.CommandServer;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.jobs.Interruption;
import dev.skep.local.HomeServer;
import dev.skep.local.ProcessLog;
import dev.skep.local.RunningServer;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.server.check.Checking;
import dev.skep.server.check.ChecksFile;
import dev.skep.server.resident.ResidentServer;
import dev.skep.server.resident.ServerSettings;
import dev.skep.server.web.ConsoleActions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.error.ErrorReport;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Runs the server: SQL for clients and commands, the supervisor, the checks and the console.")
final class ServeCommand extends HomeCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "Checks beside the usual ones, and where alerts go. Default: ./checks.yaml, if it exists.")
    @Nullable
    String file;

    @Option(names = "--background", hidden = true, description = "Internal. Serves from 'skep up' until 'skep down'.")
    boolean background;

    @Mixin
    ServerOptions server = new ServerOptions();

    @Mixin
    SessionOptions options = new SessionOptions();

    private final List<CommandServer> commandServers = new ArrayList<>();

    /** Taken at the start, since an upgrade may replace the jars under this process. */
    private String jvm = "";

    @Override
    void checkUsage() {
        server.mistake().ifPresent(mistake -> {
            throw wrongUsage(mistake);
        });
    }

    @Override
    void run(CommandContext context) {
        HomeServer process = new HomeServer(context.home());
        jvm = ProcessFingerprint.ofJvm();
        Optional<SSLContext> tls = server.tls(console());
        try (Interruption.Listening listening = console().interruption().listen()) {
            if (background) {
                process.tryBackground().ifPresent(claim -> {
                    // Its leases end first, so that 'skep down' finds the services unused.
                    try (claim;
                            Services services = context.services()) {
                        serveWhileHeld(context, process, tls);
                    }
                });
            } else {
                try (HomeServer.Claim claim = process.serveInForeground()) {
                    serve(context, process, tls, () -> true);
                }
            }
            awaitCommands();
        }
    }

    private void serveWhileHeld(CommandContext context, HomeServer process, Optional<SSLContext> tls) {
        Services services = context.services();
        while (services.isHeld() && !console().interruption().isRequested()) {
            process.tryServe().ifPresent(claim -> {
                try (claim) {
                    // With these leases, they wait for the last savepoint.
                    services.start(Service.METASTORE, Service.FLINK);
                    serve(context, process, tls, () -> services.isHeld() && !process.isWantedInForeground());
                }
            });
            if (services.isHeld()) {
                Pause.of(POLL_INTERVAL);
            }
        }
    }

    private void serve(CommandContext context, HomeServer process, Optional<SSLContext> tls, BooleanSupplier goesOn) {
        ServerSettings settings = server.settings(context, tls, background);
        SessionConfig config = options.config();
        Skep.InServer here = new Skep.InServer(
                context.home(),
                ProcessFingerprint.ofSettings(console(), context.workspace().environment(), config.hive()));
        try (HistoryDatabase history = context.history(config)) {
            ResidentServer.Checks checks;
            String warning = "";
            try {
                checks = checks(context, history);
            } catch (SkepException e) {
                if (!background) {
                    throw e;
                }
                // The streams must be supervised even so.
                checks = new ResidentServer.Checks(history, CheckPlan.USUAL, List.of(), false);
                warning = "the server runs only the usual checks, and sends no alert: " + ErrorReport.brief(e);
                console().warn(warning);
            }
            try (ConsoleActions actions =
                            new ConsoleActions(context.workspace(), config.withReadOnly(server.readOnly));
                    ResidentServer running =
                            new ResidentServer(context.workspace(), config, settings, checks, actions, console());
                    CommandServer commands = new CommandServer(
                            jvm, here.settings(), (console, arguments) -> Skep.run(here, console, arguments))) {
                commandServers.add(commands);
                process.announce(new RunningServer(
                        ProcessHandle.current().pid(), background, running.addresses(), commands.port(), warning));
                report(context, running, settings, checks);
                while (goesOn.getAsBoolean() && !console().interruption().isRequested()) {
                    ProcessLog.rotateIfLarge(process.log());
                    Pause.of(POLL_INTERVAL);
                }
                if (background
                        && !context.services().isHeld()
                        && Files.exists(context.home().runs())) {
                    running.stopStreams();
                }
            }
        }
    }

    private ResidentServer.Checks checks(CommandContext context, HistoryDatabase history) {
        return Optional.ofNullable(file)
                .or(() -> Optional.of(ChecksFile.NAME)
                        .filter(name ->
                                Files.exists(console().workingDirectory().resolve(name))))
                .map(name -> Checking.read(context.workspace(), options.config(), name))
                .map(given -> new ResidentServer.Checks(
                        history,
                        given.plan(),
                        given.channels(context.options()::withSecrets),
                        given.requestsCompactions()))
                .orElseGet(() -> new ResidentServer.Checks(history, CheckPlan.USUAL, List.of(), false));
    }

    /** In the background this goes to a log, which must not get the token. */
    private void report(
            CommandContext context, ResidentServer running, ServerSettings settings, ResidentServer.Checks checks) {
        if (background) {
            console().progress(Instant.now() + " Skep: the server is ready at " + running.addresses());
            return;
        }
        context.printer()
                .printText(running.addresses().get("console")
                        + (console().variable("SKEP_TOKEN").isPresent()
                                ? ""
                                : "#token=" + settings.credentials().token()));
        console()
                .progress("Open that address. Alerts go to "
                        + (checks.channels().isEmpty()
                                ? "the console alone"
                                : StringUtils.join(checks.channels(), ", "))
                        + ". 'skep status' shows the addresses for SQL clients. Ctrl-C stops.");
    }

    /** They would have gone on in processes of their own. */
    private void awaitCommands() {
        if (runningCommands() > 0) {
            console()
                    .progress("Waiting for the commands that run in this server: " + runningCommands()
                            + ". Another Ctrl-C ends them as a crash would.");
        }
        while (runningCommands() > 0) {
            Pause.of(POLL_INTERVAL);
        }
    }

    private long runningCommands() {
        return commandServers.stream().mapToLong(CommandServer::runningCommands).sum();
    }
}
