package dev.skep.server.web;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.jobs.Secrets;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a {@code skep run} tells the console that has launched it, through a file.
 *
 * @param failure null if the run is under way
 */
public record RunStatus(@Nullable Diagnosis failure) {
    public static final RunStatus UNDER_WAY = new RunStatus(null);

    private static final JsonMapper JSON = new JsonMapper();

    public static RunStatus failedWith(Throwable failure) {
        Diagnosis found = Diagnosis.of(failure);
        return new RunStatus(new Diagnosis(
                found.code(),
                Secrets.hide(found.summary()),
                found.reasons().stream().map(Secrets::hide).toList(),
                found.advice().stream().map(Secrets::hide).toList(),
                Optional.ofNullable(found.location())
                        .map(RunStatus::withoutSecrets)
                        .orElse(null)));
    }

    private static Location withoutSecrets(Location place) {
        String hidden = Secrets.hide(place.lineText());
        return hidden.equals(place.lineText()) ? place : new Location(place.file(), place.line(), 0, hidden);
    }

    /** In one step, and only for the owner. Does nothing once the console has stopped waiting, and deleted the file. */
    public void writeTo(Path file) {
        try {
            if (Files.exists(file)) {
                Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), "status-", ".new");
                Files.move(Files.write(draft, JSON.writeValueAsBytes(this)), file, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(RunStatus.class).warn("Cannot write {}", file, e);
        }
    }

    /** Empty while the run has told nothing. */
    static Optional<RunStatus> readFrom(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        return bytes.length == 0 ? Optional.empty() : Optional.of(JSON.readValue(bytes, RunStatus.class));
    }
}
