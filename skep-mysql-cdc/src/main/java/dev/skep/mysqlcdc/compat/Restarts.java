package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Tells Flink which failures a restart cannot mend, so that the job stops instead of looping. */
final class Restarts {
    private Restarts() {}

    static RuntimeException forFlink(SourceException failure) {
        return failure.mayPass() ? failure : new SuppressRestartsException(failure);
    }
}
