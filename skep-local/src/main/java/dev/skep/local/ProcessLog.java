package dev.skep.local;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** The file that a long-lived process has for its standard output. */
public final class ProcessLog {
    private static final long LIMIT_BYTES = 20L << 20;

    private ProcessLog() {}

    /** Moves a large log's lines to NAME.1. It copies them, since the process keeps the file open and appends to it. */
    public static void rotateIfLarge(Path log) {
        if (log.toFile().length() <= LIMIT_BYTES) {
            return;
        }
        try (FileChannel file = FileChannel.open(log, StandardOpenOption.WRITE)) {
            Files.copy(log, log.resolveSibling(log.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
            file.truncate(0);
        } catch (IOException e) {
            // The disk is full, or the home is gone. Neither is a reason to end a service, and the next call tries
            // again.
        }
    }
}
