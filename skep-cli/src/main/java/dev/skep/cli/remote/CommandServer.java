package dev.skep.cli.remote;

import dev.skep.cli.output.Console;
import dev.skep.cli.remote.CommandChannel.Kind;
import dev.skep.cli.remote.CommandChannel.Message;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Interruption;
import dev.skep.local.RunningServer;
import dev.skep.server.security.TokenFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.ToIntBiFunction;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the commands that other processes of the home's owner hand over. It listens on loopback only. */
public final class CommandServer implements AutoCloseable {
    /** The exit status of a command that has done nothing, and has to run in its own process. */
    public static final int HANDED_BACK = -1;

    private static final Logger LOG = LoggerFactory.getLogger(CommandServer.class);
    private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LONGEST_WIND_DOWN = Duration.ofSeconds(10);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    /** A command that comes when so many run here is run by its own process. */
    private static final int MOST_CONNECTIONS = 64;

    private final ToIntBiFunction<Console, List<String>> commands;
    private final ServerSocket socket;
    private final RunningServer.CommandPort port;
    private final Semaphore places = new Semaphore(MOST_CONNECTIONS);
    private final Set<Interruption> running = ConcurrentHashMap.newKeySet();

    /** Begins to listen. The function runs one command, and returns its exit status. */
    public CommandServer(String jvm, String settings, ToIntBiFunction<Console, List<String>> commands) {
        this.commands = commands;
        try {
            this.socket = new ServerSocket(0, MOST_CONNECTIONS, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new SkepException(ErrorCode.SERVICE_FAILED, e, "cannot listen for commands", e.toString());
        }
        this.port = new RunningServer.CommandPort(
                socket.getLocalPort(), TokenFile.random(), TokenFile.random(), jvm, settings);
        SharedThreads.start("skep-commands", this::accept);
    }

    public RunningServer.CommandPort port() {
        return port;
    }

    private void accept() {
        while (!socket.isClosed()) {
            try {
                Socket connection = socket.accept();
                if (places.tryAcquire()) {
                    SharedThreads.start("skep-command", () -> serve(connection));
                } else {
                    connection.close();
                }
            } catch (IOException e) {
                LOG.debug("Cannot accept a command", e);
                Pause.of(POLL_INTERVAL);
            }
        }
    }

    private void serve(Socket connection) {
        try (connection;
                CommandChannel client = new CommandChannel(connection)) {
            client.send(Kind.HELLO, port.greeting());
            client.expectHello(port.answer(), GREETING_TIMEOUT);
            List<String> arguments = new ArrayList<>();
            Map<String, String> variables = new HashMap<>();
            boolean interactive = false;
            Message message = client.receive(CommandChannel.MOST_CHARACTERS);
            for (; message.kind() != Kind.RUN; message = client.receive(CommandChannel.MOST_CHARACTERS)) {
                if (message.kind() == Kind.TERMINAL) {
                    interactive = true;
                } else if (message.kind() == Kind.ARGUMENT) {
                    arguments.add(message.text());
                } else {
                    variables.put(
                            StringUtils.substringBefore(message.text(), '='),
                            StringUtils.substringAfter(message.text(), '='));
                }
            }
            run(client, new RemoteConsole(client, interactive, Path.of(message.text()), variables), arguments);
        } catch (IOException e) {
            LOG.info("A command's connection has ended: {}", e.toString());
        } finally {
            places.release();
        }
    }

    private void run(CommandChannel client, RemoteConsole remote, List<String> arguments) throws IOException {
        awaitAbandoned();
        Console console = remote.console();
        if (!admit(console.interruption())) {
            client.send(Kind.REFUSED, "");
            return;
        }
        try {
            SharedThreads.start("skep-command-client", remote::listen);
            int status = commands.applyAsInt(console, arguments);
            console.err().flush();
            client.send(status == HANDED_BACK ? Kind.REFUSED : Kind.EXIT, String.valueOf(status));
        } finally {
            running.remove(console.interruption());
        }
    }

    /** A killed command's locks would have ended with its process, and its retry must not find them. */
    private void awaitAbandoned() {
        List<Interruption> abandoned =
                running.stream().filter(Interruption::isAbandoned).toList();
        Instant deadline = Instant.now().plus(LONGEST_WIND_DOWN);
        while (abandoned.stream().anyMatch(running::contains) && Instant.now().isBefore(deadline)) {
            Pause.of(POLL_INTERVAL);
        }
        // One that hangs holds up only this command.
        abandoned.forEach(running::remove);
    }

    private synchronized boolean admit(Interruption command) {
        return !socket.isClosed() && running.add(command);
    }

    /** How many commands it runs for processes that still wait. */
    public long runningCommands() {
        return running.stream().filter(command -> !command.isAbandoned()).count();
    }

    /** Takes no more commands. Those that run go on. */
    @Override
    public synchronized void close() {
        IOUtils.closeQuietly(socket);
    }
}
