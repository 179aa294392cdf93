package dev.skep.jobs.store;

import java.time.Duration;

/**
 * How a process takes and keeps leases.
 *
 * @param heartbeat how often it shows that it is alive
 * @param expiry how long it watches another stay silent before it takes over
 */
record LeaseTerms(LeaseHolder holder, Duration heartbeat, Duration expiry) {
    static final LeaseTerms USUAL =
            new LeaseTerms(LeaseHolder.THIS_PROCESS, Duration.ofSeconds(2), Duration.ofSeconds(20));

    /** How often it looks at a lease that it waits for. */
    Duration poll() {
        return heartbeat.dividedBy(4);
    }
}
