package dev.skep.jobs;

import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** The metastore, Kafka and Flink of a home, which stand in for those that the user has not named. */
public interface EmbeddedServices {
    /** A job with this option is a query, about whose end no later command will ask. */
    String QUERY_OPTION = "skep.query";

    /** The services that jobs can use. */
    enum Kind {
        METASTORE,
        KAFKA,
        FLINK
    }

    /** Launches the service unless it runs, and keeps it running. Does not wait for it to answer. */
    void start(Kind service);

    /** Starts the service if need be, and waits until it answers. */
    String address(Kind service);

    /** Empty unless the service answers now. Starts nothing. */
    Optional<String> addressIfRunning(Kind service);

    /** Empty unless Flink answers now. Starts nothing. */
    default Optional<EmbeddedFlink> flinkIfRunning() {
        return Optional.empty();
    }

    /** Whether {@code skep up} keeps the services running after this process has ended. */
    boolean isHeld();

    /**
     * How a job of the embedded Flink ended: finished, canceled or failed. Empty if it still runs, died
     * with Flink, or is unknown. A job stopped with a savepoint counts as finished. Needs nothing running.
     */
    Optional<JobStatus> recordedOutcome(JobID job);

    /** For a lost connection to a service that has run out of memory, an error that says so. Otherwise the failure. */
    RuntimeException explain(RuntimeException failure);
}
