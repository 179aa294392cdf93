package dev.skep.jobs.run;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FileUtil;

/** One run's files in the home. Only the holder of the lock writes them, except for a request to stop. */
public final class RunDirectory {
    /** Held until it is closed, or the process dies. */
    public interface Lock extends AutoCloseable {
        @Override
        void close();
    }

    /** The runs that this process has locked. It would lose a lock if it closed a second channel to the file. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private static final int MAX_NAME_BYTES = 200;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();

    private final String name;
    private final Path directory;

    public RunDirectory(Path runs, String name) {
        if (!isName(name)) {
            throw new IllegalArgumentException("Not the name of a run: " + name);
        }
        this.name = name;
        this.directory = runs.resolve(name);
    }

    public static boolean isName(String text) {
        return !text.isBlank()
                && !text.startsWith(".")
                && text.equals(text.strip())
                && text.getBytes(StandardCharsets.UTF_8).length <= MAX_NAME_BYTES
                && text.chars().noneMatch(c -> c == '/' || c == '\\' || Character.isISOControl(c));
    }

    static List<RunDirectory> all(Path runs) {
        try (Stream<Path> children = Files.list(runs)) {
            return children.map(child -> child.getFileName().toString())
                    .filter(RunDirectory::isName)
                    .sorted()
                    .map(name -> new RunDirectory(runs, name))
                    .toList();
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot list " + runs, e.toString());
        }
    }

    String name() {
        return name;
    }

    boolean exists() {
        return Files.isDirectory(directory);
    }

    /** The checkpoints and savepoints, in a directory for each job. */
    Path state() {
        return directory.resolve("state");
    }

    /** Fails if another command has the lock. */
    public Lock lock() {
        return tryLock()
                .orElseThrow(() -> new SkepException(ErrorCode.RUN_ACTIVE, "another command is running " + name)
                        .withAdvice("Wait for it, stop it with 'skep stop " + name
                                + "', or give this run another --name."));
    }

    /** Empty if another command has the lock. */
    public Optional<Lock> tryLock() {
        if (!HELD.add(directory)) {
            return Optional.empty();
        }
        Optional<Lock> lock = Optional.empty();
        try {
            lock = tryFileLock();
            return lock.map(file -> () -> {
                file.close();
                HELD.remove(directory);
            });
        } finally {
            if (lock.isEmpty()) {
                HELD.remove(directory);
            }
        }
    }

    private Optional<Lock> tryFileLock() {
        try {
            Files.createDirectories(directory);
            FileChannel channel =
                    FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!acquire(channel)) {
                channel.close();
                return Optional.empty();
            }
            Files.deleteIfExists(stopRequest());
            return Optional.of(() -> IOUtils.closeQuietly(channel));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static boolean acquire(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    Optional<RunRecord> read() {
        Path file = record();
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try {
            JsonNode tree = JSON.readTree(file.toFile());
            int format = tree.path("format").asInt();
            if (format > RunRecord.FORMAT) {
                throw new SkepException(
                                ErrorCode.FORMAT_TOO_NEW,
                                "the run " + name + " was recorded by a newer Skep",
                                "Its record has format %d, and this Skep reads up to %d."
                                        .formatted(format, RunRecord.FORMAT))
                        .withAdvice("Upgrade Skep, or give the run another --name.");
            }
            if (format < 1) {
                throw new IOException("It states no format.");
            }
            Instant written = Files.getLastModifiedTime(file).toInstant();
            return Optional.of(JSON.treeToValue(RunRecord.form(written).migrate(tree, format), RunRecord.class));
        } catch (IOException e) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            e,
                            "cannot read the record of the run " + name,
                            String.valueOf(e.getMessage()).lines().findFirst().orElse(""))
                    .withAdvice("Restore " + file + ", or delete it to start from the beginning.");
        }
    }

    /** Replaces the record in one step, and returns once that would outlast a power cut. */
    void write(RunRecord run) {
        try {
            replace(record(), JSON.writeValueAsBytes(run));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void replace(Path file, byte[] bytes) throws IOException {
        Path draft = Files.write(file.resolveSibling(file.getFileName() + ".new"), bytes);
        sync(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        sync(directory);
    }

    /** Empty unless this is the run of a materialized table. */
    Optional<String> readRegistration() {
        return read(registration());
    }

    private Optional<String> read(Path file) {
        try {
            return exists() ? Optional.of(Files.readString(file)) : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A run belongs to the first environment that gives it. Another would go on from its positions, in other tables. */
    void claimFor(String environment) {
        Path file = directory.resolve("environment");
        Optional<String> owner = read(file).map(String::strip).filter(any -> Files.exists(record()));
        if (owner.isPresent() && !owner.get().equals(environment)) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            "in this home, the run " + name + " belongs to the environment " + owner.get())
                    .withAdvice(
                            "Give each environment its own 'home' in skep.yaml, or this run another --name.",
                            "If the environment has only been renamed, write its new name in " + file);
        }
        put(file, Optional.of(environment).filter(named -> !named.isEmpty()));
    }

    boolean isDetached() {
        return Files.exists(directory.resolve("detached"));
    }

    void setDetached(boolean detached) {
        put(directory.resolve("detached"), Optional.of("").filter(any -> detached));
    }

    /** See {@link FreshRequest}. */
    Optional<String> freshMarker() {
        return read(directory.resolve("fresh"));
    }

    void setFreshMarker(Optional<String> marker) {
        put(directory.resolve("fresh"), marker);
    }

    void writeRegistration(String text) {
        put(registration(), Optional.of(text));
    }

    void deleteRegistration() {
        put(registration(), Optional.empty());
    }

    private void put(Path file, Optional<String> text) {
        try {
            if (text.isPresent()) {
                replace(file, text.get().getBytes(StandardCharsets.UTF_8));
            } else {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private Path registration() {
        return directory.resolve("table.json");
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Deletes the state of each job that none of these paths leads into. */
    void deleteStateExcept(List<String> needed) {
        if (Files.notExists(state())) {
            return;
        }
        try (Stream<Path> jobs = Files.list(state())) {
            for (Path job : jobs.toList()) {
                if (needed.stream()
                        .noneMatch(path -> path.contains(job.getFileName().toString()))) {
                    delete(job);
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Follows no link, and accepts that Flink may be deleting the same files. */
    private static void delete(Path tree) throws IOException {
        if (!FileUtil.fullyDelete(tree.toFile())) {
            throw new IOException("Cannot delete " + tree);
        }
    }

    void requestStop() {
        try {
            Files.writeString(stopRequest(), "");
        } catch (IOException e) {
            throw failure(e);
        }
    }

    boolean isStopRequested() {
        return Files.exists(stopRequest());
    }

    private Path stopRequest() {
        return directory.resolve("stop");
    }

    Path record() {
        return directory.resolve("run.json");
    }

    private SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.STORAGE_FAILED, cause, "cannot keep the record of the run " + name, cause.toString());
    }
}
