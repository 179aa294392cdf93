package dev.skep.local;

/** What a service's process runs. The process may die at any moment, so no server relies on {@link #stop}. */
interface EmbeddedServer {

    /** Starts the server on this loopback port, and blocks for as long as it runs. */
    void run(int port) throws Exception;

    /** Whether clients can use the server, given that its port accepts connections. */
    default boolean isReady() {
        return true;
    }

    /** Does what makes the next start faster. The process ends right after. */
    default void stop() {}
}
