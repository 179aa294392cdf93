package dev.skep.sql.engine;

import dev.skep.flink.input.Resource;
import java.time.Instant;
import java.util.Optional;

/** Tells whether what a statement has read is still the same. */
public interface Versions {
    /** That of a file or table that does not exist. */
    String ABSENT = "absent";

    /** A text that changes whenever the rows may have. Empty if that cannot be told. */
    Optional<String> of(Resource resource);

    /** Whether it is known not to have changed after that time. It is a weaker test, for want of an earlier version. */
    boolean isOlderThan(Resource resource, Instant time);
}
