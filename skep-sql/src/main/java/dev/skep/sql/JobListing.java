package dev.skep.sql;

import dev.skep.core.SkepException;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunRecord;
import dev.skep.jobs.run.RunStore;
import dev.skep.jobs.run.Runs;
import dev.skep.jobs.run.Supervision;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.error.RunFailure;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The jobs of {@code skep jobs} and the console, each with why it is down and what the supervisor does about it. */
public record JobListing(RunStore runs, Clusters clusters) {

    /**
     * A line of the list.
     *
     * @param job without an id or a statement for a run that has failed outside its jobs
     * @param cause empty unless the job is down after a failure
     */
    public record Line(Runs.Job job, Optional<String> cause, Optional<String> note) {}

    public List<Line> lines(Target target) {
        return linesOf(new Runs(runs, clusters).jobs(target), target);
    }

    /** Without the jobs that belong to no run, so the target need not answer. */
    public List<Line> linesOfRuns(Target target) {
        return linesOf(new Runs(runs, clusters).jobsOfRuns(), target);
    }

    private List<Line> linesOf(List<Runs.Job> jobs, Target target) {
        List<Line> lines = new ArrayList<>();
        for (RunDirectory directory : runs.list()) {
            Optional<String> name = Optional.of(directory.name());
            RunNotes notes = new RunNotes(directory);
            Supervision supervision = notes.supervision();
            List<Runs.Job> own =
                    jobs.stream().filter(job -> job.run().equals(name)).toList();
            List<RunRecord.Entry> entries =
                    directory.read().map(RunRecord::entries).orElse(List.of());
            own.forEach(job -> lines.add(lineOf(job, notes, supervision, entryOf(job, entries))));
            if (supervision.currentError().isPresent() && own.stream().noneMatch(JobListing::isDown)) {
                String state = supervision.phase() == Supervision.Phase.WATCHED ? "unreachable" : "failed";
                lines.add(lineOf(new Runs.Job(name, "", state, "", target), notes, supervision, Optional.empty()));
            }
        }
        jobs.stream()
                .filter(job -> job.run().isEmpty())
                .forEach(job -> lines.add(new Line(job, Optional.empty(), Optional.empty())));
        return lines;
    }

    private static boolean isDown(Runs.Job job) {
        return !List.of("running", "finished").contains(job.state());
    }

    private static Optional<RunRecord.Entry> entryOf(Runs.Job job, List<RunRecord.Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.lastAttempt().map(Attempt::jobId).equals(Optional.of(job.id())))
                .findFirst();
    }

    private Line lineOf(Runs.Job job, RunNotes notes, Supervision supervision, Optional<RunRecord.Entry> entry) {
        Optional<String> cause = isDown(job)
                ? supervision
                        .currentError()
                        .map(last -> last.code() + ": " + last.message())
                        .or(() -> entry.filter(any -> job.state().equals("failed"))
                                .flatMap(RunRecord.Entry::lastAttempt)
                                .flatMap(this::causeOnTheCluster))
                : Optional.empty();
        Stream<String> tuning = entry.filter(RunRecord.Entry::isEndless).flatMap(notes::scalingOf).stream()
                .flatMap(scaling -> Stream.of(scaling.change(), scaling.obstacle()));
        String note = Stream.concat(outlookOf(job, notes, supervision).stream(), tuning)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
        return new Line(job, cause, Optional.of(note).filter(text -> !text.isEmpty()));
    }

    /** For a failure that no command and no server has seen. */
    private Optional<String> causeOnTheCluster(Attempt attempt) {
        try {
            return clusters.knownFailureOf(attempt.target(), attempt.job())
                    .map(failure -> Diagnosis.of(failure).code() + ": " + ErrorReport.brief(failure));
        } catch (SkepException unreachable) {
            return Optional.empty();
        }
    }

    private static Optional<String> outlookOf(Runs.Job job, RunNotes notes, Supervision supervision) {
        RunDirectory directory = notes.directory();
        if (job.state().equals("finished")) {
            return Optional.empty();
        }
        if (directory.isDetached()
                && notes.script().isEmpty()
                && MaterializedTableRun.registrationOf(directory).isEmpty()) {
            return Optional.of("not supervised, since it has kept no script: give its 'skep run --detach' again");
        }
        if (isDown(job) && supervision.phase() == Supervision.Phase.WATCHED) {
            return supervision.currentError().isPresent()
                    ? Optional.of("the server cannot watch it")
                    : Optional.of("supervised").filter(any -> !job.state().matches("stopped|cancelled"));
        }
        if (isDown(job)) {
            return RunFailure.outlook(directory.name(), supervision);
        }
        return Optional.ofNullable(supervision.error())
                .filter(any -> supervision.currentError().isEmpty() && supervision.failures() > 0)
                .map(last -> "resumed after %s at %s"
                        .formatted(
                                last.code(), Instant.ofEpochMilli(last.time()).truncatedTo(ChronoUnit.SECONDS)));
    }
}
