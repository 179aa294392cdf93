package dev.skep.sql.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.JobPlan;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.ResourceVersions;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.Step;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;

/** Starts the job of a write, from where its earlier tries have left off. */
public final class Submissions {
    private final SqlEngine engine;
    private final Destination destination;
    private final Journal journal;
    private final InputChecks inputs;
    private final Caller caller;

    Submissions(SqlEngine engine, Destination destination, Journal journal, InputChecks inputs, Caller caller) {
        this.engine = engine;
        this.destination = destination;
        this.journal = journal;
        this.inputs = inputs;
        this.caller = caller;
    }

    public static void requireResumableStream(Step step) {
        if (step.statement() instanceof ObjectStatement.CreateTableAs) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "a streaming CREATE TABLE AS cannot be resumed after a crash")
                    .withAdvice("Write it as CREATE TABLE and INSERT INTO, or give --mode batch.");
        }
    }

    boolean isStreaming() {
        return engine.settings().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
    }

    /** Plans a write only where the facts are of use. */
    PlanFacts factsOf(Step step) {
        if (isStreaming()) {
            return engine.factsOf(step);
        }
        // The planner would only say that the statement's source is endless.
        JobOptions.requireNoState(journal.startOf(step));
        return journal.resumes() ? engine.factsOf(step) : PlanFacts.NONE;
    }

    /** Empty if the write is done and needed no job. */
    Optional<Attempt> submit(Step step, PlanFacts facts) {
        boolean streaming = isStreaming();
        if (streaming && journal.resumes()) {
            requireResumableStream(step);
        }
        if (step.statement() instanceof ObjectStatement.CreateTableAs create
                && journal.stateOf(step).isEmpty()
                && !beginCreating(step, create)) {
            return Optional.empty();
        }
        Journal.Start start = journal.startOf(step);
        boolean restored = start.savedState().isPresent();
        inputs.checkRetry(step, facts, restored);
        JobOptions options = new JobOptions(engine.settings(), destination, step.summary(), start);
        // Flink saves no position in a list of values, so only a batch job can write one exactly once.
        if (streaming && (restored || !facts.constant()) && !step.changesRows()) {
            options.streaming(journal, start);
        } else {
            options.batch(start);
        }
        options.revocableBy(journal);
        Optional<JobPlan> plan = engine.submit(step, options.configuration(), options.retryFrom(start), planned -> {
            start.savedState().ifPresent(savedState -> savedState.checkMapsOnto(planned));
            ResourceVersions resourceVersions = planned.bounded()
                    ? inputs.resourceVersions(step, facts, restored)
                    : inputs.resourceVersionsOfEndless(step, facts);
            journal.submitting(step, streaming, start, options.attempt(planned.bounded()), resourceVersions);
        });
        if (plan.isEmpty()) {
            journal.note(step, State.FINISHED, inputs.resourceVersions(step, facts, false));
            return Optional.empty();
        }
        Attempt attempt = options.attempt(plan.get().bounded());
        caller.progress(step.summary() + ": started as job " + attempt.jobId()
                + start.savedState()
                        .map(savedState -> ", from " + savedState.path())
                        .orElse(""));
        caller.jobStarted(attempt.jobId());
        return Optional.of(attempt);
    }

    /** Flink would add the query's rows to a table that is there already. Only one that this step has made may get them. */
    private boolean beginCreating(Step step, ObjectStatement.CreateTableAs create) {
        if (!engine.createsExistingTable(step)) {
            journal.note(step, State.STARTED);
            return true;
        }
        if (!create.ifAbsent()) {
            throw new SkepException(ErrorCode.INVALID_TABLE, "the table already exists")
                    .withAdvice("Drop it first, or write INSERT OVERWRITE.");
        }
        caller.progress(step.summary() + ": the table exists, so nothing was written");
        journal.note(step, State.FINISHED);
        return false;
    }
}
