package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.StoredForm;
import dev.skep.jobs.store.HomeRunFiles;
import dev.skep.jobs.store.RunFiles;
import java.io.IOException;
import java.util.Optional;

/**
 * What a home keeps of a run that is in shared storage. Without it, a command that looked in another store, or in none,
 * would start the run from the beginning and write its rows again.
 *
 * @param store where the shared store is
 * @param migration names the move that took the run there, or is empty if it began there
 * @param embedded whether the run has a job on this home's embedded Flink
 */
record SharedPointer(
        @JsonProperty("store") String store,
        @JsonProperty("environment") EnvironmentOrigin environment,
        @JsonProperty("migration") String migration,
        @JsonProperty("embedded") boolean embedded) {
    static final String FILE = "shared.json";
    private static final StoredForm<SharedPointer> FORM =
            new StoredForm<>("the pointer to a shared run", SharedPointer.class, 1);

    static Optional<SharedPointer> in(HomeRunFiles home) throws IOException {
        return home.read(FILE).map(RunFiles.Content::text).map(FORM::fromText);
    }

    void writeTo(HomeRunFiles home) throws IOException {
        home.putWithoutLock(FILE, FORM.toText(this));
    }

    SkepException refusal(String name, HomeRunFiles home) {
        return new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        "the run " + name + " is kept in " + store + ", and this command does not find it",
                        "It belongs to the environment " + environment.name() + " of " + environment.file() + ".")
                .withAdvice(
                        "Give the command in that environment, or give this run another --name.",
                        "If 'checkpoints' or the environment's name has changed, give that place as 'runs' in skep.yaml.",
                        "If the run is gone for good, delete " + home.location() + ".");
    }
}
