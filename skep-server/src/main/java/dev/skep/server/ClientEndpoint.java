package dev.skep.server;

/** One protocol of the server's, on a port of its own. It listens from when it is made. */
public interface ClientEndpoint extends AutoCloseable {
    /** As a client on this machine writes it. */
    String address();

    @Override
    void close();
}
