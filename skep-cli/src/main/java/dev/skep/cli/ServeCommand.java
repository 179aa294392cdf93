package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.local.Home;
import dev.skep.ops.alert.Channel;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.server.check.Checking;
import dev.skep.server.check.ChecksFile;
import dev.skep.server.monitor.Monitor;
import dev.skep.server.web.AccessControl;
import dev.skep.server.web.WebServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Serves the console and metrics, runs the checks on schedule, and sends their alerts.")
final class ServeCommand extends HomeCommand {
    private static final int SHORTEST_TOKEN = 16;

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "Checks beside the usual ones, and where alerts go. Default: ./checks.yaml, if it exists.")
    @Nullable
    String file;

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8470. With 0, any that is free.")
    int port = 8470;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "Where to listen. Default: 127.0.0.1")
    String host = "127.0.0.1";

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "Another name by which browsers or a proxy reach it.")
    List<String> names = new ArrayList<>();

    @Option(names = "--read-only", description = "Lets the console only look and query.")
    boolean readOnly;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void checkUsage() {
        if (port < 0 || port > 0xFFFF || host.isBlank()) {
            throw wrongUsage("--port takes 0 to 65535, and --host an address");
        }
    }

    @Override
    void run(CommandContext context) {
        Optional<ChecksFile> checks = Optional.ofNullable(file)
                .or(() -> Optional.of(ChecksFile.NAME)
                        .filter(name ->
                                Files.exists(console().workingDirectory().resolve(name))))
                .map(name -> Checking.read(context.workspace(), options.config(), name));
        CheckPlan plan = checks.map(ChecksFile::plan).orElse(CheckPlan.USUAL);
        List<Channel> channels = checks.map(
                        given -> given.channels(text -> context.options().withSecrets(text)))
                .orElse(List.of());
        boolean requestsCompactions =
                checks.filter(ChecksFile::requestsCompactions).isPresent();
        // Two would send each alert twice.
        try (RunDirectory.Lock only = new RunDirectory(context.home().monitor(), "serve")
                        .tryLock()
                        .orElseThrow(() -> new SkepException(ErrorCode.RUN_ACTIVE, "another skep serve has this home")
                                .withAdvice("Use that one, or give another --home."));
                HistoryDatabase history = context.history(options.config());
                Monitor monitor = new Monitor(
                        new Checking(context.workspace(), options.config(), history),
                        history,
                        plan,
                        channels,
                        console());
                Interruption.Listening listening = console().interruption().listen()) {
            AccessControl access = new AccessControl(
                    token(context.home()),
                    Stream.concat(Stream.of(host), names.stream()).toList(),
                    readOnly);
            try (WebServer server = new WebServer(
                    access,
                    history,
                    monitor::jobs,
                    RunCommand.consoleActions(context, options.config().withReadOnly(readOnly)))) {
                String address = server.start(host, port);
                monitor.start(requestsCompactions);
                context.printer()
                        .printText(address
                                + (console().variable("SKEP_TOKEN").isPresent() ? "" : "#token=" + access.token()));
                console()
                        .progress("Open that address. Alerts go to "
                                + (channels.isEmpty() ? "the console alone" : StringUtils.join(channels, ", "))
                                + ". Ctrl-C stops.");
                while (!console().interruption().isRequested()) {
                    Pause.of(Duration.ofMillis(200));
                }
            }
        }
    }

    /** It stays the same, so that an open page and Prometheus outlast a restart. */
    private String token(Home own) {
        Path stored = own.monitor().resolve("token");
        try {
            if (console().variable("SKEP_TOKEN").isEmpty() && Files.notExists(stored)) {
                byte[] random = new byte[24];
                new SecureRandom().nextBytes(random);
                Files.createFile(
                        stored, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                Files.writeString(stored, HexFormat.of().formatHex(random));
            }
            Optional<String> given = console().variable("SKEP_TOKEN");
            String token = (given.isPresent() ? given.get() : Files.readString(stored)).strip();
            if (!token.matches("[!-~]{" + SHORTEST_TOKEN + ",}")) {
                throw new SkepException(
                                ErrorCode.INVALID_CONFIGURATION,
                                "a token needs at least " + SHORTEST_TOKEN + " ASCII characters, and no space")
                        .withAdvice("Check $SKEP_TOKEN, or delete " + stored);
            }
            return token;
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot keep the token in " + stored, e.toString());
        }
    }
}
