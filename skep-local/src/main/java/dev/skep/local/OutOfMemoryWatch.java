package dev.skep.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Tells whether a service has run out of memory since this object was made. Its JVM then ends at once, and runs no Java
 * code. So the JVM is given a shell command, which adds a line to a file in the home.
 */
final class OutOfMemoryWatch {
    /** Names the file, so that its path needs no quoting within the JVM's option. */
    static final String FILE_VARIABLE = "SKEP_OUT_OF_MEMORY_FILE";

    static final String JVM_OPTION = "-XX:OnOutOfMemoryError=echo %p >> \"$" + FILE_VARIABLE + "\"";

    private static final String LOGGED = "Terminating due to java.lang.OutOfMemoryError: ";

    /** Another command may have started the service again, and so added to the log. */
    private static final int TAIL_BYTES = 256 * 1024;

    private final Path exits;
    private final long exitsAtStart;
    private final Path log;
    private final long logAtStart;

    OutOfMemoryWatch(HomeLayout home, Service service) {
        this.exits = home.outOfMemoryExits(service);
        this.exitsAtStart = exits.toFile().length();
        this.log = home.log(service);
        this.logAtStart = log.toFile().length();
    }

    boolean hasHappened() {
        return exits.toFile().length() > exitsAtStart;
    }

    /** What the JVM lacked, such as "Java heap space", if its log still says. Only for a message. */
    Optional<String> detail() throws IOException {
        long length = log.toFile().length();
        if (length <= logAtStart) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(logAtStart, length - TAIL_BYTES));
            return new String(in.readNBytes(TAIL_BYTES), UTF_8)
                    .lines()
                    .filter(line -> line.contains(LOGGED))
                    .map(line -> line.substring(line.indexOf(LOGGED) + LOGGED.length()))
                    .findFirst();
        }
    }
}
