package dev.skep.server.tuning;

import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJobs;
import dev.skep.jobs.run.RunLog;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunRecord;
import dev.skep.jobs.run.Scaling;
import dev.skep.jobs.run.Supervision;
import dev.skep.ops.survey.Humanize;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Watches the load of one run's streams, and carries out what {@link ScalingPolicy} decides. It only stops a job and stores
 * its new size. The supervisor then resumes the run as after any other stop, which is what keeps each row once.
 */
public final class Tuner {

    /** Beside its window, the time that a job has for getting its slots and restoring its state. */
    private static final Duration FOR_STARTING = Duration.ofMinutes(5);

    private final RunDirectory directory;
    private final RunNotes notes;
    private final Caller caller;
    private final Map<Attempt, LoadHistory> histories = new HashMap<>();

    public Tuner(RunDirectory directory, Caller caller) {
        this.directory = directory;
        this.notes = new RunNotes(directory);
        this.caller = new RunLog(notes, caller);
    }

    /** For a run whose jobs all run. The caller does not hold its lock. */
    public void round(RunJobs jobs) {
        List<RunRecord.Entry> streams = notes.scalings().isEmpty()
                ? List.of()
                : jobs.unfinished().stream().filter(RunRecord.Entry::isEndless).toList();
        histories
                .keySet()
                .retainAll(streams.stream()
                        .flatMap(entry -> entry.lastAttempt().stream())
                        .toList());
        for (RunRecord.Entry entry : streams) {
            notes.scalingOf(entry).ifPresent(scaling -> new TunedJob(jobs, entry, scaling).tune());
        }
    }

    /** One stream, as this round has found it. */
    private final class TunedJob {

        private final RunJobs jobs;
        private final RunRecord.Entry entry;
        private final Attempt attempt;
        private final Scaling scaling;
        private final LoadHistory history;

        TunedJob(RunJobs jobs, RunRecord.Entry entry, Scaling scaling) {
            this.jobs = jobs;
            this.entry = entry;
            this.attempt = entry.lastAttempt().orElseThrow();
            this.scaling = scaling;
            this.history = histories.computeIfAbsent(
                    attempt, absent -> new LoadHistory(scaling.bounds().window(), Instant.now()));
        }

        void tune() {
            Optional<Cluster> cluster =
                    history.isDueAt(Instant.now()) ? jobs.clusters().ifRunning(attempt.target()) : Optional.empty();
            if (cluster.isEmpty()) {
                return;
            }
            new LoadSampler(cluster.get(), attempt.job()).sample().ifPresentOrElse(history::add, history::clear);
            Optional<LoadWindow> window = history.fullWindow();
            if (window.isPresent()) {
                OptionalInt slots = attempt.target().isManaged()
                        ? OptionalInt.empty()
                        : OptionalInt.of(cluster.get().freeSlots());
                carryOut(new ScalingPolicy(scaling, window.get(), slots).decide(), window.get());
            } else if (scaling.trial() != null && history.isEmpty()) {
                Duration allowed = FOR_STARTING.plus(scaling.bounds().window());
                if (history.watchedFor(Instant.now()).compareTo(allowed) > 0) {
                    String reason = "its tasks were not running after " + Humanize.time(allowed.toMillis());
                    restart(scaling.reverted(reason, Instant.now()), true);
                }
            }
        }

        private void carryOut(ScalingPolicy.Verdict verdict, LoadWindow window) {
            if (verdict instanceof ScalingPolicy.Grow grow) {
                restart(
                        scaling.rescaled(grow.parallelism(), window.rowsPerSecond(), grow.reason(), Instant.now()),
                        false);
            } else if (verdict instanceof ScalingPolicy.GoBack back) {
                restart(scaling.reverted(back.reason(), Instant.now()), false);
            } else if (verdict instanceof ScalingPolicy.CannotHelp hindered) {
                String obstacle = "behind, and not rescaled: " + hindered.reason();
                note(scaling.hinderedBy(obstacle), obstacle);
            } else if (scaling.trial() != null) {
                note(scaling.proved(), "stays at a parallelism of " + scaling.parallelism());
            } else {
                note(scaling.hinderedBy(""), "no longer behind");
            }
        }

        private void note(Scaling changed, String line) {
            if (!changed.equals(scaling)) {
                whileUnchanged(() -> {
                    notes.keep(changed);
                    caller.progress(entry.summary() + ": " + line);
                });
            }
        }

        /** The size is stored after the stop, so that a crash between the two leaves no job that runs at another. */
        private void restart(Scaling changed, boolean cancel) {
            whileUnchanged(() -> {
                history.clear();
                if (jobs.stopForRestart(attempt, cancel)) {
                    notes.keep(changed);
                    caller.progress(entry.summary() + ": " + changed.change());
                } else {
                    String obstacle = "not rescaled, since it took no savepoint";
                    notes.keep(scaling.hinderedBy(obstacle));
                    caller.progress(entry.summary() + ": " + obstacle);
                }
            });
        }

        private void whileUnchanged(Runnable action) {
            directory.tryLock().ifPresent(lock -> {
                try (lock) {
                    if (notes.supervision().phase() == Supervision.Phase.WATCHED
                            && jobs.unfinished().contains(entry)
                            && notes.scalingOf(entry).equals(Optional.of(scaling))
                            && !caller.interruption().isRequested()) {
                        action.run();
                    }
                }
            });
        }
    }
}
