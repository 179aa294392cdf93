package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.Submission;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Flink's own CREATE TABLE IF NOT EXISTS ... AS SELECT inserts into a table that exists, and so doubles its rows. The
 * catalog learns that the table is kept, and the sink's factory, next in the same thread, whether the job resumes.
 */
final class KeptTable {
    private static final ThreadLocal<ObjectPath> KEPT = new ThreadLocal<>();

    private KeptTable() {}

    /** Called before a table is created. */
    static void note(ObjectPath table, BooleanSupplier kept) {
        KEPT.remove();
        if (Submission.createsTableFromQuery() && kept.getAsBoolean()) {
            KEPT.set(table);
        }
    }

    /** An application with high availability runs its statements again after a failover, and then resumes the job. */
    static void requireNotFilledAgain(ObjectPath table, ReadableConfig job) {
        boolean kept = table.equals(KEPT.get());
        KEPT.remove();
        boolean resumes = job.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent()
                || (Submission.hasFixedJobId(job)
                        && !job.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("NONE"));
        if (kept && !resumes) {
            throw new SkepException(
                            ErrorCode.INVALID_TABLE,
                            table + " already exists, and Flink would add the query's rows to it despite IF NOT EXISTS")
                    .withAdvice(
                            "To add them, use INSERT INTO. To replace them, use INSERT OVERWRITE, or drop the table first.");
        }
    }
}
