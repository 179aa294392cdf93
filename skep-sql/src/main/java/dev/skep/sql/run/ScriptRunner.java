package dev.skep.sql.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Interruption;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.JobControl;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.ResourceVersions;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.QueryRows;
import dev.skep.sql.engine.Rows;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.result.OutputClosedException;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps in order. A write that ends by itself is waited for, so the next step sees its rows. One
 * that does not is left running beside the later steps.
 */
public final class ScriptRunner implements AutoCloseable {
    private static final Duration FETCH_INTERVAL = Duration.ofMillis(20);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(500);

    /** Unwinds to the place that stops the jobs. */
    private static final class StopRequest extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private final SqlEngine engine;
    private final InputChecks inputs;
    private final Submissions submissions;
    private final Journal journal;
    private final Caller caller;
    private final ResultReceiver results;
    private final Watch watch;
    private final TableKeeper tables;
    private final UnaryOperator<List<@Nullable Object>> withoutSecrets;
    private final List<Step> reattached = new ArrayList<>();

    public ScriptRunner(
            SqlEngine engine,
            Destination destination,
            Journal journal,
            Caller caller,
            ResultReceiver results,
            TableKeeper tables,
            UnaryOperator<List<@Nullable Object>> withoutSecrets) {
        this.withoutSecrets = withoutSecrets;
        this.tables = tables;
        this.engine = engine;
        this.inputs = new InputChecks(journal, engine.versions(), step -> engine.factsOf(engine.translate(step)));
        this.submissions = new Submissions(engine, destination, journal, inputs, caller);
        this.journal = journal;
        this.caller = caller;
        this.results = results;
        this.watch = new Watch(destination.clusters(), journal, caller);
    }

    /** Runs a whole script, until its last job has ended or the user has stopped it. */
    public void run(List<Step> steps) {
        run(steps, false);
    }

    /** Runs a script until its last statement has begun, and leaves its jobs to the journal. */
    public void detach(List<Step> steps) {
        run(steps, true);
    }

    private void run(List<Step> steps, boolean detach) {
        Map<String, Attempt> running = journal.runningJobs();
        for (Step step : steps) {
            Optional.ofNullable(running.get(step.key())).ifPresent(attempt -> {
                caller.progress(step.summary() + ": still running as job " + attempt.jobId() + ", reattached");
                watch.follow(step, attempt);
                reattached.add(step);
            });
        }
        int next = 0;
        try (Interruption.Listening listening = caller.interruption().listen()) {
            try {
                while (next < steps.size()) {
                    checkForStop();
                    Step step = steps.get(next++);
                    execute(
                            step,
                            !detach || steps.stream().skip(next).anyMatch(later -> later.kind() != Step.Kind.SESSION));
                }
                if (detach && !watch.isEmpty()) {
                    journal.detached();
                    watch.forgetAll();
                    caller.progress("Detached. 'skep jobs' shows the jobs, and 'skep stop' stops them.");
                    return;
                }
                if (tables.isKeeping() && journal.resumes()) {
                    caller.progress("Keeping the materialized tables current, until Ctrl-C.");
                    caller.underWay();
                }
                waitUntil(() -> watch.isEmpty() && !tables.isKeeping());
                journal.scriptFinished();
            } catch (StopRequest e) {
                boolean hadJobs = !watch.isEmpty() || tables.isKeeping();
                tables.close();
                if (!watch.stopAll() || (!hadJobs && !submissions.isStreaming())) {
                    throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
                }
                if (journal.resumes()) {
                    caller.progress("Give the same command again to resume.");
                }
            } catch (OutputClosedException e) {
                boolean hadJobs = !watch.isEmpty();
                watch.stopAll();
                if (steps.stream().skip(next).anyMatch(step -> step.kind().hasLastingEffect())) {
                    throw new SkepException(
                            ErrorCode.INTERRUPTED, "the output was closed, so the later statements did not run");
                }
                if (!hadJobs) {
                    journal.scriptFinished();
                }
            }
        }
    }

    /** Runs what was typed at a prompt. Ctrl-C ends only that, with an error, and earlier jobs go on. */
    public void runTyped(List<Step> steps) {
        try (Interruption.Listening listening = caller.interruption().listen()) {
            for (Step step : steps) {
                try {
                    checkForStop();
                    execute(step, true);
                } catch (StopRequest e) {
                    watch.stop(step);
                    // The job may have finished first.
                    if (!journal.stateOf(step).equals(Optional.of(State.FINISHED))
                            || !step.equals(steps.get(steps.size() - 1))) {
                        throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
                    }
                }
            }
        }
    }

    /** Lets the jobs that were left running go on by themselves. Returns whether there were any. */
    public boolean leaveJobs() {
        boolean any = !watch.isEmpty();
        watch.forgetAll();
        return any;
    }

    /** Reports on the jobs that were left running, and throws if one has failed. */
    public void checkJobs() {
        tables.keep();
        watch.poll();
    }

    /** For a query of Skep's own, whose caller listens for Ctrl-C. */
    public List<List<@Nullable Object>> rowsOf(Step query) {
        List<List<@Nullable Object>> all = new ArrayList<>();
        try (Rows rows = engine.execute(query)) {
            drain(rows::fetch, row -> all.add(new ArrayList<>(row)), () -> {});
            return all;
        } catch (StopRequest e) {
            throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
        }
    }

    /** Likewise, for a write. */
    public void await(Step write) {
        try {
            write(write, true);
        } catch (StopRequest e) {
            watch.stop(write);
            throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
        }
    }

    /** Starts a write, and leaves its job to the journal. */
    public void launch(Step write) {
        submissions.submit(write, PlanFacts.NONE);
    }

    private void execute(Step written, boolean await) {
        if (journal.stateOf(written).equals(Optional.of(State.FINISHED)) && skips(written)) {
            caller.progress(written.summary() + ": finished earlier, skipped");
            tables.reached(written);
            return;
        }
        Step step = written;
        try {
            step = engine.translate(written);
            switch (step.kind()) {
                case SESSION -> print(step);
                case DESCRIPTION, QUERY -> {
                    ResourceVersions resourceVersions = inputs.resourceVersions(step, factsIfRecorded(step), false);
                    print(step);
                    journal.note(step, State.FINISHED, resourceVersions);
                }
                case CHANGE -> change(step);
                case WRITE -> write(step, await);
            }
            tables.reached(step);
        } catch (StopRequest | OutputClosedException e) {
            throw e;
        } catch (RuntimeException e) {
            throw step.failure(e);
        }
    }

    private boolean skips(Step finished) {
        try {
            return inputs.skips(finished);
        } catch (RuntimeException e) {
            // A refusal leaves an earlier command's jobs as it has found them.
            reattached.forEach(watch::forget);
            throw finished.failure(e);
        }
    }

    private PlanFacts factsIfRecorded(Step step) {
        return journal.resumes() ? engine.factsOf(step) : PlanFacts.NONE;
    }

    private void change(Step step) {
        PlanFacts facts = factsIfRecorded(step);
        inputs.whileWriting(step, facts, () -> change(step, inputs.resourceVersions(step, facts, false)));
    }

    private void change(Step step, ResourceVersions resourceVersions) {
        Optional<State> earlier = journal.stateOf(step);
        // A refresh can always be repeated, so its failure never means that it is done.
        boolean crashedHere =
                earlier.isPresent() && !(step.statement() instanceof MaterializedStatement.RefreshMaterialized);
        if (crashedHere && step.loadsFiles()) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME,
                            "the last run ended during this LOAD DATA, so the table may have its rows already")
                    .withAdvice("Look at the table, leave the statements that are still to do, and give --fresh.");
        }
        Object inMemory = engine.inMemoryObjects();
        // Asked first, since a failure of this try may leave the catalog the same.
        boolean tookEffect = crashedHere && engine.hasTakenEffect(step);
        journal.note(step, State.STARTED, resourceVersions);
        try {
            if (crashedHere && step.statement() instanceof MaterializedStatement.CreateMaterialized create) {
                // The table may be stored, and still lack its first refresh or its stream.
                tables.execute(new MaterializedStatement.CreateMaterialized(
                        create.name(), true, create.key(), create.flinkSql()));
            } else {
                print(step);
            }
        } catch (RuntimeException e) {
            // Abandoned work may have done half of it, and has to look like a crash to the next try.
            if (!crashedHere && !caller.interruption().isAbandoned()) {
                earlier.ifPresentOrElse(state -> journal.note(step, state), () -> journal.forget(step));
            }
            if (!tookEffect) {
                throw e;
            }
            caller.progress(step.summary() + ": took effect just before the crash, skipped");
        }
        if (inMemory.equals(engine.inMemoryObjects())) {
            journal.note(step, State.FINISHED);
        } else {
            // It changed a catalog that ends with the session, so the next session must repeat it.
            journal.forget(step);
        }
    }

    private void write(Step step, boolean await) {
        if (watch.attemptOf(step).isPresent()) {
            awaitEnd(step, await);
            return;
        }
        PlanFacts facts = submissions.factsOf(step);
        inputs.whileWriting(step, facts, () -> {
            submissions.submit(step, facts).ifPresent(attempt -> watch.follow(step, attempt));
            awaitEnd(step, await);
        });
    }

    private void awaitEnd(Step step, boolean await) {
        boolean alwaysWait = engine.settings().get(TableConfigOptions.TABLE_DML_SYNC);
        waitUntil(() -> watch.attemptOf(step)
                .filter(attempt -> await && (attempt.bounded() || alwaysWait))
                .isEmpty());
    }

    private void print(Step step) {
        if (step.statement() instanceof MaterializedStatement statement) {
            tables.execute(statement);
            return;
        }
        try (Rows rows = engine.execute(step)) {
            if (rows.columns().isEmpty() || step.tableAction().isPresent()) {
                return;
            }
            if (step.kind() != Step.Kind.QUERY) {
                List<List<@Nullable Object>> all = new ArrayList<>();
                for (var page = rows.fetch(); page.isPresent(); page = rows.fetch()) {
                    page.get().forEach(row -> all.add(withoutSecrets.apply(row)));
                }
                results.accept(rows.columns(), all);
                return;
            }
            if (rows instanceof QueryRows query) {
                Optional<Consumer<RowData>> typed =
                        results.beginTyped(query.header().withHiveTypes(step.resultTypes()));
                if (typed.isPresent()) {
                    drain(query::fetchTyped, typed.get(), () -> {});
                    return;
                }
            }
            ResultReceiver.Rows result = results.begin(rows.columns());
            try {
                drain(rows::fetch, result::add, result::pause);
            } catch (StopRequest e) {
                result.end();
                results.flush();
                throw e;
            }
            result.end();
            results.flush();
        }
    }

    private <R> void drain(Supplier<Optional<List<R>>> pages, Consumer<R> receiver, Runnable pause) {
        boolean streaming = submissions.isStreaming();
        Instant watched = Instant.now();
        for (var page = pages.get(); page.isPresent(); page = pages.get()) {
            page.get().forEach(receiver);
            if (page.get().isEmpty()) {
                LockSupport.parkNanos(FETCH_INTERVAL.toNanos());
            }
            checkForStop();
            if (Instant.now().isAfter(watched.plus(WATCH_INTERVAL))) {
                watched = Instant.now();
                if (streaming) {
                    pause.run();
                }
                results.flush();
                poll();
            }
        }
    }

    private void waitUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            JobControl.pause();
            checkForStop();
            poll();
        }
    }

    private void poll() {
        tables.keep();
        if (!watch.poll()) {
            throw new StopRequest();
        }
    }

    private void checkForStop() {
        if (caller.interruption().isRequested() || journal.isStopRequested()) {
            throw new StopRequest();
        }
    }

    /** Stops the jobs that still run, as they do after a later statement has failed. */
    @Override
    public void close() {
        try (tables) {
            watch.stopAll();
        }
    }
}
