package dev.skep.sql.compat;

import dev.skep.hiveql.function.Kind;
import dev.skep.jobs.EmbeddedServices;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** The client of this Flink is made, and never used. */
record UnusedFlink(String address) implements EmbeddedServices {
    @Override
    public void start(Kind service) {}

    @Override
    public String address(Kind service) {
        return address;
    }

    @Override
    public Optional<String> addressIfRunning(Kind service) {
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
