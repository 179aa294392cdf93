package dev.skep.cli.remote;

import dev.skep.cli.output.Console;
import dev.skep.cli.remote.CommandChannel.Kind;
import dev.skep.cli.remote.CommandChannel.Message;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.Interruption;
import dev.skep.local.RunningServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;

/** The process that a command was given to, while the server runs it. */
public final class CommandClient {
    private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration CTRL_C_INTERVAL = Duration.ofMillis(20);

    private final Console console;
    private final CommandChannel server;

    private CommandClient(Console console, CommandChannel server) {
        this.console = console;
        this.server = server;
    }

    /** Returns the exit status. Empty if the server does not answer, in which case it has not got the command. */
    public static OptionalInt run(RunningServer.CommandPort port, Console console, List<String> arguments, Path log) {
        boolean sent = false;
        try (CommandChannel server = new CommandChannel(connect(port.port()))) {
            server.expectHello(port.greeting(), GREETING_TIMEOUT);
            server.send(Kind.HELLO, port.answer());
            for (String argument : arguments) {
                server.send(Kind.ARGUMENT, argument);
            }
            for (Map.Entry<String, String> variable : console.environment().entrySet()) {
                server.send(Kind.VARIABLE, variable.getKey() + "=" + variable.getValue());
            }
            if (console.interactive()) {
                server.send(Kind.TERMINAL, "");
            }
            sent = true;
            server.send(Kind.RUN, console.workingDirectory().toString());
            return new CommandClient(console, server).follow();
        } catch (IOException e) {
            if (!sent) {
                return OptionalInt.empty();
            }
            throw new SkepException(
                            ErrorCode.SERVICE_FAILED,
                            e,
                            "the server ended while it ran this command",
                            "That is as if the command had crashed: a job that it had started may go on. The server's log is "
                                    + log)
                    .withAdvice("'skep jobs' shows what runs, and 'skep run' resumes a run.");
        }
    }

    private static Socket connect(int port) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        socket.connect(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port), (int) GREETING_TIMEOUT.toMillis());
        return socket;
    }

    private OptionalInt follow() throws IOException {
        AtomicBoolean told = new AtomicBoolean();
        SharedThreads.Timer ctrlC = SharedThreads.every("skep-ctrl-c", CTRL_C_INTERVAL, () -> {
            if (console.interruption().isRequested() && !told.getAndSet(true)) {
                tell(Kind.INTERRUPT, "");
            }
        });
        try (Interruption.Listening listening = console.interruption().listen()) {
            while (true) {
                Message message = server.receive(CommandChannel.MOST_CHARACTERS);
                switch (message.kind()) {
                    case PROGRESS -> console.err().append(message.text()).flush();
                    case OUTPUT -> write(message.text());
                    // Apart, since the command may be interrupted while the input is silent.
                    case READ -> SharedThreads.start("skep-input", this::read);
                    case REFUSED -> {
                        return OptionalInt.empty();
                    }
                    case EXIT -> {
                        return OptionalInt.of(Integer.parseInt(message.text()));
                    }
                    default -> throw new ProtocolException("The server has sent " + message.kind());
                }
            }
        } finally {
            ctrlC.cancel();
        }
    }

    private void write(String text) {
        try {
            console.out().append(text).flush();
            tell(Kind.DONE, "");
        } catch (IOException e) {
            tell(Kind.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private void read() {
        try {
            byte[] bytes = new byte[1 << 16];
            tell(Kind.DONE, new String(bytes, 0, Math.max(0, console.in().read(bytes)), StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            tell(Kind.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private void tell(Kind kind, String text) {
        try {
            server.send(kind, text);
        } catch (IOException e) {
            // The loop that receives finds out too, and reports it.
        }
    }
}
