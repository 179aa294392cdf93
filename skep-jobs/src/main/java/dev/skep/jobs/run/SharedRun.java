package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.jobs.store.HomeRunFiles;
import dev.skep.jobs.store.RunFiles;
import dev.skep.jobs.store.SharedRunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Optional;

/**
 * The ties between a run in shared storage and the home from which it is used.
 *
 * <p>Such a run can be resumed on the embedded Flink. Another home would seek that job on its own Flink and take it for
 * crashed, so the run belongs to this home alone until the job has ended.
 */
record SharedRun(String name, SharedRuns shared, HomeRunFiles home) {
    private static final StoredForm<Owner> FORM = new StoredForm<>("the owner of a shared run", Owner.class, 1);
    private static final String OWNER = "owner.json";
    private static final String HOME_ID = "home-id";

    /**
     * The home whose embedded Flink has a job of the run.
     *
     * @param id is in that home too, since two machines may have homes at the same path
     */
    record Owner(
            @JsonProperty("id") String id,
            @JsonProperty("directory") String directory) {}

    SharedRunFiles files() {
        return shared.store().run(name);
    }

    /** Empty unless another home has a job of the run on its embedded Flink. */
    Optional<Owner> otherHome() throws IOException {
        Optional<String> own = home.read(HOME_ID).map(id -> id.text().strip());
        return files().read(OWNER)
                .map(file -> FORM.fromText(file.text()))
                .filter(owner -> !own.equals(Optional.of(owner.id())));
    }

    void requireNoOtherHome() throws IOException {
        Optional<Owner> other = otherHome();
        if (other.isPresent()) {
            throw new SkepException(
                            ErrorCode.RUN_ACTIVE,
                            name + " has a job on the embedded Flink of another home",
                            "That home has the run as " + other.get().directory() + ".")
                    .withAdvice(
                            "Stop it from there, or give this run another --name.",
                            "If that home is gone for good, write "
                                    + other.get().id() + " into "
                                    + home.directory().resolve(HOME_ID) + ".");
        }
    }

    /** Stores the record, with the owner that it calls for, and points the home to it. */
    void write(RunRecord record, RunFiles.Content text, RunFiles.Writer writer) throws IOException {
        boolean embedded = record.hasEmbeddedJob();
        if (embedded && files().read(OWNER).isEmpty()) {
            Owner owner = new Owner(RunJournal.newId(), home.location());
            home.putWithoutLock(HOME_ID, owner.id());
            writer.put(OWNER, new RunFiles.Content(FORM.toText(owner), Instant.now()));
        }
        writer.put(RunDirectory.RECORD, text);
        if (!embedded) {
            writer.delete(OWNER);
        }
        point(embedded);
    }

    /** Leaves alone a run of the home's own that has the same name, and a migration that has yet to end. */
    void point(boolean embedded) throws IOException {
        Optional<SharedPointer> known = SharedPointer.in(home);
        SharedPointer pointer = new SharedPointer(
                shared.store().location(),
                shared.origin(),
                known.map(SharedPointer::migration).orElse(""),
                embedded);
        if (!known.equals(Optional.of(pointer)) && !RunMigration.hasRun(home)) {
            pointer.writeTo(home);
        }
    }

    /** For a run that has nothing left to resume, so that the home can use its name again. */
    void forget() throws IOException {
        if (!RunMigration.hasRun(home)) {
            Files.deleteIfExists(home.directory().resolve(RunDirectory.RECORD));
            Files.deleteIfExists(home.directory().resolve(SharedPointer.FILE));
        }
    }
}
