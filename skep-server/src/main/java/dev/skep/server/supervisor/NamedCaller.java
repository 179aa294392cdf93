package dev.skep.server.supervisor;

import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Tells the server's log of one run's work, which can be interrupted by itself. */
record NamedCaller(String name, Caller server, Interruption interruption) implements Caller {

    NamedCaller(String name, Caller server) {
        this(name, server, new Interruption());
    }

    @Override
    public void progress(String line) {
        if (!interruption.isAbandoned()) {
            server.progress(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + name + ": " + line);
        }
    }

    @Override
    public void figures(String line) {}
}
