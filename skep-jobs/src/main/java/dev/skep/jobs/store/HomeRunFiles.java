package dev.skep.jobs.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A run's files as plain files in a directory of the home, under a lock of the operating system's. */
public record HomeRunFiles(Path directory) implements RunFiles {
    private static final String LOCK = "lock";
    private static final String STOP = "stop";
    private static final String LOG = "log";
    private static final String OLDER_LOG = "log.1";
    private static final String STATE = "state";
    private static final Set<String> RESERVED = Set.of(LOCK, STOP, LOG, OLDER_LOG, STATE);
    private static final long LOG_BYTES = 512 * 1024;

    /** The runs that this process has locked. It would lose a lock if it closed a second channel to the file. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    /** Whether a run can have a file of this name. */
    public static boolean isFileName(String name) {
        return name.matches("[a-z][a-z0-9.-]*") && !name.endsWith(DurableWrite.DRAFT) && !RESERVED.contains(name);
    }

    /** The checkpoints and savepoints that have no other place, in a directory for each job. */
    public Path state() {
        return directory.resolve(STATE);
    }

    @Override
    public String location() {
        return directory.toString();
    }

    @Override
    public boolean exists() {
        return Files.isDirectory(directory);
    }

    @Override
    public Optional<Content> read(String name) throws IOException {
        Path file = directory.resolve(name);
        try {
            return exists()
                    ? Optional.of(new Content(
                            new String(Files.readAllBytes(file), StandardCharsets.UTF_8),
                            Files.getLastModifiedTime(file).toInstant()))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public Map<String, Content> readAll() throws IOException {
        Map<String, Content> all = new TreeMap<>();
        try (Stream<Path> files = exists() ? Files.list(directory) : Stream.of()) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name = file.getFileName().toString();
                if (isFileName(name)) {
                    read(name).ifPresent(content -> all.put(name, content));
                }
            }
        }
        return all;
    }

    @Override
    public Optional<Writer> tryLock() throws IOException {
        Path key = Files.createDirectories(directory).toRealPath();
        if (!HELD.add(key)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        boolean locked = false;
        try {
            channel = FileChannel.open(directory.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!acquire(channel)) {
                return Optional.empty();
            }
            Files.deleteIfExists(directory.resolve(STOP));
            locked = true;
            return Optional.of(new Locked(directory, key, channel));
        } finally {
            if (!locked) {
                IOUtils.closeQuietly(channel);
                HELD.remove(key);
            }
        }
    }

    private static boolean acquire(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    private record Locked(Path directory, Path key, FileChannel channel) implements Writer {
        @Override
        public void put(String name, Content content) throws IOException {
            DurableWrite.replace(directory.resolve(name), content.text().getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public void delete(String name) throws IOException {
            if (Files.deleteIfExists(directory.resolve(name))) {
                DurableWrite.sync(directory);
            }
        }

        @Override
        public boolean isStopRequested() {
            return Files.exists(directory.resolve(STOP));
        }

        /** The operating system takes no lock from a process that is alive. */
        @Override
        public void confirm() {}

        @Override
        public void close() {
            IOUtils.closeQuietly(channel);
            HELD.remove(key);
        }
    }

    /** For the home's notes on a shared run, whose writers take turns by that run's lock. */
    public void putWithoutLock(String name, String text) throws IOException {
        DurableWrite.replace(Files.createDirectories(directory).resolve(name), text.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public void requestStop() throws IOException {
        Files.writeString(directory.resolve(STOP), "");
    }

    @Override
    public void appendLog(String text) throws IOException {
        Path log = Files.createDirectories(directory).resolve(LOG);
        synchronized (HomeRunFiles.class) {
            if (Files.exists(log) && Files.size(log) > LOG_BYTES) {
                Files.move(log, directory.resolve(OLDER_LOG), StandardCopyOption.ATOMIC_MOVE);
            }
            DurableWrite.append(log, text.getBytes(StandardCharsets.UTF_8));
        }
    }

    @Override
    public String readLog() throws IOException {
        return read(OLDER_LOG).map(Content::text).orElse("")
                + read(LOG).map(Content::text).orElse("");
    }
}
