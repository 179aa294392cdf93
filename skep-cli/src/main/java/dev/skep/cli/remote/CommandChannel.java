package dev.skep.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import org.apache.commons.lang3.EnumUtils;

/** The messages between a command's own process and the server. Both are of the same build, so the form can change freely. */
final class CommandChannel implements AutoCloseable {
    static final int MOST_CHARACTERS = 8 << 20;

    enum Kind {
        /** From each side in turn, the server first: its proof that it can read the home. */
        HELLO,
        ARGUMENT,
        /** As NAME=VALUE. */
        VARIABLE,
        /** Says that a person types the input. */
        TERMINAL,
        /** With the working directory. It ends the request. */
        RUN,
        /** Text for the standard output, which gets DONE or FAILED. */
        OUTPUT,
        PROGRESS,
        /** Asks for standard input, and gets DONE with a character for each byte, or FAILED. */
        READ,
        DONE,
        FAILED,
        INTERRUPT,
        /** The server has not begun the command, and will not. */
        REFUSED,
        EXIT
    }

    record Message(Kind kind, String text) {}

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    CommandChannel(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    synchronized void send(Kind kind, String text) throws IOException {
        // As characters, since a piece of the output may end between the two that make a pair.
        ByteBuffer bytes = ByteBuffer.allocate(text.length() * Character.BYTES);
        bytes.asCharBuffer().put(text);
        out.writeByte(kind.name().length());
        out.writeBytes(kind.name());
        out.writeInt(text.length());
        out.write(bytes.array());
        out.flush();
    }

    Message receive(int mostCharacters) throws IOException {
        Kind kind = EnumUtils.getEnum(Kind.class, new String(in.readNBytes(in.readUnsignedByte()), UTF_8));
        int length = in.readInt();
        if (kind == null || length < 0 || length > mostCharacters) {
            throw new ProtocolException("The message is malformed or too large");
        }
        byte[] bytes = new byte[length * Character.BYTES];
        in.readFully(bytes);
        return new Message(kind, ByteBuffer.wrap(bytes).asCharBuffer().toString());
    }

    /** Fails unless the other side says that, and soon. */
    void expectHello(String proof, Duration patience) throws IOException {
        socket.setSoTimeout((int) patience.toMillis());
        if (!MessageDigest.isEqual(receive(proof.length()).text().getBytes(UTF_8), proof.getBytes(UTF_8))) {
            throw new ProtocolException("The other side is not of this home");
        }
        socket.setSoTimeout(0);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
