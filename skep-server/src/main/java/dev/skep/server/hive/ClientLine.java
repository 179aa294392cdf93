package dev.skep.server.hive;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** The two streams of a client's connection, for the one thread that serves it. */
record ClientLine(Socket socket, DataInputStream in, DataOutputStream out) {
    private static final Duration LINGER = Duration.ofSeconds(2);

    /** @param input the socket's, of which nothing is lost */
    static ClientLine of(Socket socket, InputStream input) throws IOException {
        return new ClientLine(
                socket,
                new DataInputStream(new BufferedInputStream(input)),
                new DataOutputStream(new BufferedOutputStream(socket.getOutputStream())));
    }

    /** How long each later read waits for a byte. */
    void setTimeout(Duration timeout) throws IOException {
        socket.setSoTimeout((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    }

    /** The next byte, which stays unread, or -1 at the end. */
    int peek() throws IOException {
        in.mark(1);
        int next = in.read();
        in.reset();
        return next;
    }

    /** For a call that waits, during which nothing else reads. */
    boolean hasDropped() {
        try {
            setTimeout(Duration.ofMillis(1));
            return peek() < 0;
        } catch (SocketTimeoutException stillThere) {
            return false;
        } catch (IOException e) {
            return true;
        }
    }

    /** Sends what has been written, and lets the client read it: closing with unread input would reset the connection. */
    void hangUp() throws IOException {
        out.flush();
        socket.shutdownOutput();
        setTimeout(LINGER);
        in.transferTo(OutputStream.nullOutputStream());
    }
}
