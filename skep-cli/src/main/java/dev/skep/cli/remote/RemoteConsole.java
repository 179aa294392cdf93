package dev.skep.cli.remote;

import dev.skep.cli.output.Console;
import dev.skep.cli.remote.CommandChannel.Kind;
import dev.skep.cli.remote.CommandChannel.Message;
import dev.skep.jobs.Interruption;
import java.io.BufferedWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.commons.io.function.IOConsumer;

/** The server's end of one command: a console whose streams and Ctrl-C are those of the command's own process. */
final class RemoteConsole {
    private final CommandChannel client;
    private final BlockingQueue<Message> replies = new LinkedBlockingQueue<>();
    private final Console console;
    private volatile boolean gone;

    RemoteConsole(CommandChannel client, boolean interactive, Path workingDirectory, Map<String, String> variables) {
        this.client = client;
        this.console = new Console(
                new Input(),
                new BufferedWriter(writer(text -> ask(Kind.OUTPUT, text)), 1 << 15),
                new PrintWriter(new BufferedWriter(writer(text -> client.send(Kind.PROGRESS, text))), true),
                interactive,
                workingDirectory,
                variables,
                new Interruption());
    }

    Console console() {
        return console;
    }

    /** Takes the client's messages until it has gone. A command that it leaves behind ends as in a crash. */
    void listen() {
        try {
            while (true) {
                Message message = client.receive(CommandChannel.MOST_CHARACTERS);
                if (message.kind() != Kind.INTERRUPT) {
                    replies.add(message);
                } else if (!console.interruption().request()) {
                    console.interruption().abandon();
                    console.progress("Interrupted.");
                    client.send(Kind.EXIT, "1");
                    return;
                }
            }
        } catch (IOException ended) {
            console.interruption().abandon();
        } finally {
            gone = true;
            replies.add(new Message(Kind.FAILED, "The command's process has ended"));
        }
    }

    private synchronized String ask(Kind kind, String text) throws IOException {
        if (gone) {
            throw new IOException("The command's process has ended");
        }
        try {
            client.send(kind, text);
        } catch (IOException e) {
            console.interruption().abandon();
            throw e;
        }
        try {
            Message reply = replies.take();
            if (reply.kind() != Kind.DONE) {
                throw new IOException(reply.text());
            }
            return reply.text();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private static Writer writer(IOConsumer<String> sink) {
        return new Writer() {
            @Override
            public void write(char[] characters, int offset, int length) throws IOException {
                sink.accept(new String(characters, offset, length));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
    }

    /** Read only when the command asks, since a shell's loop may need the input that it leaves. */
    private final class Input extends InputStream {
        private ByteArrayInputStream received = new ByteArrayInputStream(new byte[0]);

        private InputStream filled() throws IOException {
            if (received.available() == 0) {
                received = new ByteArrayInputStream(ask(Kind.READ, "").getBytes(StandardCharsets.ISO_8859_1));
            }
            return received;
        }

        @Override
        public int read() throws IOException {
            return filled().read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return length == 0 ? 0 : filled().read(bytes, offset, length);
        }
    }
}
