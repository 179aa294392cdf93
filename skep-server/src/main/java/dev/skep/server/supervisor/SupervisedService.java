package dev.skep.server.supervisor;

import dev.skep.jobs.EmbeddedServices;

/** Starts an embedded service again if it dies under {@code skep up}. */
record SupervisedService(EmbeddedServices services, EmbeddedServices.Kind kind) implements Supervised {

    @Override
    public void round() {
        if (services.isHeld() && services.addressIfRunning(kind).isEmpty()) {
            var unused = services.address(kind);
        }
    }

    @Override
    public void interrupt() {}

    @Override
    public void close() {}
}
