package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.compat.JobOverview;
import dev.skep.jobs.run.Outcome.State;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A home's runs, as seen from another command. */
public final class Runs {
    /**
     * A line of the job list.
     *
     * @param run empty for a job that no run started
     */
    public record Job(Optional<String> run, String statement, String state, String id, Target target) {}

    private final RunStore runs;
    private final Clusters clusters;
    private final JobControl control;

    public Runs(RunStore runs, Clusters clusters) {
        this.runs = runs;
        this.clusters = clusters;
        this.control = new JobControl(clusters);
    }

    /** Where the jobs that belong to no run keep their state. */
    public static Path stateOutsideRuns(RunStore runs) {
        return runs.home().resolve(".state");
    }

    /** The last job of each run's writes. A cluster that does not answer is no failure. */
    public List<Job> jobsOfRuns() {
        List<Job> jobs = new ArrayList<>();
        for (RunDirectory directory : runs.list()) {
            for (RunRecord.Entry entry :
                    directory.read().map(RunRecord::entries).orElse(List.of())) {
                entry.lastAttempt()
                        .ifPresent(attempt -> jobs.add(new Job(
                                Optional.of(directory.name()),
                                entry.summary(),
                                describe(entry.state(), attempt),
                                attempt.jobId(),
                                attempt.target())));
            }
        }
        return jobs;
    }

    /** Those, and then whatever else runs on the target. */
    public List<Job> jobs(Target target) {
        List<Job> jobs = new ArrayList<>(jobsOfRuns());
        for (JobOverview other : runningOn(target)) {
            String id = other.id().toHexString();
            if (jobs.stream().noneMatch(job -> job.id().equals(id))) {
                jobs.add(new Job(Optional.empty(), other.name(), "running", id, target));
            }
        }
        return jobs;
    }

    private String describe(State recorded, Attempt attempt) {
        try {
            Optional<State> state =
                    recorded == State.STARTED ? control.outcome(attempt).map(Outcome::state) : Optional.of(recorded);
            return state.map(known ->
                            known == State.STARTED ? "crashed" : known.name().toLowerCase(Locale.ROOT))
                    .orElse("running");
        } catch (SkepException e) {
            if (e.code() == ErrorCode.FLINK_UNREACHABLE) {
                return "unreachable";
            }
            throw e;
        }
    }

    List<JobOverview> runningOn(Target target) {
        return clusters.ifRunning(target).stream()
                .flatMap(cluster -> cluster.jobs().stream())
                .filter(job -> !job.status().isTerminalState())
                .toList();
    }

    /** Stops a run, or else the job with that id. */
    public void stop(String name, Target target, Consumer<String> progress) {
        if (RunDirectory.isName(name) && runs.run(name).exists()) {
            stopRun(runs.run(name), progress);
            return;
        }
        JobOverview job = runningOn(target).stream()
                .filter(running -> running.id().toHexString().equals(name))
                .findFirst()
                .orElseThrow(() -> new SkepException(
                                ErrorCode.RUN_NOT_FOUND, "there is no run or running job called " + name)
                        .withAdvice("'skep jobs' lists them. Give it the same --home as the run."));
        Outcome outcome = control.stop(new Attempt(
                name,
                target,
                false,
                clusters.at(target).takesCheckpoints(job.id())
                        ? List.of("file://" + stateOutsideRuns(runs).resolve(name))
                        : List.of()));
        progress.accept(job.name() + ": " + describe(outcome.state(), outcome.savepoint()));
    }

    /** A command that is running the script stops its own jobs, since it alone may write the record. */
    private void stopRun(RunDirectory directory, Consumer<String> progress) {
        MaterializedTableRun.registrationOf(directory).ifPresent(registration -> {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "the stream of a materialized table would only be started again")
                    .withAdvice("Give skep sql -e 'ALTER MATERIALIZED TABLE " + registration.table() + " SUSPEND'.");
        });
        Optional<RunDirectory.Lock> lock = directory.tryLock();
        boolean wasRunning = lock.isEmpty();
        if (wasRunning) {
            progress.accept("Stopping " + directory.name());
        }
        while (lock.isEmpty()) {
            directory.requestStop();
            JobControl.pause();
            lock = directory.tryLock();
        }
        try (RunJournal journal = new RunJournal(directory, lock.get())) {
            // First, so that a run whose cluster does not answer stays down too.
            RunNotes notes = new RunNotes(directory);
            boolean wasSupervised = notes.supervision().isActive();
            notes.enter(Supervision.Phase.OFF);
            journal.load(control);
            if (wasSupervised || !journal.runningJobs().isEmpty()) {
                notes.log(directory.name() + " is stopped on request, and stays so");
            }
            if (!wasRunning && journal.runningJobs().isEmpty()) {
                progress.accept(
                        directory.name() + " is not running" + (wasSupervised ? ", and will not be resumed." : "."));
                return;
            }
            journal.runningJobs().forEach((key, attempt) -> journal.ended(key, control.stop(attempt)));
            for (RunRecord.Entry entry :
                    directory.read().map(RunRecord::entries).orElse(List.of())) {
                if (entry.execution() != null && !entry.finished()) {
                    progress.accept(entry.summary() + ": "
                            + describe(entry.state(), entry.execution().savedState()));
                }
            }
        }
    }

    static String describe(State state, @Nullable String savepoint) {
        return state == State.STOPPED
                ? "stopped with the savepoint " + savepoint
                : state.name().toLowerCase(Locale.ROOT);
    }
}
