package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.local.HomeServer;
import dev.skep.server.resident.ServerSettings;
import dev.skep.server.security.Credentials;
import dev.skep.server.security.ListenAddress;
import dev.skep.server.security.ServerTls;
import dev.skep.server.security.TokenFile;
import dev.skep.server.session.ServerLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code skep serve} listens, for whom, and within which limits. */
final class ServerOptions {
    private static final int CONSOLE_PORT = 8470;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The console's. Default: 8470. With 0, any that is free.")
    @Nullable
    Integer port;

    @Option(
            names = "--sql-port",
            paramLabel = "PORT",
            description = "For Hive's clients. Default: the one that this home had last time.")
    @Nullable
    Integer sqlPort;

    @Option(
            names = "--gateway-port",
            paramLabel = "PORT",
            description = "For Flink's SQL Client. Default: the one that this home had last time.")
    @Nullable
    Integer gatewayPort;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "Where to listen. Default: 127.0.0.1. Any but loopback needs TLS.")
    String host = "127.0.0.1";

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "Another name by which browsers or a proxy reach it.")
    List<String> names = new ArrayList<>();

    @Option(
            names = "--tls-keystore",
            paramLabel = "FILE",
            description = "The certificate and key for TLS, as PKCS #12 or JKS. Its password is $SKEP_TLS_PASSWORD.")
    @Nullable
    String keyStore;

    @Option(names = "--tls-proxy", description = "Says that a proxy in front does TLS.")
    boolean tlsProxy;

    @Option(names = "--read-only", description = "Lets the console and all clients only look and query.")
    boolean readOnly;

    @Option(
            names = "--max-sessions",
            paramLabel = "N",
            description = "How many sessions clients can have open. Default: 100")
    int sessions = ServerLimits.DEFAULT.sessions();

    @Option(
            names = "--idle-timeout",
            paramLabel = "SECONDS",
            description = "Closes a session that has been idle for so long. Default: 3600")
    int idleSeconds = (int) ServerLimits.DEFAULT.idleTimeout().toSeconds();

    @Option(
            names = "--max-result",
            paramLabel = "MB",
            description = "How much of a session's results can wait to be fetched. Default: 1024")
    int resultMegabytes = (int) (ServerLimits.DEFAULT.resultBytes() >> 20);

    /** What picocli cannot check. */
    Optional<String> mistake() {
        if (host.isBlank()
                || Stream.of(port, sqlPort, gatewayPort)
                        .anyMatch(given -> given != null && (given < 0 || given > 0xFFFF))) {
            return Optional.of("--port takes 0 to 65535, and --host an address");
        }
        return sessions < 1 || idleSeconds < 1 || resultMegabytes < 1
                ? Optional.of("--max-sessions, --idle-timeout and --max-result take a number above 0")
                : Optional.empty();
    }

    /** Checks the address and reads the key. Empty for plain connections. */
    Optional<SSLContext> tls(Console console) {
        if (keyStore == null && !tlsProxy) {
            ServerTls.requireLoopback(host);
        }
        return Optional.ofNullable(keyStore)
                .map(file -> ServerTls.load(
                        console.workingDirectory().resolve(file),
                        console.environment().getOrDefault("SKEP_TLS_PASSWORD", "")));
    }

    /** For the process that is the home's server now. That in the background must not need a port that another home's has. */
    ServerSettings settings(CommandContext context, Optional<SSLContext> tls, boolean background) {
        HomeServer process = new HomeServer(context.home());
        return new ServerSettings(
                new Credentials(
                        token(context, "token", "SKEP_TOKEN"),
                        token(context, "read-token", "SKEP_READ_TOKEN"),
                        readOnly),
                new ListenAddress(
                        host,
                        Objects.requireNonNullElseGet(port, () -> background ? process.port("console") : CONSOLE_PORT),
                        tls),
                new ListenAddress(host, Objects.requireNonNullElseGet(sqlPort, () -> process.port("sql")), tls),
                new ListenAddress(host, Objects.requireNonNullElseGet(gatewayPort, () -> process.port("gateway")), tls),
                Stream.concat(Stream.of(host), names.stream()).toList(),
                new ServerLimits(
                        sessions,
                        Duration.ofSeconds(idleSeconds),
                        ServerLimits.DEFAULT.operations(),
                        ServerLimits.DEFAULT.requestBytes(),
                        (long) resultMegabytes << 20));
    }

    private static String token(CommandContext context, String file, String variable) {
        return TokenFile.read(
                context.home().monitor().resolve(file),
                variable,
                context.console().variable(variable));
    }
}
