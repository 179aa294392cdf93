package dev.skep.jobs.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Writes local files, which only their owner can read unless a mode is given. */
final class DurableWrite {
    /** Ends the name of a file that is not yet whole. */
    static final String DRAFT = ".new";

    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    private DurableWrite() {}

    /** Replaces the file in one step, and returns once that would outlast a power cut. */
    static void replace(Path file, byte[] bytes) throws IOException {
        replace(file, bytes, OWNER_ONLY);
    }

    static void replace(Path file, byte[] bytes, Set<PosixFilePermission> mode) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + DRAFT);
        Files.deleteIfExists(draft);
        write(draft, bytes, StandardOpenOption.TRUNCATE_EXISTING, mode);
        sync(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        sync(file.resolveSibling("."));
    }

    /** A power cut may lose the last of these. */
    static void append(Path file, byte[] bytes) throws IOException {
        write(file, bytes, StandardOpenOption.APPEND, OWNER_ONLY);
    }

    private static void write(Path file, byte[] bytes, OpenOption how, Set<PosixFilePermission> mode)
            throws IOException {
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE, how),
                PosixFilePermissions.asFileAttribute(mode))) {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            while (buffer.hasRemaining()) {
                channel.write(buffer);
            }
        }
    }

    /** A file's bytes, or a directory's names. */
    static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
