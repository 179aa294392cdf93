package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Retry;
import dev.skep.jobs.compat.SavedStateMetadata;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.SupplierWithException;

/** A complete checkpoint or savepoint. Flink puts the metadata file in place last, and in one step. */
public record SavedState(String path, SavedStateMetadata metadata) {
    public static final String START_OVER = "To drop the state and start from the beginning, add --fresh.";

    private static final String CHECKPOINT = "chk-";
    private static final String METADATA = "_metadata";
    private static final int MAX_LISTINGS = 100;

    /**
     * The newest state under the directories. A restored job continues the numbers of the state that it got.
     *
     * @param known the state that the job was restored from, which must still exist unless a newer one does
     */
    static Optional<SavedState> newest(List<String> directories, Optional<String> known) {
        List<SavedState> found = new ArrayList<>();
        directories.stream().distinct().forEach(directory -> found.addAll(under(directory, "")));
        if (known.isPresent() && (found.isEmpty() || exists(known.get()))) {
            found.add(read(known.get()));
        }
        return found.stream().max(Comparator.comparing(one -> one.metadata.checkpointId()));
    }

    /** The savepoint that a job was stopped with. Leaves checkpoints alone: Flink may be deleting them. */
    static Optional<SavedState> stopping(String directory) {
        return under(directory, "savepoint-").stream()
                .filter(one -> one.metadata.stoppedItsJob())
                .max(Comparator.comparing(one -> one.metadata.checkpointId()));
    }

    /** The number of the newest complete checkpoint of a running job, or 0. */
    public static long lastCheckpoint(String directory) {
        return retrying(directory, () -> complete(directory, CHECKPOINT)).stream()
                .mapToLong(path -> Long.parseLong(path.substring(path.lastIndexOf('-') + 1)))
                .max()
                .orElse(0);
    }

    /** When the newest state under the directory was completed, or the epoch if there is none. */
    static Instant lastWrittenUnder(String directory) {
        return retrying(directory, () -> {
            long newest = 0;
            for (String path : complete(directory, "")) {
                Path file = new Path(path, METADATA);
                newest = Math.max(
                        newest, file.getFileSystem().getFileStatus(file).getModificationTime());
            }
            return Instant.ofEpochMilli(newest);
        });
    }

    private static List<SavedState> under(String directory, String prefix) {
        return retrying(directory, () -> {
            List<SavedState> found = new ArrayList<>();
            for (String path : complete(directory, prefix)) {
                found.add(load(path));
            }
            return found;
        });
    }

    /** Flink deletes a checkpoint when it has a newer one, which fails a listing that has already seen its name. */
    private static <T> T retrying(String directory, SupplierWithException<T, IOException> listing) {
        try {
            return Retry.upTo(MAX_LISTINGS, FileNotFoundException.class::isInstance)
                    .run(number -> listing.get());
        } catch (IOException e) {
            throw unreadable(directory, e);
        }
    }

    private static List<String> complete(String directory, String prefix) throws IOException {
        Path root = new Path(directory);
        FileSystem files = root.getFileSystem();
        List<String> found = new ArrayList<>();
        for (FileStatus child :
                Objects.requireNonNullElse(files.exists(root) ? files.listStatus(root) : null, new FileStatus[0])) {
            String path = directory + "/" + child.getPath().getName();
            if (child.getPath().getName().startsWith(prefix) && exists(path)) {
                found.add(path);
            }
        }
        return found;
    }

    private static boolean exists(String path) {
        try {
            Path file = new Path(path, METADATA);
            return file.getFileSystem().exists(file);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static SavedState read(String path) {
        try {
            return load(path);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static SavedState load(String path) throws IOException {
        Path file = new Path(path, METADATA);
        try (DataInputStream in = new DataInputStream(file.getFileSystem().open(file))) {
            return new SavedState(path, SavedStateMetadata.read(in, path));
        }
    }

    private static SkepException unreadable(String path, IOException cause) {
        return new SkepException(
                        ErrorCode.CANNOT_RESUME, cause, "cannot read the saved state in " + path, cause.toString())
                .withAdvice(START_OVER);
    }

    /** Refuses a plan that would drop some of this state, or repeat rows for want of it. */
    public void checkMapsOnto(JobPlan plan) {
        Map<String, JobPlan.Operator> planned =
                plan.operators().stream().collect(Collectors.toMap(JobPlan.Operator::id, Function.identity()));
        List<String> reasons = new ArrayList<>();
        for (SavedStateMetadata.Operator state : metadata.operators()) {
            JobPlan.Operator operator = planned.get(state.id());

            if (operator == null && state.hasState()) {
                reasons.add("The statement no longer has a place for " + describe(state) + ".");
            } else if (operator != null && operator.needsPosition() && !state.hasState()) {
                reasons.add("Its connector does not save " + operator.name() + ", so rows would repeat.");
            }
        }
        if (!reasons.isEmpty()) {
            List<String> details =
                    new ArrayList<>(reasons.stream().distinct().sorted().toList());
            details.add("The state is unchanged, in " + path);
            details.add("The script as it was can still resume. " + START_OVER);
            throw new SkepException(
                    ErrorCode.CANNOT_RESUME,
                    "the saved state does not fit the statement",
                    details.toArray(String[]::new));
        }
    }

    /** The inputs that this state has positions in. */
    public Set<String> origins() {
        return metadata.operators().stream()
                .flatMap(state -> originOf(state).stream())
                .collect(Collectors.toSet());
    }

    private static Optional<String> originOf(SavedStateMetadata.Operator state) {
        return state.uid()
                .filter(uid -> uid.startsWith(JobPlan.POSITION_IN))
                .map(uid -> uid.substring(JobPlan.POSITION_IN.length(), uid.lastIndexOf(" #")));
    }

    private static String describe(SavedStateMetadata.Operator state) {
        return originOf(state)
                .map(origin -> JobPlan.POSITION_IN + origin)
                .orElseGet(() -> "the state of " + state.name().orElse("the operator " + state.id()));
    }
}
