package dev.skep.sql;

import dev.skep.core.ErrorCode;
import dev.skep.jobs.Caller;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.KeptScript;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunLog;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunRecord;
import dev.skep.jobs.run.Supervision;
import dev.skep.jobs.run.Supervision.Phase;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.error.RunFailure;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Keeps the script, the last error, the supervision and the log of a run through one try, under the run's lock.
 *
 * <ul>
 *   <li>A run is supervised from when it is detached, or given to the server. A command that waits for it takes it back.
 *   <li>A supervised run is due for as long as the try lasts, so a crash meanwhile only delays it.
 *   <li>A try that fails before it has changed the run leaves it the script that fits its state.
 * </ul>
 */
final class RunTry implements Caller {

    /** Who has asked for the try. */
    enum Origin {
        COMMAND,
        CONSOLE,
        START,
        SUPERVISOR;

        boolean onlyResumes() {
            return this == START || this == SUPERVISOR;
        }
    }

    private final RunDirectory directory;
    private final RunNotes notes;
    private final Origin origin;
    private final boolean detach;
    private final Caller caller;
    private final Optional<KeptScript> earlierScript;
    private final Optional<RunRecord> earlierRecord;
    private final Supervision earlier;
    private final boolean wasDetached;
    private Optional<RunJournal> accepted = Optional.empty();
    private boolean supervised;

    RunTry(RunDirectory directory, Origin origin, boolean detach, Caller caller) {
        this.directory = directory;
        this.notes = new RunNotes(directory);
        this.origin = origin;
        this.detach = detach;
        this.caller = new RunLog(notes, caller);
        this.earlierScript = notes.script();
        this.earlierRecord = directory.read();
        this.earlier = notes.supervision();
        this.wasDetached = directory.isDetached();
        this.supervised = origin == Origin.SUPERVISOR || (origin == Origin.START && detach);
    }

    RunDirectory directory() {
        return directory;
    }

    Origin origin() {
        return origin;
    }

    /** The journal has taken the script as that of its run. */
    void accept(RunJournal journal, KeptScript script) {
        if (origin == Origin.SUPERVISOR) {
            journal.requireKnownEnds();
        }
        boolean sameRun = earlierRecord.map(RunRecord::id).equals(Optional.of(journal.id()));
        supervised |= detach && sameRun && earlier.isActive();
        accepted = Optional.of(journal);
        // Before the script, so that the supervisor never gives a new one to a run that it was not meant for.
        notes.update(before ->
                (sameRun ? before : Supervision.NONE).started(supervised ? Phase.DUE : Phase.OFF, Instant.now()));
        if (!origin.onlyResumes()) {
            notes.keep(script);
        }
        if (origin != Origin.SUPERVISOR) {
            notes.startedByPerson();
        }
        if (earlier.isActive() && !detach && !journal.runningJobs().isEmpty()) {
            caller.warn(directory.name() + " now belongs to this command, and is no longer resumed by the server.");
        }
    }

    /** Nobody waits for a script from the console beyond its first job. */
    @Override
    public void jobStarted(String id) {
        caller.jobStarted(id);
        if (origin == Origin.CONSOLE && !supervised) {
            supervised = true;
            notes.enter(Phase.DUE);
        }
    }

    @Override
    public void progress(String line) {
        caller.progress(line);
    }

    @Override
    public void figures(String line) {
        caller.figures(line);
    }

    @Override
    public void warn(String line) {
        caller.warn(line);
    }

    @Override
    public void underWay() {
        caller.underWay();
    }

    @Override
    public Interruption interruption() {
        return caller.interruption();
    }

    /** For a run that has just been detached by a command. */
    void warnUnlessServed(EmbeddedServices services) {
        boolean byServer = origin == Origin.CONSOLE || origin == Origin.SUPERVISOR;
        if (!byServer && directory.isDetached() && !services.isHeld() && !notes.hasActiveServer()) {
            caller.progress("After a crash it is resumed only while 'skep serve' or 'skep up' runs in this "
                    + (directory.isShared() ? "environment." : "home."));
        }
    }

    /** Carries out the work, which calls {@link #accept} unless it is refused. */
    void carryOut(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | AssertionError | LinkageError | StackOverflowError e) {
            try {
                if (!caller.interruption().isAbandoned() && !RunFailure.isTakeover(e)) {
                    failed(e);
                }
            } catch (RuntimeException unrecorded) {
                e.addSuppressed(unrecorded);
            }
            throw e;
        }
        if (!caller.interruption().isAbandoned() || directory.isDetached()) {
            notes.enter(directory.isDetached() ? Phase.WATCHED : Phase.OFF);
        }
    }

    private void failed(Throwable failure) {
        ErrorCode code = Diagnosis.of(failure).code();
        if (accepted.isEmpty() && !origin.onlyResumes()) {
            // The refused script may be another's.
            return;
        }
        if (code == ErrorCode.INTERRUPTED || (code == ErrorCode.RUN_FINISHED && isFinished())) {
            notes.enter(Phase.OFF);
            notes.log(ErrorReport.brief(failure));
            return;
        }
        if (accepted.isEmpty() && isPersonsTryOfWatchedRun()) {
            return;
        }
        if (accepted.isPresent() && hasChangedNothing()) {
            earlierScript.ifPresent(notes::keep);
            if (isPersonsTryOfWatchedRun() && leavesAllRunning(accepted.get())) {
                if (wasDetached) {
                    accepted.get().detached();
                }
                notes.update(any -> earlier);
                notes.log(ErrorReport.of(failure, false));
                return;
            }
        }
        if (supervised) {
            new RunFailure(notes, failure).retryOrHalt();
        } else {
            new RunFailure(notes, failure).noteOnly();
        }
    }

    private boolean isPersonsTryOfWatchedRun() {
        return origin != Origin.SUPERVISOR && earlier.phase() == Phase.WATCHED;
    }

    private boolean isFinished() {
        return directory.read().filter(RunRecord::finished).isPresent();
    }

    private boolean hasChangedNothing() {
        Optional<RunRecord> now = directory.read();
        return now.map(RunRecord::id).equals(earlierRecord.map(RunRecord::id))
                && attemptsOf(earlierRecord).containsAll(attemptsOf(now))
                && finishedOf(earlierRecord).containsAll(finishedOf(now));
    }

    private static boolean leavesAllRunning(RunJournal journal) {
        return !journal.runningJobs().isEmpty()
                && journal.entries().stream()
                        .filter(entry ->
                                !entry.finished() && entry.lastAttempt().isPresent())
                        .allMatch(entry -> journal.runningJobs().containsKey(entry.key()));
    }

    private static List<Attempt> attemptsOf(Optional<RunRecord> record) {
        return record.stream()
                .flatMap(run -> run.entries().stream())
                .flatMap(entry -> entry.lastAttempt().stream())
                .toList();
    }

    private static List<String> finishedOf(Optional<RunRecord> record) {
        return record.stream()
                .flatMap(run -> run.entries().stream())
                .filter(entry -> entry.finished() && entry.kind().hasLastingEffect())
                .map(RunRecord.Entry::key)
                .toList();
    }
}
