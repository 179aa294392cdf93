package dev.skep.jobs.run;

import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import java.time.Duration;
import java.time.Instant;

/** Passes a run's progress on to its caller, and adds it to the run's log. */
public final class RunLog implements Caller {

    /** A stream's figures change at every checkpoint, and would soon push all else out of the log. */
    private static final Duration BETWEEN_FIGURES = Duration.ofMinutes(10);

    private final RunNotes notes;
    private final Caller caller;
    private volatile Instant nextFigures = Instant.MIN;

    public RunLog(RunNotes notes, Caller caller) {
        this.notes = notes;
        this.caller = caller;
    }

    @Override
    public void progress(String line) {
        log(line);
        caller.progress(line);
    }

    @Override
    public void warn(String line) {
        log("warning: " + line);
        caller.warn(line);
    }

    @Override
    public void figures(String line) {
        if (Instant.now().isAfter(nextFigures)) {
            nextFigures = Instant.now().plus(BETWEEN_FIGURES);
            log(line);
        }
        caller.figures(line);
    }

    /** Abandoned work says that it has stopped, while its jobs go on. */
    private void log(String line) {
        if (!interruption().isAbandoned()) {
            notes.log(line);
        }
    }

    @Override
    public void jobStarted(String id) {
        caller.jobStarted(id);
    }

    @Override
    public void underWay() {
        caller.underWay();
    }

    @Override
    public Interruption interruption() {
        return caller.interruption();
    }
}
