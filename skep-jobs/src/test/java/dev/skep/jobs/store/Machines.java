package dev.skep.jobs.store;

import dev.skep.core.HiveSettings;
import java.nio.file.Path;
import java.time.Duration;

/** Views of one shared store from machines that cannot see each other's processes. */
record Machines(Path directory) {
    private static final Duration QUICK = Duration.ofMillis(20);
    private static final Duration NEVER = Duration.ofHours(1);

    /** It beats often, and waits for ever for a silent holder. */
    SharedStore patient(String name) {
        return of(new LeaseHolder(name, name, 1), QUICK, NEVER);
    }

    SharedStore patient(LeaseHolder holder) {
        return of(holder, QUICK, NEVER);
    }

    /** It soon takes over from a silent holder. */
    SharedStore impatient(String name) {
        return of(new LeaseHolder(name, name, 1), QUICK, QUICK.multipliedBy(5));
    }

    /** It never beats, like a process that has been paused. */
    SharedStore paused(LeaseHolder holder) {
        return of(holder, NEVER, NEVER);
    }

    SharedStore paused(String name) {
        return paused(new LeaseHolder(name, name, 1));
    }

    private SharedStore of(LeaseHolder holder, Duration heartbeat, Duration expiry) {
        String uri = "file://" + directory;
        return new SharedStore(
                uri,
                () -> new SharedStore.Connection(uri, HiveSettings.empty()),
                new LeaseTerms(holder, heartbeat, expiry));
    }
}
