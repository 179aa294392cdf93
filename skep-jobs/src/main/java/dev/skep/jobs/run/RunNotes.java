package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.core.storage.Storage;
import dev.skep.jobs.Secrets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** What a run keeps beside its record. Anyone may read it and add to the log. Every other change takes the run's lock. */
public record RunNotes(RunDirectory directory) {

    private static final String SCRIPT_FILE = "script.json";
    private static final String SUPERVISION_FILE = "supervision.json";
    private static final String TUNING_FILE = "tuning.json";

    private static final Duration FOR_A_RESUME = Duration.ofSeconds(30);
    private static final Duration FOR_A_NOTE = Duration.ofMillis(500);

    private static final StoredForm<KeptScript> SCRIPT = new StoredForm<>("the script of a run", KeptScript.class, 1);
    private static final StoredForm<Supervision> SUPERVISION =
            new StoredForm<>("the supervision of a run", Supervision.class, 1);
    private static final StoredForm<TunedStreams> TUNING =
            new StoredForm<>("the tuning of a run", TunedStreams.class, 1);

    record TunedStreams(@JsonProperty("streams") List<Scaling> streams) {}

    /** Takes the lock for a command. It waits out the supervisor's short use of it, and fails if another command has it. */
    public RunDirectory.Lock lockForCommand() {
        Instant deadline = Instant.now().plus(supervision().isActive() ? FOR_A_RESUME : FOR_A_NOTE);
        while (Instant.now().isBefore(deadline)) {
            Optional<RunDirectory.Lock> lock = directory.tryLock();
            if (lock.isPresent()) {
                return lock.get();
            }
            JobControl.pause();
        }
        return directory.lock();
    }

    /** Empty for a materialized table, and for a run that an older Skep has begun. */
    public Optional<KeptScript> script() {
        return directory.readFile(SCRIPT_FILE).map(SCRIPT::fromText);
    }

    public void keep(KeptScript script) {
        directory.writeFile(SCRIPT_FILE, SCRIPT.toText(script));
    }

    public Supervision supervision() {
        return directory.readFile(SUPERVISION_FILE).map(SUPERVISION::fromText).orElse(Supervision.NONE);
    }

    /** Writes nothing if the change changes nothing. */
    public Supervision update(UnaryOperator<Supervision> change) {
        Supervision before = supervision();
        Supervision after = change.apply(before);
        if (!after.equals(before)) {
            directory.writeFile(SUPERVISION_FILE, SUPERVISION.toText(after));
        }
        return after;
    }

    public void enter(Supervision.Phase phase) {
        update(current -> current.in(phase));
    }

    /** One for each write whose options allow tuning. */
    public List<Scaling> scalings() {
        return directory
                .readFile(TUNING_FILE)
                .map(TUNING::fromText)
                .map(TunedStreams::streams)
                .orElse(List.of());
    }

    /** Empty unless that job's write may be rescaled. */
    public Optional<Scaling> scalingOf(RunRecord.Entry entry) {
        RunRecord.Execution execution = entry.execution();
        return execution == null
                ? Optional.empty()
                : scalings().stream()
                        .filter(scaling -> scaling.token().equals(execution.token()))
                        .findFirst();
    }

    /** Replaces what is kept for the same write. */
    public void keep(Scaling changed) {
        keep(scalings().stream()
                .map(scaling -> scaling.token().equals(changed.token()) ? changed : scaling)
                .toList());
    }

    /**
     * Takes the bounds with which a write starts, and returns the parallelism that tuning has given it.
     *
     * @param others the tokens of the writes that the run still has
     */
    OptionalInt limit(String token, Optional<Scaling.Bounds> bounds, Set<String> others) {
        List<Scaling> before = scalings();
        Optional<Scaling> own = bounds.map(given -> before.stream()
                .filter(scaling -> scaling.token().equals(token))
                .findFirst()
                .orElse(Scaling.of(token, given))
                .within(given));
        keep(Stream.concat(
                        before.stream()
                                .filter(other -> others.contains(other.token())
                                        && !other.token().equals(token)),
                        own.stream())
                .toList());
        return own.stream()
                .filter(scaling -> scaling.parallelism() != scaling.bounds().least())
                .mapToInt(Scaling::parallelism)
                .findFirst();
    }

    private void keep(List<Scaling> all) {
        if (all.equals(scalings())) {
            return;
        }
        if (all.isEmpty()) {
            directory.deleteFile(TUNING_FILE);
        } else {
            directory.writeFile(TUNING_FILE, TUNING.toText(new TunedStreams(all)));
        }
    }

    /** Forgets the failures that would delay the supervisor, or keep it from tuning. */
    public void startedByPerson() {
        update(Supervision::withoutFailures);
        keep(scalings().stream().map(Scaling::withAnotherChance).toList());
    }

    /** Whether the run is in a shared store, and some server holds that store's lease. */
    public boolean hasActiveServer() {
        Optional<SharedRuns> shared = directory.sharedRuns();
        try {
            return shared.isPresent() && shared.get().store().activeServer().isPresent();
        } catch (IOException e) {
            throw Storage.failed("find the server of " + directory.name(), e);
        }
    }

    void forget() {
        directory.deleteFile(SUPERVISION_FILE);
        directory.deleteFile(TUNING_FILE);
    }

    /** Adds a line with the time. A log that cannot be written fails no run. */
    public void log(String line) {
        try {
            directory.appendLog(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + Secrets.hide(line) + "\n");
        } catch (SkepException e) {
            LoggerFactory.getLogger(RunNotes.class).warn("Cannot add to the log of {}", directory.name(), e);
        }
    }
}
