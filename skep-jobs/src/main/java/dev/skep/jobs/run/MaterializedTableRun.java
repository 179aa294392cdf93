package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The run of a materialized table. Whoever has it open holds the run's lock. */
public final class MaterializedTableRun implements AutoCloseable {
    private static final String PREFIX = "materialized-";
    private static final StoredForm<Registration> FORM =
            new StoredForm<>("the record of a kept table", Registration.class, 1);

    /**
     * What a supervisor has to know to keep a table current.
     *
     * @param hive the options of the table's catalog; none for the embedded Hive
     * @param target where the jobs run; empty if the environment decides
     */
    public record Registration(
            @JsonProperty("table") TableName table,
            @JsonProperty("definition") String definition,
            @JsonProperty("hive") Map<String, String> hive,
            @JsonProperty("target") String target,
            @JsonProperty("environment") @Nullable EnvironmentOrigin environment) {
        public Optional<Target> namedTarget() {
            return target.isEmpty() ? Optional.empty() : Optional.of(new Target(target));
        }
    }

    private final RunDirectory directory;
    private final RunJournal journal;
    private final Clusters clusters;
    private final JobControl control;

    private MaterializedTableRun(RunDirectory directory, RunDirectory.Lock lock, Clusters clusters) {
        this.directory = directory;
        this.journal = new RunJournal(directory, lock);
        this.clusters = clusters;
        this.control = new JobControl(clusters);
        try {
            journal.load(control);
        } catch (RuntimeException e) {
            journal.close();
            throw e;
        }
    }

    /** Empty while another command holds the run's lock. */
    public static Optional<MaterializedTableRun> tryOpen(RunDirectory directory, Clusters clusters) {
        return directory.tryLock().map(lock -> new MaterializedTableRun(directory, lock, clusters));
    }

    public static MaterializedTableRun open(RunStore runs, TableName table, Clusters clusters) {
        return open(directoryOf(runs, table), clusters);
    }

    public static RunDirectory directoryOf(RunStore runs, TableName table) {
        return runs.run(PREFIX + table);
    }

    /** Waits until no other command holds the run's lock. */
    public static MaterializedTableRun open(RunDirectory directory, Clusters clusters) {
        Optional<MaterializedTableRun> run = tryOpen(directory, clusters);
        while (run.isEmpty()) {
            JobControl.pause();
            run = tryOpen(directory, clusters);
        }
        return run.get();
    }

    public static List<Registration> registrations(RunStore runs) {
        return runs.list().stream()
                .flatMap(directory -> registrationOf(directory).stream())
                .toList();
    }

    /** Empty unless the name is that of a materialized table's run. */
    public static Optional<TableName> tableOf(RunStore runs, String name) {
        return RunDirectory.isName(name) ? registrationOf(runs.run(name)).map(Registration::table) : Optional.empty();
    }

    /** Empty unless this is the run of a materialized table. */
    public static Optional<Registration> registrationOf(RunDirectory directory) {
        return directory
                .readFile(RunDirectory.REGISTRATION)
                .map(FORM::fromText)
                .map(stored -> directory
                        .sharedRuns()
                        .map(shared -> shared.translate(stored))
                        .orElse(stored));
    }

    public Optional<Registration> registration() {
        return registrationOf(directory);
    }

    /** Replaces any earlier registration of the name, and stops its job. */
    public void register(Registration registration) {
        unregister();
        directory.setRegistration(Optional.of(FORM.toText(registration)));
    }

    public void unregister() {
        stop();
        journal.forgetAll();
        directory.setRegistration(Optional.empty());
    }

    public Journal journal() {
        return journal;
    }

    /** False while the table's job runs, and once the job has read its sources to their end. */
    public boolean needsJob() {
        return journal.runningJobs().isEmpty()
                && lastEntry().filter(RunRecord.Entry::finished).isEmpty();
    }

    public RunNotes notes() {
        return new RunNotes(directory);
    }

    /** Why the table's last job has gone. Empty if it runs, has finished or was stopped. */
    public Optional<Throwable> failure() {
        return lastEntry()
                .filter(entry ->
                        entry.execution() != null && journal.runningJobs().isEmpty())
                .filter(entry -> entry.state() == Outcome.State.FAILED || entry.state() == Outcome.State.STARTED)
                .map(new RunJobs(directory, clusters)::causeOf);
    }

    private Optional<RunRecord.Entry> lastEntry() {
        return directory.read().flatMap(run -> run.entries().stream().findFirst());
    }

    /** Stops the job with a savepoint. Returns whether there was a job. */
    public boolean stop() {
        Map<String, Attempt> running = journal.runningJobs();
        running.forEach((key, attempt) -> journal.ended(key, control.stop(attempt)));
        return !running.isEmpty();
    }

    @Override
    public void close() {
        journal.close();
    }
}
