package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Retry;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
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
import org.apache.flink.runtime.checkpoint.CheckpointProperties;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.util.function.SupplierWithException;

/** A complete checkpoint or savepoint. Flink puts the metadata file in place last, and in one step. */
public record SavedState(String path, CheckpointMetadata metadata) {
    public static final String START_OVER = "To drop the state and start from the beginning, add --fresh.";

    private static final String CHECKPOINT = "chk-";
    private static final String METADATA = "_metadata";
    private static final int MAX_LOOKS = 100;

    /**
     * The newest under the directories. A restored job numbers its checkpoints on from the one that it got.
     *
     * @param known one that was there before, and must be if no newer one is
     */
    static Optional<SavedState> newest(List<String> directories, Optional<String> known) {
        List<SavedState> found = new ArrayList<>();
        directories.stream().distinct().forEach(directory -> found.addAll(under(directory, "")));
        if (known.isPresent() && (found.isEmpty() || exists(known.get()))) {
            found.add(read(known.get()));
        }
        return found.stream().max(Comparator.comparing(one -> one.metadata.getCheckpointId()));
    }

    /** The savepoint that a job was stopped with. Leaves checkpoints alone: Flink may be deleting them. */
    static Optional<SavedState> stopping(String directory) {
        return under(directory, "savepoint-").stream()
                .filter(SavedState::stoppedItsJob)
                .max(Comparator.comparing(one -> one.metadata.getCheckpointId()));
    }

    /** The number of the newest complete checkpoint of a running job, or 0. */
    public static long lastCheckpoint(String directory) {
        return settled(directory, () -> complete(directory, CHECKPOINT)).stream()
                .mapToLong(path -> Long.parseLong(path.substring(path.lastIndexOf('-') + 1)))
                .max()
                .orElse(0);
    }

    private static List<SavedState> under(String directory, String prefix) {
        return settled(directory, () -> {
            List<SavedState> found = new ArrayList<>();
            for (String path : complete(directory, prefix)) {
                found.add(load(path));
            }
            return found;
        });
    }

    /** Flink deletes a checkpoint when it has a newer one, which fails a look that has already seen its name. */
    private static <T> T settled(String directory, SupplierWithException<T, IOException> look) {
        try {
            return Retry.upTo(MAX_LOOKS, FileNotFoundException.class::isInstance)
                    .run(number -> look.get());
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
            return new SavedState(
                    path, Checkpoints.loadCheckpointMetadata(in, SavedState.class.getClassLoader(), path));
        }
    }

    private static SkepException unreadable(String path, IOException cause) {
        return new SkepException(
                ErrorCode.CANNOT_RESUME, cause, "cannot read the saved state in " + path, cause.toString(), START_OVER);
    }

    private boolean stoppedItsJob() {
        CheckpointProperties properties = metadata.getCheckpointProperties();
        return properties != null && properties.isSynchronous();
    }

    /** Refuses a plan that would drop some of this state, or repeat rows for want of it. */
    public void checkMapsOnto(JobPlan plan) {
        Map<OperatorID, JobPlan.Operator> planned =
                plan.operators().stream().collect(Collectors.toMap(JobPlan.Operator::id, Function.identity()));
        List<String> reasons = new ArrayList<>();
        for (OperatorState state : metadata.getOperatorStates()) {
            JobPlan.Operator operator = planned.get(state.getOperatorID());
            boolean saved = state.isFullyFinished()
                    || state.getCoordinatorState() != null
                    || state.getStates().stream().anyMatch(OperatorSubtaskState::hasState);
            if (operator == null && saved) {
                reasons.add("The statement no longer has a place for " + describe(state) + ".");
            } else if (operator != null && operator.needsPosition() && !saved) {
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

    /** The inputs that it has positions in. */
    public Set<String> origins() {
        return metadata.getOperatorStates().stream()
                .flatMap(state -> originOf(state).stream())
                .collect(Collectors.toSet());
    }

    private static Optional<String> originOf(OperatorState state) {
        return state.getOperatorUid()
                .filter(uid -> uid.startsWith(JobPlan.POSITION_IN))
                .map(uid -> uid.substring(JobPlan.POSITION_IN.length(), uid.lastIndexOf(" #")));
    }

    private static String describe(OperatorState state) {
        return originOf(state)
                .map(origin -> JobPlan.POSITION_IN + origin)
                .orElseGet(() ->
                        "the state of " + state.getOperatorName().orElse("the operator " + state.getOperatorID()));
    }
}
