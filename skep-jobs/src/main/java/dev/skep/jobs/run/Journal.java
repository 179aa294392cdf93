package dev.skep.jobs.run;

import dev.skep.flink.input.StartOffsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What a script's runner remembers from one command to the next. This base class remembers nothing. */
public class Journal {
    /** What a write takes over from its earlier tries. */
    public record Start(
            Optional<String> token,
            OptionalLong firstTry,
            boolean retried,
            Optional<SavedState> savedState,
            StartOffsets offsets) {}

    private final Path stateDirectory;

    public Journal(Path stateDirectory) {
        this.stateDirectory = stateDirectory;
    }

    /** Where jobs keep their state, unless the user names a place. */
    public final Path stateDirectory() {
        return stateDirectory;
    }

    /** Whether a later command can go on from a job's checkpoints. */
    public boolean resumes() {
        return false;
    }

    public boolean isStopRequested() {
        return false;
    }

    /** Whether another process has taken the run over, and its jobs with it. */
    public boolean hasLostLock() {
        return false;
    }

    /** The file whose presence must keep the job from starting, if another process can take the run over. */
    public Optional<String> revocationFile(Attempt attempt) {
        return Optional.empty();
    }

    /** The jobs that an earlier command left running, by the keys of their steps. */
    public Map<String, Attempt> runningJobs() {
        return Map.of();
    }

    /** Whether the user has asked to complete the last run, whatever has become of its inputs. */
    public boolean acceptsChangedInputs() {
        return false;
    }

    public Collection<RunRecord.Entry> entries() {
        return List.of();
    }

    public Optional<RunRecord.Entry> entryOf(String key) {
        return Optional.empty();
    }

    public final Optional<Outcome.State> stateOf(ScriptStep step) {
        return entryOf(step.key()).map(RunRecord.Entry::state);
    }

    /** Notes the state of a step that has no job. */
    public void note(ScriptStep step, Outcome.State state, ResourceVersions resourceVersions) {}

    /** Notes the state of a step, and keeps the versions that are recorded for it. */
    public final void note(ScriptStep step, Outcome.State state) {
        note(
                step,
                state,
                entryOf(step.key()).map(RunRecord.Entry::resourceVersions).orElse(ResourceVersions.NONE));
    }

    public void noteResourceVersions(String key, ResourceVersions resourceVersions) {}

    public void forget(ScriptStep step) {}

    public Start startOf(ScriptStep step) {
        return new Start(Optional.empty(), OptionalLong.empty(), false, Optional.empty(), new StartOffsets(Map.of()));
    }

    /** Returns only once the attempt would be remembered after a crash. */
    public void submitting(
            ScriptStep step, boolean streamingMode, Start start, Attempt attempt, ResourceVersions resourceVersions) {}

    /** Notes the bounds within which the write may be rescaled. Empty unless it has been. */
    public OptionalInt parallelismOf(Start start, Optional<Scaling.Bounds> bounds) {
        return OptionalInt.empty();
    }

    public void ended(String key, Outcome outcome) {}

    public void scriptFinished() {}

    /** Every statement has begun, so the script is finished once its jobs are. */
    public void detached() {}
}
