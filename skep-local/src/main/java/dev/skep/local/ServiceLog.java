package dev.skep.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** What a service has logged since a moment. A JVM that runs out of memory ends at once, and says so only there. */
final class ServiceLog {
    private static final String LAST_WORDS = "Terminating due to java.lang.OutOfMemoryError: ";

    /** Another command may have started the service again, and so added to the log. */
    private static final int TAIL_BYTES = 256 * 1024;

    private final Path file;
    private final long start;

    ServiceLog(Path file) {
        this.file = file;
        this.start = file.toFile().length();
    }

    /** What the JVM lacked, such as "Java heap space", if it has ended for that. */
    Optional<String> exhaustedMemory() throws IOException {
        long length = file.toFile().length();
        if (length <= start) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(start, length - TAIL_BYTES));
            return new String(in.readNBytes(TAIL_BYTES), UTF_8)
                    .lines()
                    .filter(line -> line.contains(LAST_WORDS))
                    .map(line -> line.substring(line.indexOf(LAST_WORDS) + LAST_WORDS.length()))
                    .findFirst();
        }
    }
}
