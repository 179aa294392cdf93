package dev.skep.local;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for the services. */
final class Ports {
    // Below the ephemeral ranges of Linux and macOS, where outgoing connections would take them.
    private static final int FIRST = 20_000;
    private static final int END = 32_768;

    private Ports() {}

    /** The port that the service had last time. Only Kafka cannot move if that one is taken. */
    static int assign(HomeLayout home, Service service) throws IOException {
        return assign(home.port(service), service != Service.KAFKA);
    }

    static int assign(Path file, boolean canMove) throws IOException {
        if (Files.exists(file)) {
            int port = read(file);
            if (isFree(port)) {
                return port;
            }
            if (!canMove) {
                throw new IOException("Port " + port + " is taken by another program. This home's Kafka tables name"
                        + " that port, so free it and try again.");
            }
        }
        int port = anyFree();
        DurableFiles.write(file, port + "\n");
        return port;
    }

    static int assigned(HomeLayout home, Service service) throws IOException {
        return read(home.port(service));
    }

    private static int read(Path file) throws IOException {
        return Integer.parseInt(Files.readString(file).strip());
    }

    static int anyFree() throws IOException {
        return ThreadLocalRandom.current()
                .ints(100, FIRST, END)
                .filter(Ports::isFree)
                .findFirst()
                .orElseThrow(() -> new IOException("Cannot listen on any port of " + Service.HOST + "."));
    }

    static boolean isListening(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
