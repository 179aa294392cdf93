package dev.skep.jobs.cluster;

import dev.skep.jobs.EmbeddedFlink;
import dev.skep.jobs.EmbeddedServices;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** A home in which at most Flink runs, and nothing more can start. */
record StartedServices(Optional<EmbeddedFlink> flinkIfRunning) implements EmbeddedServices {
    @Override
    public void start(Kind service) {}

    @Override
    public String address(Kind service) {
        return addressIfRunning(service).orElseThrow();
    }

    @Override
    public Optional<String> addressIfRunning(Kind service) {
        return flinkIfRunning
                .filter(any -> service == Kind.FLINK)
                .map(flink -> flink.address().toString());
    }

    @Override
    public boolean isHeld() {
        return true;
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
