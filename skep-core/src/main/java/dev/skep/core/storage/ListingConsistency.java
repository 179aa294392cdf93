package dev.skep.core.storage;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/** Finds out whether a store forgets what was deleted. Hive reads a partition as empty if it lists a missing delta. */
public final class ListingConsistency {
    private static final Set<String> KNOWN_TO_BE_CONSISTENT = Set.of("file", "hdfs");

    private ListingConsistency() {}

    /** Makes and deletes a directory in the given one. */
    public static void requireConsistent(Storage storage, Path directory) throws IOException {
        if (KNOWN_TO_BE_CONSISTENT.contains(storage.of(directory).getUri().getScheme())) {
            return;
        }
        Path deleted = new Path(directory, "_deleted-" + UUID.randomUUID());
        storage.write(new Path(deleted, "file"), new byte[1]);
        storage.delete(deleted);
        if (storage.listIfPresent(directory).stream()
                .anyMatch(entry -> entry.getPath().getName().equals(deleted.getName()))) {
            throw new SkepException(
                            ErrorCode.UNFIT_STORAGE,
                            "the store %s still lists a directory that was deleted"
                                    .formatted(storage.of(directory).getUri()),
                            "Hive can then read a partition as empty, so nothing was written.")
                    .withAdvice("Keep the table on a store whose listings are consistent.");
        }
    }
}
