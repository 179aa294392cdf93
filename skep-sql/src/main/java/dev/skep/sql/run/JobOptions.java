package dev.skep.sql.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.deploy.RevocationCheck;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.SavedState;
import dev.skep.jobs.run.TuningOptions;
import dev.skep.sql.compat.FlinkInternals;
import dev.skep.sql.engine.SqlEngine;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/** The options of one write's job, on top of the session's. */
final class JobOptions {
    private static final String STATEMENT_TOKEN = "skep.statement-token";

    private final Configuration session;
    private final Configuration options = new Configuration();
    private final JobID job = new JobID();
    private final Target target;
    private List<String> stateDirectories = List.of();

    JobOptions(Configuration session, Destination destination, String name, Journal.Start start) {
        this.session = session;
        this.target = destination.of(job, session);
        options.set(FlinkInternals.JOB_ID, job.toHexString());
        options.set(TableConfigOptions.TABLE_DML_SYNC, false);
        start.token().ifPresent(token -> options.setString(STATEMENT_TOKEN, token));
        unlessSet(PipelineOptions.NAME, name);
    }

    static void requireNoState(Journal.Start start) {
        if (start.savedState().isPresent()) {
            throw new SkepException(
                            ErrorCode.CANNOT_RESUME, "the statement has saved state, which a batch job cannot use")
                    .withAdvice("Run it in streaming mode, as before. " + SavedState.START_OVER);
        }
    }

    void batch(Journal.Start start) {
        requireNoState(start);
        options.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    }

    void streaming(Journal journal, Journal.Start start) {
        String checkpoints =
                session.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).orElseGet(() -> inHome(journal));
        String savepoints =
                session.getOptional(CheckpointingOptions.SAVEPOINT_DIRECTORY).orElse(checkpoints);
        stateDirectories = List.of(checkpoints + "/" + job, savepoints + "/" + job);
        options.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints);
        options.set(CheckpointingOptions.SAVEPOINT_DIRECTORY, savepoints + "/" + job);
        options.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, true);
        unlessSet(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(10));
        if (session.getOptional(RestartStrategyOptions.RESTART_STRATEGY).isEmpty()) {
            options.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
            unlessSet(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 3);
        }
        if (journal.resumes()) {
            options.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
            options.set(
                    CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                    ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        }
        journal.parallelismOf(start, TuningOptions.boundsOf(session, givenParallelism()))
                .ifPresent(tuned -> options.set(CoreOptions.DEFAULT_PARALLELISM, tuned)
                        .set(ExecutionConfigOptions.TABLE_EXEC_RESOURCE_DEFAULT_PARALLELISM, tuned));
        start.savedState().ifPresent(savedState -> {
            options.set(StateRecoveryOptions.SAVEPOINT_PATH, savedState.path());
            options.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, false);
            // Flink then never deletes the snapshot, nor builds on its files.
            options.set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.NO_CLAIM);
        });
    }

    void revocableBy(Journal journal) {
        journal.revocationFile(attempt(false)).ifPresent(file -> options.set(RevocationCheck.FILE, file));
    }

    private int givenParallelism() {
        int ofTables = session.get(ExecutionConfigOptions.TABLE_EXEC_RESOURCE_DEFAULT_PARALLELISM);
        return ofTables > 0 ? ofTables : Math.max(1, session.get(CoreOptions.DEFAULT_PARALLELISM));
    }

    private String inHome(Journal journal) {
        if (!target.isOnThisMachine()) {
            throw new SkepException(
                            ErrorCode.CHECKPOINTING_REQUIRED,
                            "a streaming job on " + target + " needs a place for its checkpoints")
                    .withAdvice(
                            "Give -D execution.checkpointing.dir=URI, which both the cluster and this machine can reach.");
        }
        return "file://" + journal.stateDirectory();
    }

    private <T> void unlessSet(ConfigOption<T> option, T value) {
        if (session.getOptional(option).isEmpty()) {
            options.set(option, value);
        }
    }

    Configuration configuration() {
        return options;
    }

    /** A batch job may have new input at each try, so its dead letters are told apart by their records, and by no token. */
    SqlEngine.Retry retryFrom(Journal.Start start) {
        Configuration deadLetters = new Configuration();
        if (options.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
            start.firstTry().ifPresent(time -> deadLetters.set(DeadLetterTable.FIRST_TRY, time));
            if (start.retried()) {
                deadLetters.set(DeadLetterTable.RETRIED, true);
                deadLetters.setString(STATEMENT_TOKEN, UUID.randomUUID().toString());
            }
        }
        return new SqlEngine.Retry(
                start.offsets(), start.savedState().map(SavedState::origins).orElse(Set.of()), deadLetters);
    }

    Attempt attempt(boolean bounded) {
        return new Attempt(job.toHexString(), target, bounded, stateDirectories);
    }
}
