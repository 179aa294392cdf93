package dev.skep.jobs.run;

import static dev.skep.jobs.run.TestStep.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunJournal.StartMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the journal makes of the jobs that an earlier command has submitted, and has not seen to their end. */
class JobRecoveryTest {
    private static final ScriptStep STEP = insert("a", "t");

    @TempDir
    Path runs;

    private final Map<JobID, JobStatus> statuses = new HashMap<>();
    private final Clusters clusters = new Clusters(new KnownStatuses(), new Configuration());
    private RunJournal journal;

    /** An embedded Flink of which only the jobs' statuses can be had. */
    private final class KnownStatuses implements EmbeddedServices {
        @Override
        public void start(Kind service) {
            throw new AssertionError("started " + service);
        }

        @Override
        public String address(Kind service) {
            throw new AssertionError("started " + service);
        }

        @Override
        public Optional<String> addressIfRunning(Kind service) {
            return Optional.empty();
        }

        @Override
        public boolean isHeld() {
            return false;
        }

        @Override
        public Optional<JobStatus> recordedOutcome(JobID job) {
            return Optional.ofNullable(statuses.get(job));
        }

        @Override
        public RuntimeException explain(RuntimeException failure) {
            return failure;
        }
    }

    @AfterEach
    void endCommand() {
        if (journal != null) {
            journal.close();
            journal = null;
        }
    }

    private void nextCommand() {
        nextCommand(StartMode.CHECKED, false, STEP);
    }

    private void nextCommand(StartMode start, boolean detach, ScriptStep step) {
        endCommand();
        RunJournal.Request request =
                new RunJournal.Request("", runs.resolve("job.sql"), runs, true, false, start, detach);
        journal = RunJournal.open(RunStore.inHome(runs).run("job"), List.of(step), request, clusters, progress -> {});
    }

    private Attempt submit(boolean streaming) {
        String job = new JobID().toHexString();
        Attempt attempt = new Attempt(
                job, Target.LOCAL, !streaming, streaming ? List.of(journal.stateDirectory() + "/" + job) : List.of());
        journal.submitting(STEP, streaming, journal.startOf(STEP), attempt, ResourceVersions.NONE);
        return attempt;
    }

    private static Path stateOf(Attempt attempt) {
        return Path.of(attempt.savepointDirectory());
    }

    private Optional<String> restorePoint() {
        return journal.startOf(STEP).savedState().map(SavedState::path);
    }

    @ParameterizedTest
    @CsvSource({"FINISHED, FINISHED", "FAILED, FAILED", "CANCELED, CANCELLED", ", STARTED"})
    void onlyFlinksWordMakesAJobFinished(JobStatus status, State recorded) {
        nextCommand();
        statuses.put(submit(false).job(), status);

        nextCommand();

        assertThat(journal.stateOf(STEP)).contains(recorded);
        assertThat(journal.runningJobs()).isEmpty();
    }

    @Test
    void aJobThatWasStoppedIsNotFinishedAndGoesOnFromItsSavepoint() {
        nextCommand();
        Attempt attempt = submit(true);
        SavedStateFiles.checkpoint(stateOf(attempt), 1);
        String savepoint = SavedStateFiles.stoppingSavepoint(stateOf(attempt), 2);
        statuses.put(attempt.job(), JobStatus.FINISHED);

        nextCommand();

        assertThat(journal.stateOf(STEP)).contains(State.STOPPED);
        assertThat(restorePoint()).contains(savepoint);
    }

    @Test
    void aRetryKeepsTheRunsIdAndTheWritesTokenAndAFreshStartKeepsNeither() {
        nextCommand();
        assertThat(journal.startOf(STEP).retried()).isFalse();
        SavedStateFiles.checkpoint(stateOf(submit(true)), 1);
        String id = journal.id();
        Journal.Start first = journal.startOf(STEP);

        nextCommand();
        submit(true);
        assertThat(journal.id()).isEqualTo(id);
        assertThat(journal.startOf(STEP))
                .extracting(Journal.Start::token, Journal.Start::firstTry, Journal.Start::retried)
                .containsExactly(first.token(), first.firstTry(), true);

        nextCommand(StartMode.FRESH, false, STEP);
        assertThat(journal.id()).isNotEqualTo(id);
        assertThat(journal.startOf(STEP).token()).isNotEqualTo(first.token());
        assertThat(restorePoint()).isEmpty();
    }

    @Test
    void aCheckpointStaysUntilALaterJobHasTakenANewerOne() {
        nextCommand();
        String first = SavedStateFiles.checkpoint(stateOf(submit(true)), 1);
        nextCommand();
        submit(true);
        nextCommand();
        assertThat(restorePoint()).contains(first);

        String second = SavedStateFiles.checkpoint(stateOf(submit(true)), 2);
        nextCommand();
        submit(true);

        assertThat(restorePoint()).contains(second);
        assertThat(Path.of(first)).doesNotExist();

        journal.ended(STEP.key(), Outcome.of(State.FINISHED));
        journal.scriptFinished();
        assertThat(journal.stateDirectory()).isEmptyDirectory();
    }

    @Test
    void aLongStreamThatHasJustCrashedIsNotAbandonedThoughItsCheckpointsAreOutsideTheHome(@TempDir Path checkpoints)
            throws IOException {
        nextCommand();
        Attempt attempt = new Attempt(new JobID().toHexString(), Target.LOCAL, false, List.of(checkpoints.toString()));
        journal.submitting(STEP, true, journal.startOf(STEP), attempt, ResourceVersions.NONE);
        endCommand();
        Files.setLastModifiedTime(runs.resolve("job/run.json"), FileTime.fromMillis(0));
        Supplier<AbandonedRuns> sweep = () -> AbandonedRuns.sweep(
                RunStore.inHome(runs), clusters, Instant.now().minus(Duration.ofDays(7)), false);
        assertThat(sweep.get().abandoned()).hasSize(1);

        SavedStateFiles.checkpoint(checkpoints, 1);

        assertThat(sweep.get().abandoned()).isEmpty();
    }

    @Test
    void aRunningJobIsFollowedByItsOwnScriptAndKeepsOutAnyOther() {
        nextCommand();
        Attempt attempt = submit(true);
        statuses.put(attempt.job(), JobStatus.RUNNING);

        assertThatThrownBy(() -> nextCommand(StartMode.FRESH, false, STEP)).hasMessageContaining("RUN_ACTIVE");
        assertThatThrownBy(() -> nextCommand(StartMode.CHECKED, false, insert("edited", "t")))
                .hasMessageContainingAll("RUN_ACTIVE", "as the script was before");
        nextCommand();

        assertThat(journal.runningJobs()).isEqualTo(Map.of(STEP.key(), attempt));
    }

    @ParameterizedTest
    @CsvSource({"FINISHED, OFF,", "CANCELED, OFF,", "FAILED, WATCHED, Job failed", ", WATCHED, no longer knows the job"
    })
    void theSupervisorLetsGoOfAJobThatHasFinishedOrWasCancelled(
            JobStatus status, Supervision.Phase phase, String cause) {
        nextCommand(StartMode.CHECKED, true, STEP);
        statuses.put(submit(false).job(), status);
        journal.detached();
        endCommand();
        RunDirectory run = RunStore.inHome(runs).run("job");
        RunJobs jobs = new RunJobs(run, clusters);

        assertThat(jobs.allRun()).isFalse();
        try (RunDirectory.Lock lock = run.lock()) {
            new RunNotes(run).enter(Supervision.Phase.WATCHED);
            assertThat(jobs.review().stream())
                    .hasSize(cause == null ? 0 : 1)
                    .allSatisfy(failure -> assertThat(failure).hasStackTraceContaining(cause));
        }
        assertThat(new RunNotes(run).supervision().phase()).isEqualTo(phase);
    }

    @ParameterizedTest
    @CsvSource({"0, DUE", "60, OFF"})
    void aStopThatSkepHasAskedForIsItsOwnUnlessTheJobHasRunOnForLong(int minutesAgo, Supervision.Phase phase) {
        nextCommand(StartMode.CHECKED, true, STEP);
        Attempt attempt = submit(true);
        journal.detached();
        endCommand();
        RunDirectory run = RunStore.inHome(runs).run("job");
        RunNotes notes = new RunNotes(run);

        try (RunDirectory.Lock lock = run.lock()) {
            notes.update(before -> before.beforeStopping(List.of(attempt)));
            notes.update(before ->
                    before.started(Supervision.Phase.WATCHED, Instant.now().minusSeconds(60L * minutesAgo)));
            statuses.put(attempt.job(), JobStatus.CANCELED);

            assertThat(new RunJobs(run, clusters).review()).isEmpty();
        }
        assertThat(notes.supervision().phase()).isEqualTo(phase);
    }

    @Test
    void theSupervisorDoesNotRepeatABatchJobThatASessionClusterMayHaveFinished() {
        nextCommand();
        submit(false);
        journal.requireKnownEnds();

        Attempt forgotten = new Attempt(new JobID().toHexString(), new Target("http://flink.invalid"), true, List.of());
        journal.submitting(STEP, false, journal.startOf(STEP), forgotten, ResourceVersions.NONE);

        assertThatThrownBy(journal::requireKnownEnds).hasMessageContainingAll("CANNOT_RESUME", "may have finished");
    }

    @Test
    void aRunThatAResumeHasLeftHaltedIsGuardedLikeADetachedOne() {
        nextCommand();
        submit(false);
        endCommand();
        RunDirectory run = RunStore.inHome(runs).run("job");
        try (RunDirectory.Lock lock = run.lock()) {
            new RunNotes(run).enter(Supervision.Phase.HALTED);
        }

        assertThatThrownBy(() -> nextCommand(StartMode.CHECKED, true, STEP))
                .hasMessageContainingAll("CANNOT_RESUME", "no longer knows how");
    }

    @Test
    void aResumeDoesNotBeginAgainABatchThatHasJustFinished() {
        nextCommand(StartMode.CHECKED, true, STEP);
        statuses.put(submit(false).job(), JobStatus.FINISHED);
        journal.detached();
        endCommand();
        RunDirectory run = RunStore.inHome(runs).run("job");
        RunJournal.Request request =
                new RunJournal.Request("", runs.resolve("job.sql"), runs, true, false, StartMode.CHECKED, true);

        try (RunDirectory.Lock lock = run.lock()) {
            assertThatThrownBy(() -> RunJournal.openLocked(run, List.of(STEP), request, true, clusters, line -> {}))
                    .hasMessageContaining("RUN_FINISHED");
        }
    }

    @Test
    void aDetachedBatchRunEndsWithItsJobsSoTheNextCommandBeginsAnother() {
        nextCommand(StartMode.CHECKED, true, STEP);
        statuses.put(submit(false).job(), JobStatus.FINISHED);
        journal.detached();
        String id = journal.id();

        nextCommand(StartMode.CHECKED, true, STEP);

        assertThat(journal.id()).isNotEqualTo(id);
        assertThat(journal.entries()).isEmpty();
    }

    @Test
    void aDetachedBatchJobWhoseEndIsUnknownMustBeCompletedWithoutDetaching() {
        nextCommand(StartMode.CHECKED, true, STEP);
        submit(false);
        journal.detached();

        assertThatThrownBy(() -> nextCommand(StartMode.CHECKED, true, STEP))
                .hasMessageContainingAll("CANNOT_RESUME", "without --detach");
        nextCommand();

        assertThat(journal.startOf(STEP).retried()).isTrue();
    }
}
