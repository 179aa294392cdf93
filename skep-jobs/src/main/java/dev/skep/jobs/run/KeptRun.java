package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The run of a materialized table, in the home that has created it. Whoever has it open holds the run's lock. */
public final class KeptRun implements AutoCloseable {
    private static final String PREFIX = "materialized-";
    private static final StoredForm<Charge> FORM = new StoredForm<>("the record of a kept table", Charge.class, 1);

    /**
     * What the home has to know to keep a table current.
     *
     * @param hive the options of its catalog; none for the embedded Hive
     * @param target empty if the environment says
     */
    public record Charge(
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

    private KeptRun(RunDirectory directory, RunDirectory.Lock lock, Clusters clusters) {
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

    /** Empty while another command has it. */
    public static Optional<KeptRun> tryOpen(Path runs, TableName table, Clusters clusters) {
        RunDirectory directory = new RunDirectory(runs, PREFIX + table);
        return directory.tryLock().map(lock -> new KeptRun(directory, lock, clusters));
    }

    public static KeptRun open(Path runs, TableName table, Clusters clusters) {
        Optional<KeptRun> run = tryOpen(runs, table, clusters);
        while (run.isEmpty()) {
            JobControl.pause();
            run = tryOpen(runs, table, clusters);
        }
        return run.get();
    }

    public static List<Charge> charges(Path runs) {
        return RunDirectory.all(runs).stream()
                .flatMap(directory -> chargeOf(directory).stream())
                .toList();
    }

    /** Empty unless that is the name of such a run. */
    public static Optional<TableName> tableOf(Path runs, String name) {
        return RunDirectory.isName(name)
                ? chargeOf(new RunDirectory(runs, name)).map(Charge::table)
                : Optional.empty();
    }

    static Optional<Charge> chargeOf(RunDirectory directory) {
        return directory.readCharge().map(FORM::fromText);
    }

    public Optional<Charge> charge() {
        return chargeOf(directory);
    }

    /** Whatever was kept under the name before is given up. */
    public void take(Charge charge) {
        giveUp();
        directory.writeCharge(FORM.toText(charge));
    }

    public void giveUp() {
        stop();
        journal.forgetAll();
        directory.deleteCharge();
    }

    public Journal journal() {
        return journal;
    }

    /** False while its job runs, and once that has read its sources to their end. */
    public boolean needsJob() {
        return journal.runningJobs().isEmpty()
                && lastEntry().filter(RunRecord.Entry::finished).isEmpty();
    }

    /** Why its last job has failed, if the cluster still knows. */
    public Optional<Throwable> failure() {
        return lastEntry()
                .filter(entry -> entry.state() == Outcome.State.FAILED)
                .flatMap(RunRecord.Entry::lastAttempt)
                .flatMap(attempt -> clusters.knownFailureOf(attempt.target(), attempt.job()));
    }

    private Optional<RunRecord.Entry> lastEntry() {
        return directory.read().flatMap(run -> run.entries().stream().findFirst());
    }

    /** With a savepoint. Returns whether there was a job. */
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
