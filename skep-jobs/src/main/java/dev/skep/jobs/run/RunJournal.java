package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.input.StartOffsets;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.jobs.run.RunRecord.Execution;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The journal of {@code skep run}, which holds the run's lock.
 *
 * <ul>
 *   <li>A job is recorded before it is submitted, so none can run that the record does not name.
 *   <li>The checkpoint or savepoint that a job is restored from is kept until a newer one is recorded.
 *   <li>A job counts as finished only if Flink says so. A job without checkpoints may never have taken one.
 * </ul>
 */
public final class RunJournal extends Journal implements AutoCloseable {
    /**
     * What the command asks of the run.
     *
     * @param environment empty without a project
     * @param named whether the user has given the run's name, which is otherwise the file's
     * @param hasVariables whether the command gives values to any
     */
    public record Request(
            String environment,
            Path file,
            Path workingDirectory,
            boolean named,
            boolean hasVariables,
            StartMode start,
            boolean detach) {}

    /** What to do about an unfinished run. */
    public enum StartMode {
        /** Resume it, unless its input has changed. */
        CHECKED,
        RESUME,
        FRESH
    }

    private final RunDirectory directory;
    private final RunDirectory.Lock lock;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Map<String, Attempt> running = new HashMap<>();
    private final List<FinishedWrite> streamed = new ArrayList<>();

    /** The insert keys of each step, by the step's key. They are those of the script's draft, in which no built-in variable has its value. */
    private final Map<String, Set<String>> insertKeys = new HashMap<>();

    private @Nullable ScriptIdentity script;
    private boolean acceptsChangedInputs;
    private String id = newId();
    private boolean finished;

    RunJournal(RunDirectory directory, RunDirectory.Lock lock) {
        super(directory.state());
        this.directory = directory;
        this.lock = lock;
    }

    /** Takes the lock, and decides whether these steps go on with the last run or begin another. */
    public static RunJournal open(
            RunDirectory directory,
            List<? extends ScriptStep> given,
            Request asked,
            Clusters clusters,
            Consumer<String> progress) {
        return open(new RunJournal(directory, directory.lock()), given, asked, false, clusters, progress);
    }

    /**
     * The same, for a caller that holds the lock and keeps it.
     *
     * @param onlyResumes whether to refuse a run that has finished, in place of beginning another
     */
    public static RunJournal openLocked(
            RunDirectory directory,
            List<? extends ScriptStep> given,
            Request asked,
            boolean onlyResumes,
            Clusters clusters,
            Consumer<String> progress) {
        return open(new RunJournal(directory, () -> {}), given, asked, onlyResumes, clusters, progress);
    }

    private static RunJournal open(
            RunJournal journal,
            List<? extends ScriptStep> given,
            Request asked,
            boolean onlyResumes,
            Clusters clusters,
            Consumer<String> progress) {
        List<ScriptStep> steps = List.copyOf(given);
        RunDirectory directory = journal.directory;
        try {
            directory.claimFor(asked.environment());
            Request request = new FreshRequest(directory, asked).resolve();
            ScriptIdentity script = ScriptIdentity.of(request, steps);
            steps.forEach(step -> journal.insertKeys.put(step.key(), step.insertKeys()));
            if (journal.load(new JobControl(clusters))) {
                if (journal.finished && onlyResumes) {
                    throw new SkepException(ErrorCode.RUN_FINISHED, directory.name() + " has finished")
                            .withAdvice("To run its script anew, give 'skep run'.");
                }
                if (!journal.finished) {
                    script.requireOwn(directory, journal.script, List.copyOf(journal.entries()), steps, request);
                }
                // A resume takes the mark of a detached run away, also one that fails.
                boolean unattended = directory.isDetached()
                        || new RunNotes(directory).supervision().phase() != Supervision.Phase.OFF;
                if (unattended && request.start() != StartMode.FRESH) {
                    UnknownEnds.refuse(
                            directory.name(),
                            journal.entries(),
                            journal.running.keySet(),
                            request.detach() && !onlyResumes);
                }
                journal.decide(steps, request, progress);
            }
            journal.script = script;
            directory.setDetached(false);
            return journal;
        } catch (RuntimeException e) {
            journal.close();
            throw e;
        }
    }

    public static String newId() {
        return UUID.randomUUID().toString().replace("-", "").substring(0, 12);
    }

    /** Reads the record, and learns how the jobs ended that nobody was watching. False if there is none. */
    boolean load(JobControl jobs) {
        Optional<RunRecord> last = directory.read();
        last.ifPresent(run -> {
            id = run.id();
            finished = run.finished();
            script = run.script();
            streamed.addAll(run.streamed());
            run.entries().forEach(entry -> entries.put(entry.key(), entry));
            for (Entry entry : run.entries()) {
                entry.lastAttempt()
                        .filter(attempt -> entry.state() == State.STARTED)
                        .ifPresent(attempt -> new Revocations(directory)
                                .finalOutcome(attempt, jobs)
                                .ifPresentOrElse(
                                        outcome -> ended(entry.key(), outcome),
                                        () -> running.put(entry.key(), attempt)));
            }
        });
        if (directory.isDetached() && !finished && entries.values().stream().allMatch(Entry::finished)) {
            scriptFinished();
        }
        return last.isPresent();
    }

    private void decide(List<ScriptStep> steps, Request request, Consumer<String> progress) {
        boolean fresh = request.start() == StartMode.FRESH;
        String name = directory.name();
        Set<String> keys = steps.stream().map(ScriptStep::key).collect(Collectors.toSet());
        if (!running.isEmpty() && (fresh || !keys.containsAll(running.keySet()))) {
            // An endless job may go on for months, and a --fresh that was refused must not drop its state then.
            if (running.values().stream().anyMatch(attempt -> !attempt.bounded())) {
                directory.setFreshMarker(Optional.empty());
            }
            throw new SkepException(
                            ErrorCode.RUN_ACTIVE,
                            name + " is still running" + (fresh ? "" : ", as the script was before"))
                    .withAdvice("Stop it first, with 'skep stop " + name + "'.");
        }
        Resumption resumption = new Resumption(name, List.copyOf(entries.values()), steps);
        boolean resumes = !fresh && !finished && !resumption.hasNothingToKeep();
        List<Entry> carried = resumes ? resumption.entries() : List.of();
        if (fresh) {
            List<FinishedWrite> others = streamed.stream()
                    .flatMap(write -> write.without(steps).stream())
                    .toList();
            streamed.clear();
            streamed.addAll(others);
        } else {
            List<ScriptStep> notBegun = steps.stream()
                    .filter(step -> !resumes || !entries.containsKey(step.key()))
                    .toList();
            FinishedWrite.refuseRepeats(name, streamed, notBegun, request.hasVariables());
        }
        if (resumes) {
            directory.setFreshMarker(Optional.empty());
            entries.clear();
            carried.forEach(entry -> entries.put(entry.key(), entry));
            acceptsChangedInputs = request.start() == StartMode.RESUME;
            progress.accept("Resuming " + name);
            return;
        }
        streamed.replaceAll(write -> write.withoutTargetsOf(steps));
        if (fresh || !finished || !streamed.isEmpty()) {
            progress.accept("Starting " + name + " from the beginning" + (fresh ? "" : ", since it has changed"));
        }
        id = newId();
        finished = false;
        entries.values()
                .forEach(entry -> entry.lastAttempt().map(Attempt::target).ifPresent(Clusters::forget));
        entries.clear();
    }

    /** Fails if a job may have finished unseen, so that only a person may run it again. */
    public void requireKnownEnds() {
        UnknownEnds.refuseUnattended(directory.name(), entries(), running.keySet());
    }

    /** Differs from run to run, and stays the same when a run is resumed. */
    public String id() {
        return id;
    }

    @Override
    public boolean resumes() {
        return true;
    }

    @Override
    public boolean isStopRequested() {
        return directory.isStopRequested();
    }

    @Override
    public boolean hasLostLock() {
        return directory.hasLostLock();
    }

    @Override
    public Optional<String> revocationFile(Attempt attempt) {
        return new Revocations(directory).fileOf(attempt);
    }

    @Override
    public Map<String, Attempt> runningJobs() {
        return Map.copyOf(running);
    }

    @Override
    public boolean acceptsChangedInputs() {
        return acceptsChangedInputs;
    }

    @Override
    public Collection<Entry> entries() {
        return List.copyOf(entries.values());
    }

    @Override
    public Optional<Entry> entryOf(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    @Override
    public void note(ScriptStep step, State state, ResourceVersions resourceVersions) {
        entries.put(step.key(), Entry.of(step, state, null, resourceVersions));
        save();
    }

    @Override
    public void noteResourceVersions(String key, ResourceVersions resourceVersions) {
        entries.computeIfPresent(key, (same, entry) -> entry.with(resourceVersions));
        save();
    }

    @Override
    public void forget(ScriptStep step) {
        entries.remove(step.key());
        save();
    }

    @Override
    public Start startOf(ScriptStep step) {
        Optional<Execution> earlier =
                Optional.ofNullable(entries.get(step.key())).map(Entry::execution);
        String token =
                earlier.map(Execution::token).orElseGet(() -> UUID.randomUUID().toString());
        return new Start(
                Optional.of(token),
                OptionalLong.of(earlier.map(Execution::firstTry).orElseGet(System::currentTimeMillis)),
                earlier.isPresent(),
                earlier.flatMap(Execution::newestSavedState),
                new StartOffsets(earlier.map(Execution::startOffsets).orElse(Map.of())));
    }

    @Override
    public void submitting(
            ScriptStep step, boolean streamingMode, Start start, Attempt attempt, ResourceVersions resourceVersions) {
        Execution execution = new Execution(
                start.token().orElseThrow(),
                start.firstTry().orElseThrow(),
                streamingMode,
                start.offsets().asMap(),
                start.savedState().map(SavedState::path).orElse(null),
                attempt);
        Optional<Attempt> earlier = Optional.ofNullable(
                        entries.put(step.key(), Entry.of(step, State.STARTED, execution, resourceVersions)))
                .flatMap(Entry::lastAttempt);
        save();
        earlier.map(Attempt::target).ifPresent(Clusters::forget);
        deleteUnneededState();
    }

    @Override
    public OptionalInt parallelismOf(Start start, Optional<Scaling.Bounds> bounds) {
        Set<String> writes = entries.values().stream()
                .flatMap(entry -> Stream.ofNullable(entry.execution()))
                .map(Execution::token)
                .collect(Collectors.toSet());
        return new RunNotes(directory).limit(start.token().orElseThrow(), bounds, writes);
    }

    @Override
    public void ended(String key, Outcome outcome) {
        running.remove(key);
        entries.computeIfPresent(key, (same, entry) -> entry.with(outcome));
        save();
    }

    @Override
    public void scriptFinished() {
        if (entries.values().stream()
                .anyMatch(
                        entry -> entry.execution() != null && entry.execution().streamingMode())) {
            entries.values().stream()
                    .filter(entry -> entry.execution() != null || isLoad(entry))
                    .map(entry -> {
                        Set<String> inserts = insertKeys.getOrDefault(entry.key(), entry.inserts());
                        boolean ofFormat1 =
                                inserts.isEmpty() && entry.resourceVersions().recordedAt() != null;
                        return new FinishedWrite(entry.key(), inserts, ofFormat1 ? entry.targets() : Set.of());
                    })
                    .filter(write -> !streamed.contains(write))
                    .forEach(streamed::add);
        }
        finished = true;
        save();
        deleteUnneededState();
    }

    /** A LOAD DATA that adds rows is the only change that has such keys. */
    private boolean isLoad(Entry entry) {
        return entry.kind() == ScriptStep.Kind.CHANGE
                && !insertKeys.getOrDefault(entry.key(), entry.inserts()).isEmpty();
    }

    @Override
    public void detached() {
        directory.setDetached(true);
    }

    void forgetAll() {
        new RunNotes(directory).forget();
        entries.clear();
        save();
        deleteUnneededState();
    }

    private void deleteUnneededState() {
        directory.deleteStateExcept(entries.values().stream()
                .filter(entry -> !entry.finished())
                .flatMap(entry -> Stream.ofNullable(entry.execution()))
                .flatMap(execution -> Stream.concat(
                        Stream.ofNullable(execution.savedState()), execution.attempt().stateDirectories().stream()))
                .toList());
    }

    private void save() {
        entries.replaceAll((key, entry) -> entry.withInserts(insertKeys.getOrDefault(key, entry.inserts())));
        directory.write(new RunRecord(RunRecord.FORMAT, id, finished, List.copyOf(entries.values()), streamed, script));
    }

    @Override
    public void close() {
        lock.close();
    }
}
