package dev.skep.jobs.run;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.store.HomeRunFiles;
import dev.skep.jobs.store.RunFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;

/**
 * One run's files, in the home or in shared storage. Anyone may read them. A change needs the lock, taken through the same
 * object, and fails with {@code LOCK_LOST} if another machine has taken the lock over.
 */
public final class RunDirectory {
    /** Held until it is closed, or the process dies. */
    public interface Lock extends AutoCloseable {
        @Override
        void close();
    }

    static final String RECORD = "run.json";
    static final String REGISTRATION = "table.json";
    static final String ENVIRONMENT = "environment";
    private static final String DETACHED = "detached";
    private static final String FRESH = "fresh";

    private static final int MAX_NAME_BYTES = 200;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();

    private final String name;
    private final RunFiles files;
    private final HomeRunFiles home;
    private final Optional<SharedRun> shared;
    private final AtomicReference<RunFiles.@Nullable Writer> writer = new AtomicReference<>();

    RunDirectory(String name, HomeRunFiles home) {
        this.name = name;
        this.files = home;
        this.home = home;
        this.shared = Optional.empty();
    }

    RunDirectory(SharedRun run) {
        this.name = run.name();
        this.files = run.files();
        this.home = run.home();
        this.shared = Optional.of(run);
    }

    public static boolean isName(String text) {
        return !text.isBlank()
                && !text.startsWith(".")
                && text.equals(text.strip())
                && text.getBytes(StandardCharsets.UTF_8).length <= MAX_NAME_BYTES
                && text.chars().noneMatch(c -> c == '/' || c == '\\' || Character.isISOControl(c));
    }

    public String name() {
        return name;
    }

    /** Names the place for the user, and differs from that of any other run. */
    public String location() {
        return files.location();
    }

    /** Whether other machines see this run too. */
    public boolean isShared() {
        return shared.isPresent();
    }

    public boolean exists() {
        return call(files::exists);
    }

    /** The checkpoints and savepoints that have no place but the home, in a directory for each job. */
    Path state() {
        return home.state();
    }

    /** Fails if another command has the lock. */
    public Lock lock() {
        return tryLock()
                .orElseThrow(() -> new SkepException(ErrorCode.RUN_ACTIVE, "another command is running " + name)
                        .withAdvice("Wait for it, stop it with 'skep stop " + name
                                + "', or give this run another --name."));
    }

    /** Empty if another command has the lock. In shared storage, it can take some seconds to learn whether that is alive. */
    public Optional<Lock> tryLock() {
        return call(files::tryLock).map(taken -> {
            try {
                run(this::requireRightPlace);
            } catch (RuntimeException e) {
                taken.close();
                throw e;
            }
            writer.set(taken);
            return () -> {
                if (writer.compareAndSet(taken, null)) {
                    taken.close();
                }
            };
        });
    }

    private void requireRightPlace() throws IOException {
        if (shared.isPresent()) {
            shared.get().requireNoOtherHome();
            return;
        }
        Optional<SharedPointer> moved = SharedPointer.in(home);
        if (moved.isPresent()) {
            throw moved.get().refusal(name, home);
        }
    }

    /** Asks the storage. A lock that cannot be checked counts as held. */
    boolean hasLostLock() {
        try {
            run(() -> writer().confirm());
            return false;
        } catch (SkepException e) {
            return e.code() == ErrorCode.LOCK_LOST;
        }
    }

    /** Empty for a run that only its home knows. */
    Optional<SharedRuns> sharedRuns() {
        return shared.map(SharedRun::shared);
    }

    /** The record, if the run has one. */
    public Optional<RunRecord> read() {
        return call(() -> files.read(RECORD)).map(this::parse);
    }

    private RunRecord parse(RunFiles.Content record) {
        try {
            JsonNode tree = JSON.readTree(record.text());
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
            return JSON.treeToValue(RunRecord.form(record.written()).migrate(tree, format), RunRecord.class);
        } catch (IOException e) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            e,
                            "cannot read the record of the run " + name,
                            String.valueOf(e.getMessage()).lines().findFirst().orElse(""))
                    .withAdvice("Restore " + describe(RECORD) + ", or delete it to start from the beginning.");
        }
    }

    private String describe(String file) {
        return isShared() ? location() : location() + "/" + file;
    }

    /** When the record was last written. */
    Optional<Instant> lastWritten() {
        return call(() -> files.read(RECORD)).map(RunFiles.Content::written);
    }

    /** Replaces the record in one step, and returns once that would outlast a power cut. */
    void write(RunRecord run) {
        run(() -> {
            RunFiles.Content text = new RunFiles.Content(JSON.writeValueAsString(run), Instant.now());
            if (shared.isPresent()) {
                shared.get().write(run, text, writer());
            } else {
                writer().put(RECORD, text);
            }
        });
    }

    /** Empty takes it back. */
    void setRegistration(Optional<String> text) {
        put(REGISTRATION, text);
        shared.ifPresent(run -> run(text.isPresent() ? () -> run.point(false) : run::forget));
    }

    /** Whether it has a statement on record, or is a materialized table's. */
    boolean hasBegun() {
        return hasWorkToKeep() || read().filter(run -> !run.entries().isEmpty()).isPresent();
    }

    /** Whether its loss would repeat rows, or leave a materialized table alone. */
    boolean hasWorkToKeep() {
        return readFile(REGISTRATION).isPresent()
                || read().filter(run -> !run.streamed().isEmpty()
                                || (!run.finished() && !run.entries().isEmpty()))
                        .isPresent();
    }

    /** Empty if the run has no such file. */
    public Optional<String> readFile(String file) {
        return call(() -> files.read(checked(file))).map(RunFiles.Content::text);
    }

    /** Replaces a small file in one step. Only its owner can read it, where the storage has owners. */
    public void writeFile(String file, String text) {
        run(() -> writer().put(checked(file), new RunFiles.Content(text, Instant.now())));
    }

    /** Does nothing if the run has no such file. */
    public void deleteFile(String file) {
        run(() -> writer().delete(checked(file)));
    }

    private static String checked(String file) {
        if (!HomeRunFiles.isFileName(file)) {
            throw new IllegalArgumentException("Not the name of a run's file: " + file);
        }
        return file;
    }

    private RunFiles.Writer writer() {
        return Optional.ofNullable(writer.get())
                .orElseThrow(() -> new IllegalStateException("The run " + name + " is not locked"));
    }

    /** Needs no lock. The text must end its own lines, and hold no secret. */
    public void appendLog(String text) {
        run(() -> files.appendLog(text));
    }

    /** The newest part of the log, which is at most about a megabyte. */
    public String readLog() {
        return call(files::readLog);
    }

    /** A run belongs to the first environment that gives it. Another would go on from its positions, in other tables. */
    void claimFor(String environment) {
        Optional<String> owner = readFile(ENVIRONMENT)
                .map(String::strip)
                .filter(any -> readFile(RECORD).isPresent());
        if (owner.isPresent() && !owner.get().equals(environment) && !isShared()) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            "in this home, the run " + name + " belongs to the environment " + owner.get())
                    .withAdvice(
                            "Give each environment its own 'home' in skep.yaml, or this run another --name.",
                            "If the environment has only been renamed, write its new name in " + describe(ENVIRONMENT));
        }
        put(ENVIRONMENT, Optional.of(environment).filter(named -> !named.isEmpty()));
    }

    /** Whether its command has ended and left the jobs running. */
    public boolean isDetached() {
        return readFile(DETACHED).isPresent();
    }

    void setDetached(boolean detached) {
        put(DETACHED, Optional.of("").filter(any -> detached));
    }

    /** See {@link FreshRequest}. */
    Optional<String> freshMarker() {
        return readFile(FRESH);
    }

    void setFreshMarker(Optional<String> marker) {
        put(FRESH, marker);
    }

    private void put(String file, Optional<String> text) {
        text.ifPresentOrElse(present -> writeFile(file, present), () -> deleteFile(file));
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
        run(files::requestStop);
    }

    boolean isStopRequested() {
        return Optional.ofNullable(writer.get())
                .filter(RunFiles.Writer::isStopRequested)
                .isPresent();
    }

    private void run(ThrowingRunnable<IOException> action) {
        try {
            action.run();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private <T> T call(SupplierWithException<T, IOException> action) {
        try {
            return action.get();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.STORAGE_FAILED, cause, "cannot keep the record of the run " + name, cause.toString());
    }
}
