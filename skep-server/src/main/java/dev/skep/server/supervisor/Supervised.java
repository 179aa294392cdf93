package dev.skep.server.supervisor;

import java.time.Duration;

/** One thing that the supervisor keeps running. Its methods are called by one thread at a time, except {@link #interrupt}. */
interface Supervised extends AutoCloseable {

    /** Between two rounds. */
    Duration INTERVAL = Duration.ofSeconds(2);

    /** Does what is due. What it throws, it could not record. */
    void round();

    /** Asks the round at hand to end soon, and to leave streams running. */
    void interrupt();

    /** Lets go of its connections. Another round makes new ones. */
    @Override
    void close();
}
