package dev.skep.server.monitor;

import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.EmbeddedServices;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** A home in which nothing runs, and nothing may start. */
final class NoServices implements EmbeddedServices {
    @Override
    public void start(Kind service) {
        throw new AssertionError(service);
    }

    @Override
    public String address(Kind service) {
        throw new AssertionError(service);
    }

    @Override
    public Optional<String> addressIfRunning(Kind service) {
        return Optional.empty();
    }

    @Override
    public Optional<EmbeddedFlink> flinkIfRunning() {
        return Optional.empty();
    }

    @Override
    public boolean isHeld() {
        return false;
    }

    @Override
    public Optional<JobStatus> recordedOutcome(JobID job) {
        return Optional.empty();
    }

    @Override
    public RuntimeException explain(RuntimeException failure) {
        return failure;
    }
}
